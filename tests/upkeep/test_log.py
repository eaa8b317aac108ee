import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import posix_only

from teamlore.errors import BadUsage
from teamlore.inbox import verdicts
from teamlore.memory import add, questions
from teamlore.records.actor import Actor
from teamlore.store import archive, usage
from teamlore.tasks import task_list, task_states
from teamlore.transfer import importing
from teamlore.upkeep import log_times
from teamlore.upkeep.log import log
from teamlore.upkeep.stats import stats


@pytest.fixture
def zone(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("Windows does not take its time zone from TZ")

    def choose(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    yield choose
    monkeypatch.delenv("TZ", raising=False)
    time.tzset()


@pytest.fixture
def month(repo, store, at):
    """One event on each of the first days of March."""
    agent = store._replace(actor=Actor("codex", "s1"))

    def day(number):
        at(f"2026-03-{number:02}T12:00:00Z")

    day(1)
    old = add.decide(store, "Use npm", why="It is there", paths=["web/**"])
    proposal, question = add.decide(agent, "Use tabs", why="Short"), questions.ask(agent, "Which port?").question
    add.decide(agent, "Still waits", why="Nobody has looked")
    shipped, dropped = task_list.add(store, "Export to CSV"), task_list.add(store, "Export to fax")
    day(2)
    new = add.decide(store, "Use bun", why="Quicker", supersedes=[old.id], paths=["web/app/*.ts"])
    repo.git("config", "user.email", "lead@example.com")
    day(3)
    rejected = verdicts.reject(store, proposal.id)
    day(4)
    questions.answer(store, question.id, "8080")
    day(5)
    task_states.finish(store, shipped.id, "Streams the rows")
    day(6)
    task_states.dismiss(store, dropped.id, "Nobody has one")
    day(7)
    add.note(agent, "Moved the blog", type="done")
    day(8)
    verdicts.reject(store, new.id)
    with store.place.lock():
        archive.put_away(store, rejected)
    return shipped


def test_the_log_says_what_happened_by_whom_and_when(store, month):
    lead, dev = "lead@example.com", "dev@example.com"
    assert [(each.at[8:10], each.what, each.by, each.record.title, each.detail[:18]) for each in log(store)] == [
        ("08", "dismissed", lead, "Use bun", "a rule, withdrawn"),
        ("07", "shipped", f"codex for {lead}", "Moved the blog", ""),
        ("06", "dismissed", lead, "Export to fax", "Nobody has one"),
        ("05", "shipped", lead, "Export to CSV", "Streams the rows"),
        ("04", "answered", lead, "Which port?", "8080"),
        ("03", "dismissed", lead, "Use tabs", ""),
        ("02", "corrected", dev, "Use bun", 'replaces "Use npm"'),
        ("01", "decided", dev, "Use npm", ""),
    ]

    def days(**filters):
        return "".join(each.at[9] for each in log(store, **filters))

    assert days(since="2026-03-02", until="4 March 2026") == "432"
    assert days(since="yesterday") == "87"
    assert days(by="DEV@") == "21"
    assert days(by="me", limit=2) == "87"
    assert days(by="%") == ""
    assert days(what=["shipped", "corrected"]) == "752"
    assert days(kind="tasks") == "65"
    assert days(task=month.id[:5]) == "5"
    assert days(path="web") == "821"
    assert days(path="web/index.html") == "1"


def test_the_command_prints_it(repo, store, month):
    assert "older entries" in repo.lore("log", "--limit", 1).stdout
    (entry,) = repo.json("log", "--what", "dismissed", "--until", "2026-03-03")
    assert (entry["title"], entry["archived"], entry["at"]) == ("Use tabs", True, "2026-03-03T12:00:00Z")
    assert "--by" in repo.lore("log", "--stats", "--by", "me", code=2).stderr


def test_an_adr_is_logged_on_its_own_day(repo, store):
    repo.write(
        "docs/adr/0001-use-postgres.md",
        "# 1. Use Postgres\n\nDate: 2024-05-06\n\n## Status\n\nAccepted\n\n## Decision\n\nWe use Postgres.\n",
    )
    repo.commit()
    assert [each.when for each in log(store, since="2024-05-06", until="2024-05-06")] == ["2024-05-06"]
    assert log(store, until="2024-05-05") == log(store, since="2024-05-07") == []


@posix_only
def test_days_are_the_users_own_even_when_the_clocks_change(store, at, zone):
    zone("EST5EDT,M3.2.0,M11.1.0")
    for moment in ("2026-11-01T03:59:59Z", "2026-11-01T04:00:00Z", "2026-11-02T04:59:59Z", "2026-11-02T05:00:00Z"):
        at(moment)
        add.decide(store, f"Rule of {moment}", why="A reason")
    long_day = log(store, since="2026-11-01", until="2026-11-01")
    assert [each.when for each in long_day] == ["2026-11-01 23:59", "2026-11-01 00:00"]
    assert len(log(store, since="2026-11-01 23:00")) == len(log(store, since="2026-11-02T04:00Z")) == 2
    assert [(point.day[5:], point.written) for point in stats(store).series] == [
        ("10-31", 1),
        ("11-01", 3),
        ("11-02", 4),
    ]


@pytest.mark.parametrize(
    "filters",
    [{"since": "soon"}, {"until": "03/04/2026"}, {"since": "2026-03-02", "until": "2026-03-01"}, {"kind": "guide"}],
)
def test_a_bad_filter_is_named(store, filters):
    with pytest.raises(BadUsage):
        log(store, **filters)


@given(st.text(max_size=12) | st.datetimes().map(str) | st.dates().map(str) | st.integers(0).map("{}w".format))
def test_any_day_is_read_or_refused(text):
    try:
        start, end = log_times.span(text, text)
    except BadUsage:
        return
    assert start is end is None or start.instant < end.instant


def test_the_figures_count_use_and_stay_local(repo, store, at):
    at("2026-01-05T12:00:00Z")
    used, idle = add.decide(store, "Use bun", why="Quick"), add.note(store, "Staging resets at night")
    spent = add.note(store, "Moved the blog", type="done")
    with store.place.lock():
        archive.put_away(store, spent)
    repo.commit()
    usage.note(store.place, "given", [used.id], session="s1", tokens=120)
    usage.note(store.place, "given", [used.id], session="s1", tokens=30)
    usage.note(store.place, "settled", [used.id], session="s1")
    at("2026-06-01T12:00:00Z")
    usage.note(store.place, "given", [used.id], session="s2", tokens=70)
    usage.note(store.place, "refused", [used.id], session="s2")
    figures = stats(store)
    assert [size[:4] for size in figures.size] == [("decision", 1, 0, 0), ("note", 1, 0, 1)]
    assert [(each.session, each.tokens) for each in figures.sessions] == [("s2", 70), ("s1", 150)]
    assert (figures.settled, figures.refused, [each.id for each in figures.unused]) == (1, 1, [idle.id])
    assert (figures.step, sum(point.settled for point in figures.series), figures.series[-1][-2:]) == (7, 1, (3, 2))
    assert [each.session for each in stats(store, since="7d").sessions] == ["s2"]
    assert "1 question settled" in repo.lore("log", "--stats").stdout
    assert repo.status() == ""


def test_what_hooks_do_shows_in_the_figures(repo, store):
    add.decide(store, "Use bun for packages", why="Quick", forbid_commands=["npm"], question="Which package manager?")
    repo.hook("SessionStart", source="startup")
    repo.hook("PreToolUse", tool_name="Bash", tool_input={"command": "npm install"})
    assert questions.ask(store._replace(actor=Actor("codex", "s1")), "Which package manager?").settled_by
    figures = repo.json("log", "--stats")
    assert (figures["edits_refused"], figures["questions_settled"], figures["never_used"]) == (1, 1, [])
    assert figures["sessions"][0]["tokens"] > 10


def test_an_empty_store_has_empty_figures(store):
    assert (log(store), stats(store).size, stats(store).series) == ([], [], [])


def test_an_imported_decision_keeps_its_own_date(store, at):
    at("2026-03-09T12:00:00Z")
    dates = {"Use bun": "2019-05-04T08:00:00Z", "Use tabs": "2021-02-03", "Use cents": None}
    importing.import_files(
        store, (), rows=[{"kind": "decision", "title": title, "created": day} for title, day in dates.items()]
    )
    assert {entry.record.title: entry.at for entry in log(store)} == dates | {"Use cents": "2026-03-09T12:00:00Z"}
    assert all(entry.record.is_rule and not entry.record.edited for entry in log(store))
