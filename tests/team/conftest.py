import os

import pytest

from team.remotes import Checkout, git_daemon


@pytest.fixture
def shop(tmp_path):
    return Checkout.with_store(tmp_path / "shop")


@pytest.fixture
def company(tmp_path):
    """Another repository, whose store holds one rule and one note."""
    company = Checkout.with_store(tmp_path / "company")
    company.rule = company.person.decide(
        "Use Postgres for every service", why="One database to run.", forbid=["mongodb"], cues=["database"]
    )
    company.person.note("The staging VPN drops after an hour", type="gotcha")
    company.commit("Decide")
    return company


@pytest.fixture
def server(tmp_path):
    if os.name != "posix":
        pytest.skip("git daemon takes its socket on stdin only on POSIX")
    with git_daemon(tmp_path) as running:
        yield running
