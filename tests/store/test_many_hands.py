"""Three clones of four worktrees each work at random on one store, through a real remote."""

import os
import random
import re
from collections import Counter, defaultdict
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import pytest
import yaml
from remotes import machine

from teamlore.errors import LoreError
from teamlore.inbox import edit, verdicts
from teamlore.memory import add, questions
from teamlore.records.actor import Actor
from teamlore.store.index import Where

SEED = int(os.environ.get("TEAMLORE_TEST_SEED", "8"))
OPERATIONS = int(os.environ.get("TEAMLORE_TEST_OPERATIONS", "250"))
FEWEST_OF_EACH = 10
WEIGHTS = {
    "note": 6, "decide": 6, "propose": 9, "ask": 8,
    "accept": 8, "reject": 6, "edit": 8, "supersede": 8, "answer": 8,
    "commit": 5, "push": 5, "fetch": 5, "merge_main": 5, "merge_sibling": 5, "land": 5,
}  # fmt: skip
SPOT_CHECKS = 0.25  # How often a new record is looked for from another worktree at once.
SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]


class Team:
    """Does the work, and keeps its own account of what teamlore acknowledged."""

    def __init__(self, origin, url, folder):
        self.dice, self.folder, self.now = random.Random(SEED), folder, datetime.now(UTC)
        self.clones = {}
        for name in ("ada", "grace", "linus"):
            clone = origin.clone(folder / name, url)
            clone.git("config", "user.email", f"{name}@example.com")
            clone.git("switch", "-qc", f"{name}-0")
            self.clones[name] = [clone, *(clone.worktree(f"{name}-{number}") for number in (1, 2, 3))]
        self.titles = {}  # Of every record, by id, oldest first.
        self.changes = defaultdict(list)  # By id: (worktree, what was done, the words that it left)
        self.conflicted, self.done = set(), Counter()

    def step(self):
        """Someone sits down in a worktree, and does a few things."""
        name = self.dice.choice(list(self.clones))
        self.sit_down(name)
        for operation in self.dice.choices(list(WEIGHTS), list(WEIGHTS.values()), k=self.dice.randint(1, 7)):
            with self.a_second_later(name):
                self.done[operation] += getattr(self, operation)() is not False

    def quarrel(self):
        """Whatever the dice did, two people reword one rule and replace another, before either hears of the other."""
        self.sit_down("ada")
        with self.a_second_later("ada"):
            reworded, replaced = (self.made(add.decide(self.person, self.words(), why="Agreed")).id for _ in range(2))
            self.land()
        for name in ("ada", "grace"):
            self.sit_down(name)
            with self.a_second_later(name):
                self.merge_main()
                edit.edit(self.person, reworded, edit.Changes(why=(why := self.words())))
                self.changes[reworded].append((self.here, "edit", why))
                rival = self.made(add.decide(self.person, self.words(), why="Newer", supersedes=[replaced]))
                self.changes[replaced].append((self.here, "supersede", rival.title))

    def sit_down(self, name):
        self.here, self.sibling = self.dice.sample(self.clones[name], 2)
        self.person = self.here.store
        self.agent = self.person._replace(actor=Actor("test-agent"))

    @contextmanager
    def a_second_later(self, name):
        self.now += timedelta(seconds=1)
        with self.machine(name), patch.dict(os.environ, TEAMLORE_NOW=self.now.isoformat()):
            yield

    def machine(self, name):
        return machine(self.folder / f"{name}-data")

    def words(self):
        return " ".join("".join(self.dice.choices(SYLLABLES, k=4)) for _ in range(5)).capitalize()

    def note(self):
        self.made(add.note(self.dice.choice((self.person, self.agent)), self.words()))

    def decide(self):
        rule = self.made(add.decide(self.person, self.words(), why=self.words()))
        if self.dice.random() < SPOT_CHECKS:
            assert self.sibling.person.show(rule.id).status == "accepted"

    def propose(self):
        self.made(add.decide(self.agent, self.words(), why=self.words()))

    def ask(self):
        question = self.made(questions.ask(self.agent, self.words() + "?").question)
        if self.dice.random() < SPOT_CHECKS:
            assert question.id in [each.id for each in self.sibling.person.inbox()]

    def accept(self):
        return self.change("accept", "decision", "proposed", lambda name, _: verdicts.accept(self.person, name))

    def reject(self):
        def reject(name, _):
            # Withdrawing a successor brings back what it replaced.
            for old in verdicts.reject(self.person, name).supersedes:
                self.changes[old].append((self.here, "revive", ""))

        return self.change("reject", "decision", self.dice.choice(("proposed", "accepted")), reject)

    def edit(self):
        return self.change(
            "edit", "decision", "accepted", lambda name, why: edit.edit(self.person, name, edit.Changes(why=why))
        )

    def supersede(self):
        def supersede(name, title):
            self.made(add.decide(self.person, title, why=self.words(), supersedes=[name]))

        return self.change("supersede", "decision", "accepted", supersede)

    def answer(self):
        return self.change("answer", "question", "open", lambda name, said: questions.answer(self.person, name, said))

    def commit(self):
        self.here.commit()

    def push(self):
        self.here.git("push", "-q", "origin", "HEAD")

    def fetch(self):
        self.here.git("fetch", "-q")

    def merge_main(self):
        self.fetch()
        self.merge("origin/main")

    def merge_sibling(self):
        self.merge(self.sibling.git("branch", "--show-current").strip())

    def land(self):
        self.merge_main()
        self.here.git("push", "-q", "origin", "HEAD:main")

    def made(self, record):
        assert record.id not in self.titles and (self.here.path / record.file).exists()
        self.titles[record.id] = record.title
        return record

    def change(self, what, kind, status, act):
        listed = self.person.read(lambda index: index.select(Where((kind,), (status,))))
        assert len({each.id for each in listed}) == len(listed)
        sources = {each.id: each.source for each in listed}
        # People crowd around the latest few records, which is what makes them disagree.
        latest = [name for name in self.titles if name in sources][-4:]
        if not latest:
            return False
        name, words = self.dice.choice(latest), self.words()
        try:
            act(name, words)
        except LoreError:
            assert sources[name] != "store", "only a record from elsewhere may be read-only"
            return False
        self.changes[name].append((self.here, what, words))
        return True

    def merge(self, branch):
        self.commit()
        if "CONFLICT" not in self.here.git("merge", "--no-edit", branch, check=False):
            self.here.git("merge-base", "--is-ancestor", branch, "HEAD")
            return
        for file in self.here.git("diff", "--name-only", "--diff-filter=U").split():
            name = file.removesuffix(".md")[-10:]
            assert len({who for who, _, _ in self.changes[name]}) > 1, f"only one hand changed {file}"
            assert {what for _, what, _ in self.changes[name]} != {"supersede"}, "two successors must merge cleanly"
            self.conflicted.add(name)
            self.here.git("checkout", self.dice.choice(("--ours", "--theirs")), "--", file)
        self.commit()

    def each_worktree(self):
        for name, worktrees in self.clones.items():
            with self.machine(name):
                for self.here in worktrees:
                    yield self.here


def disagreements(checkout):
    """Read from the files alone: rules that stand side by side in the place of one older decision."""
    texts = (path.read_text("utf-8") for path in (checkout.path / ".lore/decisions").glob("*.md"))
    headers = [yaml.load(re.split("^---$", text, flags=re.M)[1], yaml.BaseLoader) for text in texts]
    binding = [each for each in headers if each["status"] in ("accepted", "superseded")]
    successors = defaultdict(set)
    for each in binding:
        for old in each.get("supersedes", ()):
            successors[old].add(each["id"])

    def heads(name):
        return set().union(*map(heads, successors[name])) if name in successors else {name}

    return {head for old in successors if len(heads(old)) > 1 for head in heads(old)}


@pytest.mark.slow
def test_random_operations_lose_nothing_and_end_in_agreement(shop, server, tmp_path):
    shop.git("clone", "-q", "--bare", ".", str(tmp_path / "origin.git"))
    team = Team(shop, f"{server.url}/origin.git", tmp_path)
    while team.done.total() < OPERATIONS or min(team.done[each] for each in WEIGHTS) < FEWEST_OF_EACH:
        team.step()
    team.quarrel()
    for finish in (team.land, team.merge_main):
        for _ in team.each_worktree():
            finish()

    views = []
    for checkout in team.each_worktree():
        assert checkout.status() == ""
        records = sorted(
            (each.id, each.title, each.status, each.get("why"), each.get("answer"))
            for each in checkout.person.list(all=True)
        )
        views.append((records, {each.id for each in checkout.person.inbox()}))
    assert all(view == views[0] for view in views)
    records, inbox = views[0]
    assert [(name, title) for name, title, *_ in records] == sorted(team.titles.items())

    for name, _, status, why, answer in records:
        left = defaultdict(list)
        for _, what, words in team.changes[name] if name not in team.conflicted else ():
            left[what].append(words)
        assert why in left.get("edit", [why]) and answer in left.get("answer", [answer])
        assert status == "rejected" if "reject" in left else status != "proposed" or "accept" not in left
        assert name in inbox or status not in ("proposed", "open")

    rivals = disagreements(team.here)
    assert rivals <= inbox
    assert rivals and team.conflicted, "the run proved too little"
    print(f"{len(records)} records, {len(rivals)} rival rules, {len(team.conflicted)} in conflict; {team.done}")
