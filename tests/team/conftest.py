import os
import shutil

import pytest

from team.remotes import Checkout, git_daemon


@pytest.fixture(scope="session")
def templates(tmp_path_factory):
    return tmp_path_factory.mktemp("templates")


@pytest.fixture
def new_store(templates, tmp_path):
    """Makes a repository with a committed, empty store. Copying one is quicker than making it again."""
    if not (template := templates / "store").exists():
        Checkout.with_store(template)
    return lambda name: Checkout(shutil.copytree(template, tmp_path / name, ignore=shutil.ignore_patterns("*.sample")))


@pytest.fixture
def shop(new_store):
    return new_store("shop")


@pytest.fixture
def company(new_store):
    """Another repository, whose store holds one rule and one note."""
    company = new_store("company")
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
