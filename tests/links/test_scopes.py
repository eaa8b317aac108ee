"""What a linked store's records and a person's own preferences do in a repository."""

import pytest
from remotes import Checkout, machine
from support import context

from teamlore.errors import LoreError
from teamlore.links import linking
from teamlore.links.proposals import propose
from teamlore.tasks import task_list

RULE = "Use Postgres for every service"


@pytest.fixture
def shop(shop, company):
    linking.link(shop.store, "../company")
    shop.commit()
    return shop


def test_a_company_rule_keeps_its_id_binds_and_names_its_origin(shop, company):
    (rule,) = shop.found(company.rule.id)
    assert (rule.status, rule.source, rule.origin) == ("accepted", "link", "company")
    assert "company" in shop.lore("search", "postgres").stdout
    assert "company" in shop.lore("show", rule.id).stdout
    assert "company" in shop.refusal("import mongodb")
    told = shop.told("Which database for the new service, Postgres?", session_id="s2")
    assert RULE in told and "company" in told
    assert [each.id for each in shop.agent.ask("Do we use Postgres for every service?").settled_by] == [rule.id]
    assert "VPN" in shop.person.brief("Why does the staging VPN drop?").text


def test_linked_records_are_read_only(shop, company):
    note = shop.person.search("VPN")[0]
    person = shop.person
    for act in (person.reject, person.forget, lambda name: person.edit(name, title="Changed")):
        for record in (company.rule, note):
            with pytest.raises(LoreError, match="company"):
                act(record.id)
    assert shop.status() == company.status() == ""
    assert not [row for row in person.export() if row.id in (note.id, company.rule.id)]


def test_a_repositorys_own_decision_overrides_a_company_one_and_says_so(shop, company):
    proposal = shop.agent.decide("This service uses MongoDB", why="Documents.", supersedes=[company.rule.id])
    assert shop.refusal("import mongodb")
    shop.person.accept(proposal.id)
    assert not shop.refusal("import mongodb")
    assert [each.id for each in shop.person.search("postgres")] == [proposal.id]
    for text in (shop.person.brief().text, shop.lore("show", proposal.id).stdout):
        assert "override" in text.lower() and "company" in text
    assert company.status() == "" and len(shop.status().splitlines()) == 1
    assert not shop.person.doctor().problems


def test_a_fresh_clone_with_an_override_is_told_to_sync_and_not_that_it_is_broken(shop, company, tmp_path):
    shop.person.decide("This service uses MongoDB", why="Documents.", supersedes=[company.rule.id])
    shop.commit()
    fresh = shop.clone(tmp_path / "fresh")
    assert "teamlore sync" in fresh.lore("doctor").stdout
    assert not [each for each in fresh.person.check() if each.severity == "error"]


def test_an_override_outlives_the_withdrawal_of_the_company_rule(shop, company):
    ours = shop.person.decide("This service uses MongoDB", why="Documents.", supersedes=[company.rule.id])
    company.person.reject(company.rule.id)
    company.commit()
    linking.sync(shop.store)
    assert shop.person.show(ours.id).status == "accepted" and not shop.person.doctor().problems


def test_when_the_company_replaces_a_decision_that_came_from_here_a_person_is_told(shop, company):
    ours = shop.person.decide("Log in JSON", why="Machines read it.")
    company.git("merge", "-q", propose(shop.store, ours.id).branch)
    company.person.decide("Log in logfmt", why="People read it too.", supersedes=[ours.id])
    company.commit()
    linking.sync(shop.store)
    assert [each.id for each in shop.person.inbox()] == [ours.id]


def test_an_override_and_the_companys_own_successor_disagree_in_the_inbox(shop, company):
    ours = shop.person.decide("This service uses MongoDB", why="Documents.", supersedes=[company.rule.id])
    company.person.decide("Use CockroachDB for every service", why="Regions.", supersedes=[company.rule.id])
    company.commit()
    linking.sync(shop.store)
    assert [each.id for each in shop.person.inbox()] == [ours.id]


def test_a_linked_store_cannot_lift_or_replace_a_rule_of_ours(shop, company):
    ours = shop.person.decide("Log in JSON", why="Machines read it.", forbid=["print"])
    company.write(ours.file, shop.read(ours.file))
    company.person.decide("Log as you like", why="Freedom.", supersedes=[ours.id])
    company.git("clean", "-qf", ours.file)
    company.commit()
    linking.sync(shop.store)
    assert shop.refusal("print(x)")


def test_the_companys_own_business_stays_there(shop, company):
    company.agent.decide("Use tabs", why="Short.")
    company.agent.ask("Who pays the postage?")
    task_list.add(company.store, "Wipe the disk", checks=["false"])
    company.commit()
    linking.sync(shop.store)
    assert shop.person.inbox() == [] and task_list.next_task(shop.store) is None
    assert "tabs" not in shop.person.brief("Use tabs or spaces?").text
    assert not [each for each in shop.person.check() if each.severity == "error"]


def test_hooks_and_commands_never_touch_the_network(shop, company, server):
    shop.set_links(f"{server.url}/company")
    linking.sync(shop.store)
    shop.set_links(f"{server.url}/company", f"{server.url}/never-fetched")
    shop.git("remote", "add", "origin", f"{server.url}/shop")
    server.connections = 0
    assert RULE in context(shop.hook("SessionStart", source="startup"))
    assert shop.refusal("import mongodb") and shop.person.search("postgres")
    shop.hook("SessionEnd")
    shop.person.doctor()
    linking.listed(shop.store)
    assert server.connections == 0


def test_a_personal_preference_applies_in_all_of_a_persons_repositories_and_is_never_committed(shop, tmp_path, home):
    blog = Checkout.with_store(tmp_path / "blog")
    note = shop.json("note", "Write commit messages in the imperative", "--type", "preference", "--personal")
    assert note["file"].startswith(str(home)) and shop.status() == ""
    assert "imperative" in blog.told("Write the commit messages for this")
    assert "personal" in blog.lore("list").stdout
    assert note["id"] not in [row.id for row in blog.person.export()]
    with machine(tmp_path / "theirs"):
        assert blog.found(note["id"]) == []
    blog.person.forget(note["id"])
    assert shop.found(note["id"]) == [] and blog.status() == ""
