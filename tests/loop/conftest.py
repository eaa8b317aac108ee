import os

import pytest

from loop.site import Site
from teamlore.store import config

if os.name != "posix":
    collect_ignore_glob = ["test_*.py"]  # The agents are shell scripts.


@pytest.fixture
def site(tmp_path):
    return Site.with_store(tmp_path / "shop")


@pytest.fixture
def override(monkeypatch):
    """Set limits that are shorter than the settings can spell."""
    load, chosen = config.load, {}
    monkeypatch.setattr(config, "load", lambda *args, **options: load(*args, **options)._replace(**chosen))
    return chosen.update
