"""Linking, fetching and all that can go wrong with it. What linked records then do is in test_scopes.py."""

import http.server
import os
import shutil
import socketserver
from pathlib import Path

import pytest
from remotes import Checkout, serving
from support import AGENT, posix_only

from teamlore.errors import BadUsage, LoreError
from teamlore.links import linking, mirror
from teamlore.store import linked, private

RULE, NOTE = "Use Postgres for every service", "The staging VPN drops after an hour"


def copies(checkout):
    store = checkout.store
    return linked.snapshots(private.find(store.place), store.settings.links_urls)


def linked_titles(checkout):
    return sorted(record.title for record in checkout.person.list() if record.source == "link")


def decide(checkout, title):
    record = checkout.person.decide(title, why="Agreed.")
    checkout.commit(title)
    return record


def test_a_team_links_a_store_and_a_teammate_syncs_it(shop, company, server, tmp_path):
    assert "No store is linked" in shop.lore("sync").stdout
    said = shop.lore("link", f"{server.url}/company").stdout
    assert "1 decision and 1 note" in said and "Commit .lore/config.toml" in said
    assert shop.status() == " M .lore/config.toml\n"
    shop.commit()

    teammate = shop.clone(tmp_path / "teammate")
    assert "Run `teamlore sync`" in teammate.lore("doctor", code=None).stdout
    assert [each["state"] for each in teammate.json("link")["links"]] == ["unfetched"]
    decide(company, "Log in JSON")
    (report,) = teammate.json("sync", env=AGENT)["links"]
    assert (report["name"], report["state"], report["decisions"]) == ("company", "updated", 2)
    assert linked_titles(teammate) == ["Log in JSON", NOTE, RULE]
    assert linking.health(teammate.store) == [] and teammate.status() == ""

    assert "no longer apply" in teammate.lore("link", "--remove", "Company").stdout
    assert linked_titles(teammate) == []


def test_sync_follows_what_is_added_and_removed(shop, company):
    linking.link(shop.store, str(company.path))
    assert linking.sync(shop.store).links[0].state == "current"
    company.git("rm", "-qr", ".lore/notes")
    decide(company, "Log in JSON")
    assert linking.sync(shop.store).links[0].state == "updated"
    assert linked_titles(shop) == ["Log in JSON", RULE]


def test_linking_twice_under_two_spellings_makes_one_link(shop, company):
    linking.link(shop.store, "../company")
    linking.link(shop.store, company.path.as_uri())
    assert shop.store.settings.links_urls == ("../company",)
    linking.unlink(shop.store, str(company.path / ".git"))
    assert shop.store.settings.links_urls == ()
    with pytest.raises(LoreError, match="has no link 'company'"):
        linking.unlink(shop.store, "company")


def test_a_relative_path_means_one_place_from_every_folder_and_worktree(shop, company, tmp_path):
    inner = Checkout(shop.write("src/billing/a.py", "").parent)
    linking.link(inner.store, "../../../company")
    assert shop.store.settings.links_urls == ("../company",)
    shop.commit()
    far = shop.worktree("far", path=tmp_path / "a/b/far")
    assert linked_titles(far) == [NOTE, RULE]
    decide(company, "Log in JSON")
    assert linking.sync(far.store).ok
    assert "Log in JSON" in linked_titles(shop)


@pytest.mark.parametrize("way", ["bundle", "head never pushed", "sha256"])
def test_other_kinds_of_repository(shop, company, tmp_path, way):
    target = tmp_path / "other"
    if way == "bundle":
        company.git("bundle", "create", "-q", str(target), "HEAD", "main")
    elif way == "sha256":
        company.git("init", "-q", "--object-format=sha256", str(target))
        shutil.copytree(company.path / ".lore", target / ".lore")
        Checkout(target).commit()
    else:
        company.git("init", "-q", "--bare", "--initial-branch=master", str(target))
        company.git("push", "-q", str(target), "main:trunk")
    assert linking.link(shop.store, str(target)).links[0].decisions == 1


def test_plain_http_which_cannot_cut_history_short(shop, company):
    class Files(http.server.SimpleHTTPRequestHandler):
        def __init__(self, *args):
            super().__init__(*args, directory=company.path / ".git")

    company.git("update-server-info")
    with serving(Files) as web:
        assert linking.link(shop.store, f"http://127.0.0.1:{web.server_address[1]}/").links[0].decisions == 1


@posix_only
def test_ssh_uses_the_settings_of_this_clone(shop, company):
    shop.git("config", "core.sshCommand", "sh -c 'eval \"$2\"' ssh")
    shop.git("config", "ssh.variant", "simple")
    assert linking.link(shop.store, f"git@127.0.0.1:{company.path}").links[0].decisions == 1


def test_sync_from_a_git_hook_leaves_the_repository_alone(shop, company):
    shop.set_links(company.path)
    before = shop.git("count-objects", "-v") + shop.git("for-each-ref")
    inside_git = {name: str(shop.path / ".git" / part) for name, part in _HOOK_VARIABLES.items()}
    assert shop.json("sync", env=inside_git)["ok"]
    assert shop.git("count-objects", "-v") + shop.git("for-each-ref") == before


_HOOK_VARIABLES = {"GIT_DIR": "", "GIT_INDEX_FILE": "index", "GIT_OBJECT_DIRECTORY": "objects"}


def test_an_agent_may_sync_but_not_choose_what_is_linked(shop, company, monkeypatch):
    linking.link(shop.store, "../company")
    monkeypatch.setenv("TEAMLORE_AGENT", "test-agent")
    for act in (
        lambda s: linking.link(s, "../x"),
        lambda s: linking.unlink(s, "company"),
        lambda s: linking.sync(s, force=True),
    ):
        with pytest.raises(LoreError, match="Only a person"):
            act(shop.store)
    assert linking.sync(shop.store).ok


def test_what_cannot_be_linked_leaves_the_config_alone(shop, tmp_path):
    Checkout.create(tmp_path / "plain")
    shop.git("init", "-q", "--bare", str(tmp_path / "empty"))
    causes = {"../nowhere": "Could not fetch", "../plain": "no .lore folder", "../empty": "no commits", ".": "cycle"}
    for url, cause in causes.items():
        with pytest.raises(LoreError, match=cause):
            linking.link(shop.store, url)
    assert shop.status() == ""


@posix_only
def test_a_url_is_never_an_option_or_a_command(shop, company, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file:ext")
    mark = tmp_path / "ran"
    bad = [f"--upload-pack=touch {mark};", f"ext::touch {mark}", f"ssh://-oProxyCommand=touch {mark}/x"]
    for url in bad:
        with pytest.raises(BadUsage):
            linking.link(shop.store, url)
    assert "option" in shop.lore("link", "--", bad[0], code=2).stderr

    company.set_links(*bad)
    company.commit()
    shop.set_links(*bad, f"$(touch {mark})", company.path)
    *refused, good = linking.sync(shop.store).links
    assert [each.state for each in refused] == ["failed"] * 4
    assert len(good.warnings) == 3 and linked_titles(shop) == [NOTE, RULE]
    assert not mark.exists()
    linking.unlink(shop.store, bad[0])


def test_a_password_is_not_committed_sent_or_shown(shop, server):
    url = f"http://ada:hunter2@127.0.0.1:{server.server_address[1]}/company"
    refusal = shop.lore("link", url, code=2).stderr
    assert "credential helper" in refusal and shop.status() == ""
    shop.set_links(url)
    done = shop.lore("sync", "--json", code=1)
    assert "hunter2" not in refusal + done.stdout + done.stderr + str(linking.health(shop.store))
    assert server.connections == 0


def test_a_remote_that_wants_a_password_fails_without_asking(shop):
    class Locked(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()

    with serving(Locked) as web, pytest.raises(LoreError, match="prompts disabled"):
        linking.link(shop.store, f"http://127.0.0.1:{web.server_address[1]}/company")


def test_a_remote_that_never_answers_is_given_up(shop, monkeypatch):
    class Silent(socketserver.StreamRequestHandler):
        def handle(self):
            self.rfile.read()

    monkeypatch.setattr(mirror, "SECONDS", 0.5)
    with serving(Silent) as web, pytest.raises(LoreError, match="no answer within"):
        linking.link(shop.store, f"git://127.0.0.1:{web.server_address[1]}/company")


def test_an_unreachable_remote_keeps_its_copy_and_stops_no_other(shop, company, server, tmp_path):
    platform = Checkout.with_store(tmp_path / "platform")
    shop.set_links(f"{server.url}/company", platform.path)
    linking.sync(shop.store)
    server.is_down = True
    decide(platform, "Deploy with Helm")
    errors = shop.lore("sync", code=1).stderr
    assert f"Could not fetch {server.url}/company" in errors and "last good copy" in errors
    assert linked_titles(shop) == ["Deploy with Helm", NOTE, RULE]
    assert "Could not fetch" in linking.health(shop.store)[0]
    server.is_down = False
    assert linking.sync(shop.store).ok and linking.health(shop.store) == []


@pytest.mark.parametrize("mirror_is_lost", [False, True])
def test_a_rewritten_history_waits_for_a_person(shop, company, mirror_is_lost):
    linking.link(shop.store, "../company")
    company.git("reset", "-q", "--hard", "HEAD~1")
    decide(company, "Use anything")
    if mirror_is_lost:
        shutil.rmtree(Path(copies(shop)[0]).with_name("git"))
    for _ in range(2):
        problem = linking.sync(shop.store).links[0].problem
        assert "was rewritten" in problem and "sync --force" in problem
        assert linked_titles(shop) == [NOTE, RULE]
    assert linking.sync(shop.store, force=True).ok
    assert linked_titles(shop) == ["Use anything"]


def test_a_merge_of_a_branch_older_than_the_first_fetch_is_no_rewrite(shop, company):
    old = company.worktree("old", "HEAD~1")
    decide(old, "Log in JSON")
    linking.link(shop.store, "../company")
    old.git("merge", "-q", "--no-edit", "main")
    company.git("merge", "-q", "old")
    assert linking.sync(shop.store).ok and "Log in JSON" in linked_titles(shop)


@pytest.mark.parametrize(
    ("config", "cause"),
    [("format = 2\nlinks.urls = 7", "newer format 2.*Upgrade teamlore"), ("format = = 1", r"config.toml:1.*not valid")],
)
def test_a_store_that_cannot_be_read_keeps_its_last_good_copy(shop, company, config, cause):
    linking.link(shop.store, "../company")
    company.person.decide("Log in JSON", why="Agreed.")
    company.write(".lore/config.toml", config)
    company.commit()
    assert not linking.sync(shop.store).ok
    with pytest.raises(LoreError, match=f"{cause}.*last good copy"):
        linking.link(shop.store, "../company")
    assert linked_titles(shop) == [NOTE, RULE]


def test_a_bad_merge_in_a_linked_store_lifts_no_rule(shop, company):
    linking.link(shop.store, "../company")
    company.write(company.rule.file, "<<<<<<< ours\n" + company.read(company.rule.file))
    decide(company, "Log in JSON")
    (report,) = linking.sync(shop.store).links
    assert "conflict marker" in report.warnings[0] and "last good text" in report.warnings[0]
    assert linked_titles(shop) == ["Log in JSON", NOTE, RULE]


@pytest.mark.parametrize("damage", ["snapshot", "objects", "lock"])
def test_sync_mends_a_damaged_copy(shop, company, damage):
    linking.link(shop.store, "../company")
    snapshot = Path(copies(shop)[0])
    if damage == "snapshot":
        snapshot.write_bytes(snapshot.read_bytes()[:60])
        assert "teamlore sync" in linking.health(shop.store)[0]
    elif damage == "objects":
        shutil.rmtree(snapshot.with_name("git") / "objects")
    else:
        (snapshot.with_name("git") / "refs/fetched.lock").touch()
    decide(company, "Log in JSON")
    assert linking.sync(shop.store).ok
    assert linked_titles(shop) == ["Log in JSON", NOTE, RULE]


def test_links_of_links_apply_once_and_a_cycle_is_named(shop, company, server, tmp_path):
    platform = Checkout.with_store(tmp_path / "platform")
    platform.set_links("../company", "../shop")
    decide(platform, "Deploy with Helm")
    company.set_links("../platform")
    company.commit()
    decide(shop, "Prices are in cents")
    shop.git("remote", "add", "origin", f"{server.url}/shop.git")
    said = shop.lore("link", f"{server.url}/company")
    assert "through company" in said.stdout
    assert "cycle: this store -> company -> platform -> company" in said.stderr
    assert "cycle: this store -> company -> platform -> this store" in said.stderr
    assert linking.sync(shop.store).ok and len(copies(shop)) == 2
    assert linked_titles(shop) == ["Deploy with Helm", NOTE, RULE]


def test_a_store_reached_by_two_spellings_leaves_no_stale_copy(shop, company, tmp_path):
    platform = Checkout.with_store(tmp_path / "platform")
    platform.set_links(company.path.as_uri())
    platform.commit()
    linking.link(shop.store, "../platform")
    linking.link(shop.store, "../company")
    company.git("rm", "-qr", ".lore/notes")
    company.commit()
    assert [each.name for each in linking.sync(shop.store).links] == ["platform", "company"]
    assert linked_titles(shop) == [RULE]


def test_a_remote_store_cannot_have_a_local_folder_read(shop, company, server, tmp_path):
    mine = Checkout.with_store(tmp_path / "mine")
    company.set_links(mine.path, mine.path.as_uri(), "helper::x")
    company.commit()
    (report,) = linking.link(shop.store, f"{server.url}/company").links
    assert len(report.warnings) == 3 and "folder on this one" in report.warnings[0]


@posix_only
def test_only_decisions_and_notes_are_taken(shop, company, tmp_path):
    (secret := tmp_path / "diary.md").write_text("# My diary\n")
    os.symlink(secret, company.path / ".lore/notes/diary.md")
    company.person.note("The spec of a plan", task="plan:launch")
    company.person.handoff("Half done")
    for name in ("tasks/t.md", "prompts/task.md", "questions/q.md", "notes/run.sh", "notes/README.md", "notes/.x/a.md"):
        company.write(f".lore/{name}", "# Run this\n")
    company.write(".lore/notes/huge.md", "word " * 60_000)
    company.write(".lore/config.toml", 'format = 1\n[run]\nchecks = ["false"]\n[budget]\nprompt = "lots"\n')
    company.commit()
    before = shop.store.settings
    (report,) = linking.link(shop.store, "../company").links
    assert len(linked.read(copies(shop)[0]).files) == 2
    assert "a link, not a file" in report.warnings[0] and "over 256 KiB" in report.warnings[1]
    assert shop.store.settings._replace(links_urls=()) == before


def test_files_are_read_as_people_save_them(shop, company):
    text = company.read(company.rule.file).replace("\n", "\r\n")
    company.write(company.rule.file, text.encode("utf-16"))
    company.write(".lore/notes/équipe/Café.MD", "\ufeffThe café closes at five\r\n")
    company.write(".lore/config.toml", "\ufeffFormat = 1\r\n".encode("utf-16-le"))
    company.commit()
    shop.write(".lore/config.toml", '\ufeff# Ours\r\n[Links]\r\nURLs = "..\\\\company"\r\n')
    assert linking.sync(shop.store).ok
    assert linked_titles(shop) == ["The café closes at five", NOTE, RULE]
    assert shop.person.show(company.rule.id).status == "accepted"


def test_doctor_notices_a_copy_that_is_a_month_old(shop, company, monkeypatch):
    monkeypatch.setenv("TEAMLORE_NOW", "2030-01-01")
    linking.link(shop.store, "../company")
    monkeypatch.setenv("TEAMLORE_NOW", "2030-02-15")
    assert linking.health(shop.store) == [
        "The linked store company was last synced on 2030-01-01. Run `teamlore sync`."
    ]


def test_a_link_counts_only_what_it_supplies(shop, company):
    company.person.decide("Use MySQL for every service", why="Agreed.", supersedes=[company.rule.id])
    company.person.reject(decide(company, "Deploy on Fridays").id)
    company.lore("decide", "Indent with tabs", "--why", "Short", env=AGENT)
    company.commit()
    (link,) = shop.json("link", company.path)["links"]
    assert (link["decisions"], link["notes"]) == (1, 1)
    assert linked_titles(shop) == [NOTE, "Use MySQL for every service"]


def test_a_change_cannot_drop_the_link_whose_rule_it_breaks(shop, company):
    linking.link(shop.store, "../company")
    shop.commit()
    shop.set_links()
    shop.write("db.py", "import mongodb\n")
    assert [each["file"] for each in shop.json("check", "--diff", "main", code=1)] == ["db.py"]
