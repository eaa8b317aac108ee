"""`teamlore run` builds a small program from a prd.json, with a real client and a scripted model."""

import json
import os
import queue
import subprocess
import sys
import threading
import time

import pytest
from support import TEAMLORE, posix_only

from clients import claude, codex, gemini, opencode
from clients.model import Call, Choose, Read, Replace, Say, Write, text_in
from clients.runner import SECONDS
from clients.team import connect, each
from clients.unattended import on_the_path
from teamlore.system import process_tree

pytestmark = pytest.mark.clients

# For each module: its story, its code, and a call with the result that its check wants.
STORIES = {
    "words": ("Split a text into words", "def words(text): return text.lower().split()", "words('A b')", ["a", "b"]),
    "counts": (
        "Count each word",
        "def counts(words): return {word: words.count(word) for word in words}",
        "counts(['a', 'b', 'a'])",
        {"a": 2, "b": 1},
    ),
    "ranked": (
        "Rank the words by count",
        "def ranked(counts): return sorted(sorted(counts.items()), key=lambda pair: -pair[1])",
        "ranked({'c': 1, 'a': 1, 'b': 2})",
        [("b", 2), ("a", 1), ("c", 1)],
    ),
    "table": (
        "Lay the ranking out",
        "def table(pairs): return [f'{count} {word}' for word, count in pairs]",
        "table([('a', 2)])",
        ["2 a"],
    ),
    "tally": (
        "Tally a whole text",
        "def tally(text): import words, counts, ranked, table; "
        "return table.table(ranked.ranked(counts.counts(words.words(text))))",
        "tally('b a B')",
        ["2 b", "1 a"],
    ),
}
CHECK = """import sys
name = sys.argv[1]
call, wanted = {cases}[name]
got = eval(call, vars(__import__(name)))
sys.exit(None if got == wanted else f"{{name}} gave {{got}}")
"""
LESSON = "Python's sort is stable, so tied words keep their input order unless they are sorted by name first"
OURS = "TALLY_TEST_PROCESS"


def plan(repo, client, names):
    repo.write(".gitignore", "__pycache__/\n")
    repo.write("check.py", CHECK.format(cases={name: STORIES[name][2:] for name in names}))
    stories = [
        {
            "id": f"US-{n}",
            "title": STORIES[name][0],
            "acceptanceCriteria": [f"{name}.py has a function {name}"],
            "checks": [f"python check.py {name}"],
            "priority": n,
            "passes": False,
        }
        for n, name in enumerate(names, 1)
    ]
    repo.write("prd.json", json.dumps({"project": "Tally", "description": "Count words.", "userStories": stories}))
    connect(repo, client)
    repo.lore("import", "prd.json", "--trust-checks")
    repo.commit("Plan the tally")


def write(name):
    return Write(f"{name}.py", STORIES[name][1])


def commits(repo, report):
    """What each commit of the run changed, outside the store."""
    ids = repo.git("rev-list", "--reverse", f"main..{report['branch']}").split()
    return [repo.git("show", "--format=", "--name-only", each, "--", ":!.lore", ":!prd.json").split() for each in ids]


def prompts(model):
    """The loop's prompt to each session, without what hooks add."""
    openings = [request for request in model.requests if not any(map(is_reply, parts(request)))]
    return [next(part for part in parts(each) if isinstance(part, str) and "\n# Task " in part) for each in openings]


def parts(value):
    yield value
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from parts(inner)


def is_reply(part):
    return isinstance(part, dict) and (part.get("role") == "assistant" or part.get("type") == "custom_tool_call")


def survivors():
    """The loop's processes that are still there after a long wait."""
    deadline = time.monotonic() + SECONDS
    while (left := process_tree.members(OURS, [], [])) and time.monotonic() < deadline:
        time.sleep(0.05)
    return left


@posix_only
@each(claude, codex)
def test_five_stories_become_a_program_through_a_failure_and_a_kill(client, bare, monkeypatch):
    def kill_the_loop():
        """In mid-turn. The client gets no answer meanwhile, so it cannot end by itself."""
        running = process_tree.members(OURS, [], [])
        loop.kill()
        at_the_kill.put((len(running) > 2, survivors()))
        return Say("Nobody hears this.")

    plan(bare, client, STORIES)
    at_the_kill, done = queue.Queue(), Say("Done, and every check passes.")
    wrong, right = "sorted(counts.items(), key", "sorted(sorted(counts.items()), key"
    first_try = STORIES["ranked"][1].replace(right, wrong)
    script = [
        *(write("words"), done),
        *(write("counts"), done),
        *(Write("ranked.py", first_try), Call("remember", {"kind": "note", "type": "gotcha", "text": LESSON}), done),
        *(Read("ranked.py"), Replace("ranked.py", first_try, STORIES["ranked"][1]), done),
        *(write("table"), kill_the_loop),
    ]
    command = [TEAMLORE, "run", "--agent", client.NAME]
    with on_the_path(client, script, monkeypatch) as before:
        loop = subprocess.Popen(command, cwd=bare.path, env={**os.environ, OURS: "1"}, stdin=subprocess.DEVNULL)
        try:
            assert loop.wait(5 * SECONDS) == -9
        finally:
            loop.kill()
        assert at_the_kill.get(timeout=2 * SECONDS) == (True, [])
    with on_the_path(client, [done, write("tally"), done], monkeypatch) as after:
        report = bare.json(*command[1:])

    assert report["all_done"]
    assert commits(bare, report) == [[f"{name}.py"] for name in STORIES]
    assert bare.status() == ""
    bare.lore("land")
    program = "import tally; print(*tally.tally('To be or not to be'), sep=', ')"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=bare.path) == b"2 be, 2 to, 1 not, 1 or\n"

    failure = "ranked gave [('b', 2), ('c', 1), ('a', 1)]"
    assert [(LESSON in each, failure in each) for each in prompts(before)[2:4]] == [(False, False), (True, True)]
    assert not any("Was asked" in text_in(request) for request in before.requests)
    assert [len(prompts(before)), len(prompts(after))] == [5, 2]


@each(gemini, opencode)
def test_one_task_goes_from_prompt_to_commit(client, bare, monkeypatch):
    plan(bare, client, ["words"])
    steps = [write("words"), Call("remember", {"kind": "note", "text": LESSON}), Say("Done.")]
    with on_the_path(client, steps, monkeypatch) as model:
        report = bare.json("run", "--agent", client.NAME)
    assert report["all_done"] and "words.py has a function words" in text_in(model.requests[0])
    assert (commits(bare, report), bare.status()) == ([["words.py"]], "")
    assert LESSON in bare.git("show", report["branch"], "--", ".lore/notes")


@each(claude)
def test_two_jobs_build_two_stories_at_once(client, bare, monkeypatch):
    def answer(request):
        if any(map(is_reply, parts(request))):
            return Say("Done.")
        both_have_begun.wait(SECONDS)
        return write("words" if "python check.py words" in text_in(request) else "counts")

    plan(bare, client, ["words", "counts"])
    both_have_begun = threading.Barrier(2)
    with on_the_path(client, [Choose(answer)] * 4, monkeypatch):
        report = bare.json("run", "--agent", client.NAME, "--jobs", "2")
    assert report["all_done"] and report["iterations"] == 2 and not report["notices"]
    assert (sorted(commits(bare, report)), bare.status()) == ([["counts.py"], ["words.py"]], "")
