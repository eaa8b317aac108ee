"""Limits, rate limits (B47), and starting the agent (B51)."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loop.site import HONEST
from teamlore.errors import LoreError
from teamlore.loop import limits, prompt, runs
from teamlore.loop.state import Try
from teamlore.memory import add
from teamlore.text.limits import tokens

LIMITED = "echo 'Error: rate limit exceeded{}' >&2; exit 1"


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(limits, "sleep", waited.append)
    return waited


def test_a_rate_limit_is_waited_out_and_costs_no_attempt(site, waits):
    site.configure("[run]\nattempts = 1")
    site.task("a")
    report = site.run(f"if [ $N -le 2 ]; then {LIMITED.format(', retry in 5m')}; fi; {HONEST}")
    assert report.all_done and waits == [pytest.approx(300, abs=65)] * 2


def test_a_limit_with_no_time_gets_longer_waits_and_then_a_stop(site, waits):
    task = site.task("a")
    report = site.run(LIMITED.format(""))
    assert report.ended == "rate-limit" and site.state_of(task) == "todo"
    assert waits == sorted(set(waits)) and 1800 < sum(waits) < 7200


def test_a_limit_that_lifts_too_late_stops_the_run(site, waits):
    site.task("a")
    assert site.run(LIMITED.format(", retry in 30h")).ended == "rate-limit" and not waits


def test_a_login_error_stops_at_once(site):
    task = site.task("a")
    done = site.lore("run", "--agent-command", site.agent("echo 'Not logged in · Please run /login'; exit 1"), code=1)
    assert "Log in" in done.stderr and len(site.turns()) == 1 and site.state_of(task) == "todo"


def test_talk_about_rate_limits_changes_nothing(site, waits):
    site.task("a")
    assert site.run(f"{HONEST}; echo 'Error: rate limit exceeded'").all_done and not waits


def test_the_cost_limit_stops_the_run(site):
    site.configure("[run]\nmax_cost = 1")
    for title in "abc":
        site.task(title)
    report = site.run(f"{HONEST}; echo '{{\"total_cost_usd\": 0.6}}'")
    assert (report.ended, report.cost, len(report.done)) == ("cost", 1.2, 2)


def test_the_runs_time_limit_ends_a_turn_without_using_an_attempt(site):
    site.configure("[run]\nattempts = 1\nmax_minutes = 0.02")
    task = site.task("a")
    assert site.run("sleep 600").ended == "time" and site.state_of(task) == "todo"
    site.configure("[run]\nattempts = 1")
    assert site.run().all_done


def test_a_check_that_hangs_fails(site):
    site.task("a", "sleep 600")
    site.configure("[run]\ncheck_minutes = 0.005")
    site.run(max_iterations=2)
    assert "ran out of time" in site.prompt(2)


def test_a_missing_program_is_reported_at_once(site):
    task = site.task("a")
    report = runs.run(site.store, agent_command="no-such-agent-program --yes")
    assert (report.ended, report.iterations, site.state_of(task)) == ("agent", 1, "todo")
    assert "no-such-agent-program" in report.why


def test_a_huge_prompt_arrives_whole_while_the_agent_floods_stderr(site):
    text = 'It\'s "quoted" `date` $HOME ${PATH} \\n é\n' * 8000
    site.write(".lore/prompts/run.md", b"\xef\xbb\xbf" + (text + "$id").replace("\n", "\r\n").encode())
    task = site.task("a")
    assert site.run("head -c 3000000 /dev/zero | tr '\\0' x >&2; touch a.txt").all_done
    assert (site.out / "prompt-1").read_bytes() == f"{text}{task.id}\n".encode() and len(text) > 300_000


def test_an_empty_template_is_refused_by_name(site):
    site.write(".lore/prompts/run.md", "\n")
    site.task("a")
    with pytest.raises(LoreError, match=r"prompts/run\.md is empty"):
        runs.preview(site.store)


def test_only_a_person_lifts_the_permission_checks(site, monkeypatch):
    monkeypatch.setenv("TEAMLORE_AGENT", "someone")
    process = site.start(HONEST, "--unrestricted")
    assert "Only a person" in "".join(process.communicate()) and process.returncode


def test_the_prompt_gives_memory_then_spec_then_tries(site):
    add.decide(site.store, "Amounts are whole cents", why="Floats round", paths=["billing/**"])
    add.decide(site.store, "Icons are outlined", why="House style", paths=["ui/**"])
    task = site.task("a", why="Refunds are off by one.", paths=["billing/refund.py"])
    text, _ = prompt.write(site.store, task, task.checks, [Try("It failed.", "boom")], has_work=True, protected=[])
    places = [text.index(part) for part in ("Floats round", "off by one", "test -f a.txt", "boom")]
    assert places == sorted(places) and "Icons" not in text


def test_the_prompt_stays_in_budget_whatever_it_is_given(site):
    for number in range(30):
        add.note(site.store, f"Refund rule {number}: " + "the ledger rounds down. " * 20, paths=["billing/**"])
    task = site.task("a", paths=["billing/refund.py"])
    texts = st.builds(lambda text, times: text * times, st.text("a é`\n日$", max_size=30), st.integers(0, 2000))
    tries = st.lists(st.builds(Try, texts, texts, texts, st.lists(texts, max_size=3)), max_size=3)

    @settings(max_examples=40)
    @given(texts, tries, st.integers(400, 8000))
    def holds(body, earlier, budget):
        site.configure(f"[budget]\nrun = {budget}")
        text, _ = prompt.write(site.store, task._replace(body=body), task.checks, earlier, has_work=True, protected=[])
        assert tokens(text) <= budget and task.id in text

    holds()
