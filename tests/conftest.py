import os
import shutil

import pytest
from hypothesis import HealthCheck, settings
from remotes import Checkout, git_daemon
from support import Repo, clean_environment

from teamlore import Lore
from teamlore.records.actor import Actor
from teamlore.store.store import Store

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


MARKED_BY_FIXTURE = {"browser": "browser", "site": "slow"}


def pytest_collection_modifyitems(items):
    for item in items:
        for fixture in MARKED_BY_FIXTURE.keys() & item.fixturenames:
            item.add_marker(MARKED_BY_FIXTURE[fixture])
        if "prettier" in item.name:
            item.add_marker("install")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test is a person on a machine of their own, whoever runs the tests."""
    folder = tmp_path_factory.mktemp("home")
    environment = clean_environment(folder)
    for name in set(os.environ) - set(environment):
        monkeypatch.delenv(name)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    return folder


@pytest.fixture
def bare(tmp_path):
    """A git repository that has never seen teamlore."""
    return Repo.create(tmp_path / "shop")


@pytest.fixture
def repo(bare):
    """A git repository with a committed, empty store and no agent wired."""
    Lore.init(bare.path, agents=[])
    bare.commit("Add teamlore")
    return bare


@pytest.fixture
def lore(repo):
    """The same store, through the Python interface, for a person."""
    return Lore.open(repo.path)


@pytest.fixture
def agent(repo):
    return Lore.open(repo.path, agent="test-agent")


@pytest.fixture
def store(repo):
    return Store.open(str(repo.path), Actor())


@pytest.fixture
def at(monkeypatch):
    return lambda moment: monkeypatch.setenv("TEAMLORE_NOW", moment)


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
