"""A second agent reads work that has passed its checks."""

import json

import pytest

from loop.site import HONEST
from teamlore.loop import limits
from teamlore.memory import add


def verdict(word, met=True):
    answer = {"verdict": word, "why": "see the rounding", "done_when": [{"met": met, "why": "it is in a.txt"}]}
    return f"echo '{json.dumps(answer)}'"


def reviewed(site, reviewer, builder=HONEST):
    task = site.task("a", done_when=["A refund is booked"])
    site.commit()
    script = f'if grep -q "^Review a change" "$OUT/prompt-$N"; then {reviewer}; else {builder}; fi'
    return task, site.run(script, review=True)


def test_a_reviewer_sees_the_diff_and_the_rules_and_its_word_and_cost_are_reported(site):
    add.decide(site.store, "Keep money in cents", why="Floats round")
    _, report = reviewed(site, verdict("pass") + """; echo '{"total_cost_usd": 0.25}'""")
    assert report.all_done and report.cost == 0.25 and report.built[0].done_when[0]["reviewer"] == "it is in a.txt"
    assert all(part in site.prompt(2) for part in ("1. A refund is booked", "Keep money in cents", "+made"))


@pytest.mark.parametrize("answer", [verdict("send back"), verdict("pass", met=False)])
def test_a_task_is_sent_back_once_and_then_held(site, answer):
    task, _ = reviewed(site, answer)
    assert site.state_of(task) == "review" and len(site.turns()) == 2 and "see the rounding" in site.prompt(3)


@pytest.mark.parametrize("answer", [verdict("hold"), "echo Looks good to me", "exit 1"])
def test_a_hold_or_an_answer_that_cannot_be_read_leaves_the_task_for_a_person(site, answer):
    task, report = reviewed(site, answer)
    assert site.state_of(task) == "review" and not report.done and report.iterations == 1


def test_a_rate_limit_during_a_review_is_waited_out(site, monkeypatch):
    monkeypatch.setattr(limits, "sleep", (waited := []).append)
    limited = "echo 'Error: rate limit exceeded, retry in 90s' >&2; exit 1"
    _, report = reviewed(site, f"[ $N != 2 ] || {{ {limited}; }}; {verdict('pass')}")
    assert report.all_done and report.iterations == 1 and waited == [90]


def test_a_refused_login_stops_the_run_and_the_next_one_only_reviews(site):
    task, report = reviewed(site, "echo 'Error: Invalid API key. Please run /login' >&2; exit 1")
    assert (report.ended, site.state_of(task), site.commits()) == ("login", "todo", [])
    report = site.run(verdict("pass"), review=True)
    assert report.all_done and report.iterations == 0 and site.files() == ["a.txt"]


def test_a_reviewer_is_never_asked_about_work_that_failed_its_checks(site):
    site.configure("[run]\nattempts = 1")
    task, _ = reviewed(site, verdict("pass"), builder="touch other.txt")
    assert site.state_of(task) == "blocked" and not (site.out / "prompt-2").exists()


@pytest.mark.parametrize("word", ["pass", "send back"])
def test_what_a_reviewer_changes_is_undone_and_never_committed(site, word):
    for name in ("kept", "gone"):
        site.write(name, "mine\n")
    edits = "rm a.txt; echo x | tee kept gone new > /dev/null; "
    task, report = reviewed(site, edits + verdict(word), builder=f"{HONEST}; rm -f gone")
    assert site.state_of(task) == "review" and site.files() == ["a.txt", "kept"] and not site.changes()
    assert site.git("show", f"{report.branch}:kept") == "mine\n"
    assert word != "pass" or "changed a.txt, gone, kept, new, which was undone" in report.built[0].doubt


def test_a_reviewer_that_answers_in_prose_is_quoted(site):
    _, report = reviewed(site, "echo The rounding is wrong")
    assert 'It said: "The rounding is wrong"' in report.built[0].doubt
