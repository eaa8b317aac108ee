import os

import pytest

from loop.site import Site

if os.name != "posix":
    collect_ignore_glob = ["test_*.py"]  # The agents are shell scripts.


@pytest.fixture
def site(tmp_path):
    return Site.with_store(tmp_path / "shop")
