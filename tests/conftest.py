import os

import pytest
from hypothesis import HealthCheck, settings
from support import Repo, clean_environment

from teamlore import Lore

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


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
