from remotes import Checkout

from teamlore import Lore
from teamlore.setup.unshared import health, unshared


def states(checkout):
    return {each.record.title: each.state for each in unshared(checkout.store)}


def test_a_decision_is_listed_until_it_is_committed_and_pushed(shop, tmp_path):
    mine = shop.clone(tmp_path / "mine")
    mine.git("switch", "-qc", "feature")
    rule = mine.person.decide("Log in JSON", why="Machines read it.")
    mine.person.note("Only decisions are listed")
    assert f"1 decision is not committed: Log in JSON [{rule.id}]" in " ".join(mine.lore("doctor").stdout.split())
    mine.git("add", "-A")
    assert states(mine) == {"Log in JSON": "uncommitted"}
    mine.commit()
    assert states(mine) == {"Log in JSON": "unpushed"}
    mine.git("push", "-q", "origin", "feature")
    assert health(mine.store) == []
    mine.person.reject(rule.id)
    assert states(mine) == {"Log in JSON": "uncommitted"}


def test_a_squash_upstream_counts_as_pushed(shop, tmp_path):
    mine = shop.clone(tmp_path / "mine")
    rule = mine.person.decide("Log in JSON", why="Machines read it.")
    mine.commit()
    shop.write(rule.file, mine.read(rule.file))
    shop.commit("Squashed")
    mine.git("fetch", "-q")
    assert states(mine) == {}


def test_with_no_remote_a_commit_is_enough(shop):
    for number in range(7):
        shop.write(f".lore/decisions/é {number}.md", f"# Rule {number}\n")
    assert "7 decisions are not committed" in health(shop.store)[0] and "and 2 more" in health(shop.store)[0]
    shop.commit()
    assert states(shop) == {}


def test_an_ignored_store_is_never_shared(shop):
    shop.write(".gitignore", ".lore/\n")
    shop.person.decide("Log in JSON", why="Machines read it.")
    assert states(shop) == {"Log in JSON": "ignored"}


def test_the_store_of_a_package_and_one_outside_git(shop, tmp_path):
    mine = shop.clone(tmp_path / "mine")
    package, loose = Checkout(mine.path / "api"), Checkout(tmp_path / "loose")
    for each in (package, loose):
        each.path.mkdir()
        Lore.init(each.path, agents=[], here=True)
        each.person.decide("Log in JSON", why="Machines read it.")
    assert states(package) == {"Log in JSON": "uncommitted"} and states(loose) == states(mine) == {}
    mine.commit()
    assert states(package) == {"Log in JSON": "unpushed"}
