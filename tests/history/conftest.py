import pytest

from teamlore.model.actor import Actor
from teamlore.ops import setup
from teamlore.store.store import Store


@pytest.fixture
def repo(bare):
    setup.init(str(bare.path), agents=())
    bare.commit("Add teamlore")
    return bare


@pytest.fixture
def store(repo):
    return Store.open(str(repo.path), Actor())


@pytest.fixture
def at(monkeypatch):
    return lambda moment: monkeypatch.setenv("TEAMLORE_NOW", moment)
