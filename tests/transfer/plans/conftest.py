import json

import pytest

from teamlore.records.actor import Actor
from teamlore.store.store import Store
from teamlore.tasks import task_list
from teamlore.transfer import importing


class Desk:
    """A store, and the steps that these tests repeat."""

    def __init__(self, repo):
        self.repo, self.warnings = repo, []
        self.store = Store.open(str(repo.path))
        self.agent = self.store._replace(actor=Actor("test-agent"))

    def take(self, content, name="prd.json", *, by=None, **options):
        self.repo.write(name, content if isinstance(content, str | bytes) else json.dumps(content, indent=2))
        return self.take_files(name, by=by, **options)

    def take_files(self, *names, by=None, **options):
        self.warnings.clear()
        return importing.import_files(by or self.store, names, warn=self.warnings.append, **options)

    def task(self, key):
        return task_list.named(self.store, key)

    def states(self):
        return [(task.key, task.status) for task in task_list.ranked(self.store, finished=True)]

    def next(self):
        return task.key if (task := task_list.next_task(self.store)) else ""

    def files(self):
        found = (path for path in (self.repo.path / ".lore").rglob("*") if path.is_file())
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in found if "local" not in path.parts}


@pytest.fixture
def desk_in():
    def make(repo):
        (repo.path / ".lore").mkdir()
        return Desk(repo)

    return make


@pytest.fixture
def desk(bare, desk_in):
    return desk_in(bare)
