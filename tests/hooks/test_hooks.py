"""A hook never breaks its host."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import TEAMLORE, context, write_notes

from teamlore import quick_import

PROMPT = "Should the webhook retry at once?"


@pytest.fixture
def rule(lore):
    return lore.decide("Webhook retries back off", "The receiver rate-limits us")


def test_the_person_sees_one_line_at_the_start(repo, rule, agent):
    agent.decide("Use bun", "Speed")
    assert repo.hook("SessionStart")["systemMessage"] == "teamlore: 1 rule in force, 1 thing needs you (teamlore inbox)"


def test_a_record_is_given_once_in_a_window_and_again_when_it_changes(repo, lore, rule):
    given = lambda **payload: context(repo.hook("UserPromptSubmit", prompt=PROMPT, **payload))  # noqa: E731
    repo.hook("SessionStart", source="startup")
    assert "rate-limits" in given()
    repo.hook("SessionStart", source="resume")
    assert given() == ""
    assert "rate-limits" in given(session_id="another")
    lore.edit(rule.id, why="The receiver bans us")
    assert "bans us" in given()


def test_memory_returns_once_after_compaction(repo, rule):
    repo.hook("SessionStart", source="startup")
    for _ in range(2):
        assert "rate-limits" in context(repo.hook("UserPromptSubmit", prompt=PROMPT))
        with ThreadPoolExecutor() as pool:
            burst = list(pool.map(lambda _: context(repo.hook("SessionStart", source="compact")), range(3)))
        assert sum(rule.title in text for text in burst) == 1


@pytest.mark.parametrize(
    ("args", "stdin"),
    [
        (["claude", "UserPromptSubmit"], ""),
        (["claude", "UserPromptSubmit"], "{not json"),
        (["codex", "SessionStart"], "[]"),
        (["--frobnicate", "claude"], "{}"),
        (["claude", "Nonsense"], "{}"),
        (["emacs", "SessionStart"], "{}"),
        ([], "{}"),
    ],
)
def test_bad_input_exits_0_in_silence_and_shows_in_doctor(repo, args, stdin):
    done = repo.lore("hook", *args, stdin=stdin)
    assert (done.stdout, done.stderr) == ("", "")
    assert len(repo.json("doctor")["faults"]) == 1


def test_a_broken_config_is_logged_and_the_person_is_told(repo, rule):
    repo.write(".lore/config.toml", "format = = 1")
    assert "config.toml:1" in repo.hook("SessionStart")["systemMessage"]
    assert repo.hook("UserPromptSubmit", prompt=PROMPT) == {}
    assert "config.toml:1" in repo.json("doctor", code=1)["faults"][0]


@pytest.mark.parametrize("sent", [b"", json.dumps({"prompt": PROMPT}).encode()])
def test_stdin_left_open_does_not_hang(repo, rule, sent):
    command = [TEAMLORE, "hook", "claude", "UserPromptSubmit"]
    with subprocess.Popen(command, cwd=repo.path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hook:
        hook.stdin.write(sent)
        hook.stdin.flush()
        assert hook.wait(60) == 0
        assert (b"rate-limits" in hook.stdout.read()) == bool(sent)


@pytest.mark.parametrize("host", ["claude", "codex"])
@pytest.mark.slow
def test_a_cold_cache_and_a_broken_record_leave_the_output_clean(repo, rule, host):
    write_notes(repo, 5000, "Note {n} about the deploy")
    repo.write(".lore/notes/broken.md", "---\n: [\n")
    (repo.path / ".lore/local/cache.db").unlink()
    done = repo.lore("hook", host, "UserPromptSubmit", stdin=json.dumps({"prompt": PROMPT, "cwd": 7, "session_id": []}))
    answer = json.loads(done.stdout)
    assert done.stderr == ""
    assert set(answer) == {"hookSpecificOutput", "systemMessage"}
    assert answer["hookSpecificOutput"] == {"hookEventName": "UserPromptSubmit", "additionalContext": context(answer)}
    assert rule.title in context(answer)


def test_reading_leaves_no_litter(repo, rule):
    repo.write("src/deep/a.py", "")
    repo.commit()
    clone = repo.clone(repo.path.parent / "clone")
    for folder in (".", "src/deep"):
        for command in ("list", "search webhook", "brief", "inbox", "doctor", "export", f"show {rule.id}"):
            clone.lore(*command.split(), cwd=folder)
        for event in ("SessionStart", "UserPromptSubmit"):
            clone.hook(event, cwd=str(clone.path / folder), prompt=PROMPT)
    assert clone.status() == ""


def test_a_repository_that_never_opted_in_gains_nothing(bare):
    assert bare.hook("SessionStart") == bare.hook("UserPromptSubmit", prompt=PROMPT) == {}
    bare.lore("search", "x", code=1)
    bare.lore("init", "--dry-run")
    assert [path.name for path in bare.path.iterdir()] == [".git"]


@pytest.mark.parametrize("command", ["hook claude UserPromptSubmit", "hook claude PreToolUse", f"search {PROMPT}"])
def test_a_warm_hook_or_a_plain_search_imports_nothing_heavy(repo, lore, command):
    rule = lore.decide("Retry webhooks with backoff", "Storms", forbid=["left-pad"], paths=["src/**"], cues=[PROMPT])
    repo.hook("SessionStart")
    edit = {"tool_name": "Write", "tool_input": {"file_path": "src/hooks.py", "content": "pass"}}
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "teamlore", *command.split()],
        cwd=repo.path,
        input=json.dumps({"prompt": PROMPT, **edit}),
        capture_output=True,
        text=True,
    )
    assert rule.title in done.stdout
    lines = done.stderr.partition("| teamlore\n")[2].splitlines()  # What Python loads at its start is not ours.
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "sqlite3" in imported
    heavy = {"click", "yaml", "tomllib", "tomlkit", "markdown_it", "dataclasses", "hashlib", "typing"}
    assert imported.isdisjoint(heavy if command.startswith("search") else {*heavy, "subprocess"})


def test_an_upgraded_module_is_never_run_from_its_old_bytecode(tmp_path):
    (package := tmp_path / "teamlore").mkdir()
    shutil.copy(quick_import.__file__, package)
    script = (
        "import sys; from teamlore import quick_import; sys.meta_path.insert(0, quick_import.Finder());"
        "from teamlore import sample; print(sample.WORD, type(sample.__loader__).__name__)"
    )
    (package / "__init__.py").touch()
    for word in ("old", "newer"):
        (package / "sample.py").write_text(f"WORD = {word!r}")
        for loader in ("SourceFileLoader", "_Compiled"):
            done = subprocess.run([sys.executable, "-E", "-c", script], cwd=tmp_path, capture_output=True, text=True)
            assert done.stdout.split() == [word, loader], done.stderr
