"""What one more task in a run costs, apart from its agent and its checks."""

import pytest

from teamlore.memory import add
from teamlore.store import store
from teamlore.system import git


def calls_for_each_task(site, monkeypatch, module, name):
    """How often a function is called from the start of one turn to the start of the next."""
    function = getattr(module, name)

    def counted(*args, **options):
        site.events.append(name)
        return function(*args, **options)

    monkeypatch.setattr(module, name, counted)
    for title in "abc":
        site.task(title)
    site.commit()
    assert site.run().all_done
    starts = [at for at, event in enumerate(site.events) if event != name and event.tone == "task"]
    return site.events[starts[1] : starts[2]].count(name)


@pytest.mark.parametrize("bans", [[], ["moment.js"]], ids=["plain", "with a ban"])
def test_a_task_starts_at_most_11_git_processes(site, monkeypatch, bans):
    add.decide(site.store, "Use date-fns", why="It is smaller", forbid=bans)
    site.write(".env", "API_TOKEN=kq83hd72hdla91\n")
    site.write(".gitignore", ".env\n")
    assert 0 < calls_for_each_task(site, monkeypatch, git, "_prepared") <= 11


def test_a_task_refreshes_the_index_at_most_2_times(site, monkeypatch):
    assert 0 < calls_for_each_task(site, monkeypatch, store, "refresh") <= 2
