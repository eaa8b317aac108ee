import pytest
from remotes import Checkout
from support import posix_only

from teamlore.errors import BadUsage, LoreError
from teamlore.links import linking
from teamlore.links.proposals import propose


def test_a_decision_goes_up_for_review_and_comes_back_once(shop, company, server):
    linking.link(shop.store, f"{server.url}/company")
    mine = shop.person.decide("Log in JSON", why="Machines read it.")
    shop.git("config", "user.email", "ada@example.com")
    main = company.git("rev-parse", "main")

    branch = shop.json("link", "--propose", mine.id[:5])["branch"]
    assert company.git("rev-parse", "main") == main
    assert company.git("diff", "--name-only", "main", branch).split() == [mine.file]
    assert company.git("log", "--format=%ae %s", f"main..{branch}") == "ada@example.com Propose: Log in JSON\n"
    assert "Already proposed" in shop.lore("link", "--propose", mine.id).stdout

    shop.person.edit(mine.id, why="Machines and people read it.")
    assert propose(shop.store, mine.id).pushed
    assert company.git("rev-list", "--count", f"main..{branch}") == "2\n"

    company.git("merge", "-q", "--no-ff", "--no-edit", branch)
    assert company.person.show(mine.id).status == "accepted" and not company.person.inbox()
    assert linking.sync(shop.store).ok
    assert [each.source for each in shop.person.list() if each.id == mine.id] == ["store"]
    with pytest.raises(LoreError, match="already"):
        propose(shop.store, mine.id)


def test_it_supersedes_only_what_the_company_has(shop, company):
    linking.link(shop.store, "../company")
    old = shop.person.decide("Use MySQL", why="We know it.")
    new = shop.person.decide("Use SQLite", why="No server.", supersedes=[old.id, company.rule.id])
    company.git("merge", "-q", propose(shop.store, new.id).branch)
    assert company.person.show(new.id).supersedes == [company.rule.id]
    assert company.person.show(company.rule.id).status == "superseded"
    assert not company.person.inbox() and not company.person.doctor().problems
    assert len(shop.person.show(new.id).supersedes) == 2


def test_what_cannot_be_proposed(shop, company, tmp_path, monkeypatch):
    rule = shop.person.decide("Log in JSON", why="Machines read it.")
    with pytest.raises(LoreError, match="No store is linked"):
        propose(shop.store, rule.id)
    linking.link(shop.store, "../company")
    refused = {
        shop.person.note("It rains").id: "only a decision",
        shop.agent.decide("Use tabs", why="Short.").id: "teamlore accept",
        shop.person.decide("Skip the cache", why="Once.", task="import").id: "task import alone",
        company.rule.id: "not in this checkout",
    }
    for name, cause in refused.items():
        with pytest.raises(LoreError, match=cause):
            propose(shop.store, name)
    linking.link(shop.store, str(Checkout.with_store(tmp_path / "platform").path))
    with pytest.raises(BadUsage, match="company, platform"):
        propose(shop.store, rule.id)
    assert propose(shop.store, rule.id, to="platform").pushed
    monkeypatch.setenv("TEAMLORE_AGENT", "test-agent")
    with pytest.raises(LoreError, match="Only a person"):
        propose(shop.store, rule.id, to="company")
    assert company.git("branch", "--format=%(refname:short)") == "main\n"


@posix_only
def test_a_refused_push_says_why(shop, company):
    company.write(".git/hooks/pre-receive", "#!/bin/sh\necho read only >&2\nexit 1\n").chmod(0o755)
    linking.link(shop.store, "../company")
    with pytest.raises(LoreError, match=r"Could not push.*read only.*in a fork"):
        propose(shop.store, shop.person.decide("Log in JSON", why="Machines read it.").id)
