"""The server, as a plain HTTP client meets it."""

import html
import os
import re
import signal
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import AGENT, TEAMLORE, posix_only

from teamlore.hosts.environment import actor_in
from teamlore.inbox import edit, verdicts
from teamlore.memory import add, find, questions
from teamlore.memory.unchanged import Changed
from teamlore.store import scan
from teamlore.tasks import task_list
from teamlore.web import app, prose


def fetch(url, path="/", form=None, headers=None, /, **query):
    parts = urlsplit(url)
    connection = HTTPConnection(parts.netloc, timeout=60)
    body = None if form is None else urlencode(form)
    connection.request("POST" if body else "GET", f"{path}?{urlencode(query)}&{parts.query}", body, headers or {})
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response


def acceptance(url, record, do="accept"):
    """The form that the record's page would send."""
    version = re.search(r'data-version="(\w+)"', fetch(url, "/record", id=record.id).text)[1]
    return {"id": record.id, "shown": version, "do": do}


@posix_only
def test_the_command_prints_an_address_that_opens_the_inbox(repo, codex):
    add.decide(codex, "Store money as cents", why="Floats drift")
    command = [TEAMLORE, "ui", "--port", "0", "--no-open"]
    with subprocess.Popen(command, cwd=repo.path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as ui:
        try:
            url = ui.stdout.readline().strip()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=\w{40}", url)
            assert "Store money as cents" in fetch(url).text
            taken = repo.lore("ui", "--port", urlsplit(url).port, "--no-open", code=1)
            assert "--port 0" in taken.stderr and not taken.stdout
        finally:
            ui.send_signal(signal.SIGINT)
        assert (*ui.communicate(timeout=30), ui.returncode) == ("", "", 0)


def test_without_the_extra_the_command_says_how_to_get_it(repo):
    program = "import sys; sys.modules['uvicorn'] = None; from teamlore.__main__ import main; main()"
    done = subprocess.run([sys.executable, "-c", program, "ui"], cwd=repo.path, capture_output=True, text=True)
    assert done.returncode == 1 and "[ui]" in done.stderr


def test_only_the_printed_address_gets_in(url, serve, repo, person, codex):
    proposal = add.decide(codex, "Use bun", why="One lockfile")
    form, base, port = acceptance(url, proposal), url.partition("?")[0], urlsplit(url).port
    other = serve(person)
    strangers = (
        (base, {}),
        (f"{base}?token=%C3%A9", {}),
        (f"{base}?{urlsplit(other).query}", {}),
        (url, {"Host": f"localhost.example.test:{port}"}),
        (url, {"Origin": "https://example.test"}),
        (url, {"Origin": other.partition("/?")[0]}),
        (url, {"Origin": "null"}),
    )
    for address, headers in strangers:
        for path, sent in (*((path, None) for path in (*app.PAGES, "/static/live.js")), ("/settle", form)):
            response = fetch(address, path, sent, headers)
            assert response.status == 403 and "bun" not in response.text, (address, headers, path)
    assert fetch(url, "/settle", **form).status == 404
    assert "status: proposed" in repo.read(proposal.file)

    page = fetch(url, "/", None, {"Host": f"localhost:{port}"})
    assert "default-src 'none'" in page.getheader("Content-Security-Policy") and not page.getheader("Set-Cookie")
    done = fetch(url, "/settle", {**form, "back": "//example.test/"}, {"Origin": base.rstrip("/")})
    assert done.getheader("Location").startswith("/?") and "status: accepted" in repo.read(proposal.file)


def test_an_agent_that_starts_the_page_is_no_person(serve, repo, codex, monkeypatch):
    proposal = add.decide(codex, "Use bun", why="One lockfile")
    repo.commit()
    monkeypatch.setenv(*next(iter(AGENT.items())))
    url = serve(type(codex).open(str(repo.path), actor_in(os.environ)))
    page = fetch(url).text
    assert "only reads" in page and "Use bun" in page and "<form" not in page
    form = {**acceptance(url, proposal), "title": "Use yarn", "why": "I like it", "top": "yes"}
    assert {fetch(url, path, form).status for path in app.ACTIONS} == {403}
    assert repo.status() == ""


@pytest.mark.parametrize(
    "act",
    [
        lambda store, as_shown: verdicts.accept(store, as_shown.id, as_shown=as_shown),
        lambda store, as_shown: verdicts.reject(store, as_shown.id, as_shown=as_shown),
        lambda store, as_shown: edit.edit(store, as_shown.id, edit.Changes(title="Mine"), as_shown=as_shown),
        lambda store, as_shown: edit.edit(store, as_shown.id, edit.Changes(cues=["mine"]), as_shown=as_shown),
        lambda store, as_shown: questions.answer(store, as_shown.id, "Yes", as_shown=as_shown),
        lambda store, as_shown: questions.answer(store, as_shown.id, "Yes", rule=True, as_shown=as_shown),
    ],
)
def test_no_operation_applies_to_a_version_that_was_not_seen(act, repo, person, codex):
    as_shown = questions.ask(codex, "May I drop the staging table?").question
    repo.write(as_shown.file, repo.read(as_shown.file).replace("staging", "production"))
    repo.commit()
    with pytest.raises(Changed):
        act(person, as_shown)
    assert repo.status() == ""


def test_what_was_settled_or_changed_meanwhile_is_not_accepted(url, repo, person, codex):
    proposal, task = (
        add.decide(codex, "Use bun", why="One lockfile"),
        task_list.add(codex, "Tidy", checks=["make test"]),
    )
    forms = [acceptance(url, each) for each in (proposal, task)]
    verdicts.reject(person, proposal.id)
    repo.write(task.file, repo.read(task.file).replace("make test", "make deploy"))
    assert [fetch(url, "/settle", form).status for form in forms] == [409, 409]
    assert [find.show(person, each.id).status for each in (proposal, task)] == ["rejected", "proposed"]


def test_bad_input_gets_a_page_that_says_why(url, repo, codex):
    question = questions.ask(codex, "Which key?").question
    repo.commit()
    answer = acceptance(url, question, "answer")
    for response, status, words in (
        (fetch(url, "/record", id="zzzzzz"), 400, "No record has the id"),
        (fetch(url, "/edit", id="../../x"), 400, "not a record id"),
        (fetch(url, need="x'"), 400, "no sort of item"),
        (fetch(url, "/decisions", path="../../elsewhere"), 400, "is outside"),
        (fetch(url, "/decisions", q='"*) OR \0', page="9" * 30), 200, "No decision matches"),
        (fetch(url, "/preview", prompt="\0 \x1b[2J", path="a\0b"), 200, "gets nothing"),
        (fetch(url, "/nowhere"), 404, "no such page"),
        (fetch(url, "/settle", {**answer, "text": " "}), 400, "The answer is empty"),
        (fetch(url, "/settle", {**answer, "do": ""}), 400, "did not say what to do"),
        (fetch(url, "/settle", {**answer, "text": "Mine", "shown": ""}), 400, ">Mine</textarea>"),
        (fetch(url, "/decide", {"title": "Use bun", "why": "word " * 60_000}), 400, "256 KiB"),
    ):
        assert response.status == status and words in html.unescape(response.text), words
    assert repo.status() == ""
    repo.write(".lore/config.toml", "format = [")
    assert "config.toml" in fetch(url).text


def test_an_edit_writes_only_what_was_changed(url, repo, person, codex):
    rule = add.decide(person, "Use bun", why="One lockfile", ruled_out=["**a: b**: slow", "npm"])
    note, task = add.note(codex, "Stripe sends twice"), task_list.add(person, "Tidy", why="It is a mess")
    repo.write(rule.file, repo.read(rule.file).replace("---\n", "---\n# Mine\n", 1).replace("\n", "\r\n"))

    def save(record, **typed):
        page = fetch(url, "/edit", id=record.id).text
        shown = re.findall(r'name="(\w+)"[^>]*?(?:value="([^"]*)"|rows="\d+">([^<]*))', page)
        form = {name: html.unescape(line or text).replace("\n", "\r\n") for name, line, text in shown}
        assert fetch(url, "/edit", form | typed).status == 303
        return find.show(person, record.id)

    repo.commit()
    for record in (rule, note, task):
        save(record)
    assert repo.status() == ""
    saved = save(rule, title="Use deno")
    assert (saved.title, saved.ruled_out, saved.edited) == ("Use deno", rule.ruled_out, False)
    assert "# Mine\r\n" in repo.read(rule.file)
    assert save(note, text="Stripe sends thrice").title == "Stripe sends thrice"
    saved = save(task, checks="make a\r\nmake b")
    assert (saved.checks, saved.status, saved.edited) == (("make a", "make b"), "todo", False)
    earlier = task_list.add(person, "Sweep").id
    assert [save(task, after=typed).after for typed in (earlier, "")] == [(earlier,), ()]


def test_a_proposal_from_another_worktree_is_accepted_there(url, repo, codex, tmp_path):
    repo.git("worktree", "add", "-q", "-b", "feature", str(tmp_path / "other"))
    proposal = add.decide(type(codex).open(str(tmp_path / "other"), codex.actor), "Use bun", why="One lockfile")
    repo.write(".lore/decisions/broken.md", "<<<<<<< ours\n")
    inbox = fetch(url).text
    assert "Use bun" in inbox and "in worktree feature" in inbox and "1 file to mend" in inbox
    assert fetch(url, "/settle", acceptance(url, proposal)).status == 303
    assert "status: accepted" in (tmp_path / "other" / proposal.file).read_text()


def test_the_check_up_follows_the_files(url, repo):
    repo.write("AGENTS.md", "See [the guide](docs/setup.md).\n")
    assert "stale-reference" in fetch(url, "/health", part="findings").text
    repo.write("docs/setup.md", "# Setup\n")
    assert "stale-reference" not in fetch(url, "/health", part="findings").text


def test_long_lists_come_a_page_at_a_time_for_one_scan(url, repo, person, monkeypatch):
    for number in range(25):
        repo.write(f".lore/decisions/d{number}.md", f"# Choice {number:02}\n\nBecause.\n")
    for number in range(23):
        task_list.add(person, f"Job {number:02}")
    lists = (
        ("/", "Choice", 25, 3, {}),
        ("/decisions", "Choice", 25, 2, {"standing": "all"}),
        ("/priorities", "Job", 23, 2, {}),
    )
    for path, word, total, pages, query in lists:
        found = [set(re.findall(rf"{word} \d\d", fetch(url, path, page=n + 1, **query).text)) for n in range(pages)]
        assert all(found) and sum(map(len, found)) == len(set().union(*found)) == total

    listed, listing = [], scan.listing
    monkeypatch.setattr(scan, "listing", lambda folder: listed.append(folder) or listing(folder))
    for path in ("/", "/decisions", "/priorities", "/preview", "/health"):
        listed.clear()
        assert fetch(url, path, q="choice", prompt="choice").status == 200
        assert listed.count(str(repo.path / ".lore" / "decisions")) == 1, path


@given(st.lists(st.sampled_from(("# ", "- ", "```", "`", "\n", "  ", "<b>", "<!--", "[x]: ", "&lt;", "word", "é"))))
def test_laying_out_text_hides_nothing_and_adds_no_markup(pieces):
    text = "".join(pieces)
    laid_out = "".join(prose.inline(line) for block in prose.blocks(text) for line in block.lines)
    plain = re.sub("</?code>", "", laid_out)
    assert "<" not in plain
    assert re.sub(r"[\s#`-]", "", html.unescape(plain)) == re.sub(r"[\s#`-]", "", text)


def test_an_edit_keeps_the_title_and_says_what_it_left_out(url, person):
    task = task_list.add(person, "Export invoices", done_when=["It opens"])
    version = re.search(r'name="shown" value="(\w+)"', fetch(url, "/edit", id=task.id).text)[1]
    typed = {"text": f"{task.body}\n- It closes <private>zebra</private>", "paths": "src/web/**, src\\billing\\**"}
    sent = fetch(url, "/edit", {"id": task.id, "shown": version, "back": "/priorities", **typed})
    saved = find.show(person, task.id)
    assert (saved.title, saved.done_when) == ("Export invoices", ("It opens", "It closes"))
    assert saved.paths == ("src/web/**", "src/billing/**")
    page = fetch(url, "/priorities", **dict(parse_qsl(urlsplit(sent.headers["location"]).query))).text
    assert "Left out 1 word marked private. The scope src/web/**, src/billing/** matches no file" in page


@pytest.mark.parametrize(
    ("title", "ruled_out", "is_stopped"),
    [("Use pnpm", "", True), ("Use bun, not pnpm", "", False), ("Never run pnpm", "pnpm: links confuse Jest", False)],
)
def test_a_successor_does_not_inherit_a_ban_on_its_own_choice(url, person, title, ruled_out, is_stopped):
    old = add.decide(person, "Use npm, not pnpm", why="It ships with Node", forbid_commands=["pnpm"])
    form = {"title": title, "why": "Speed", "ruled_out": ruled_out, "forbid_commands": "pnpm", "supersedes": old.id}
    sent = fetch(url, "/decide", {**form, "shown": acceptance(url, old)["shown"]})
    assert ("would ban its own choice" in sent.text, find.show(person, old.id).is_rule) == (is_stopped, is_stopped)


def test_the_page_shows_what_a_new_ban_matches(url, repo):
    repo.write("a.py", "x = float(y)\n")
    sent = fetch(url, "/decide", {"title": "Money is cents", "why": "Drift", "forbid": "float"})
    to = urlsplit(sent.getheader("Location"))
    assert "1 place in 1 file" in fetch(url, to.path, **dict(parse_qsl(to.query))).text
