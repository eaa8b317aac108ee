"""Claims on a shared remote, between two clones."""

import time

import pytest
from support import Repo

from teamlore.loop.checkout import Checkout
from teamlore.loop.leases import Away, Leases


@pytest.fixture
def clones(tmp_path):
    made = [Repo.create(tmp_path / name) for name in ("one", "two")]
    made[0].git("init", "-q", "--bare", str(tmp_path / "remote"))
    return made


def leases(clone, seconds=600):
    made = Leases(Checkout.around(str(clone.path)), str(clone.path.parent / "remote"), seconds)
    made.look()
    return made


def work(clone):
    clone.write("work.txt", clone.path.name)
    clone.commit()
    return clone.git("rev-parse", "HEAD").strip()


def test_of_two_that_saw_a_task_free_one_gets_it_and_gets_it_again_after_a_kill(clones):
    one, two = map(leases, clones)
    assert one.claim("t-1") and not two.claim("t-1") and two.claim("t-2")
    again = leases(clones[0])
    assert again.claim("t-1") and not again.claim("t-2")
    again.release("t-1")
    assert leases(clones[1]).claim("t-1")


def test_a_holder_that_wakes_after_a_takeover_lands_nothing(clones):
    one = leases(clones[0])
    assert one.claim("t-1")
    two = leases(clones[1], 0.001)
    assert not two.claim("t-1")
    two.look()
    assert two.claim("t-1")
    assert not one.publish("t-1", work(clones[0])) and not one.holds("t-1")
    assert two.publish("t-1", commit := work(clones[1]))
    assert clones[0].git("ls-remote", two.remote).split() == [commit, "refs/heads/teamlore/shared"]


def test_a_renewed_claim_is_not_taken_over(clones):
    one = leases(clones[0], 0.04)
    assert one.claim("t-1")
    two, before = leases(clones[1], 0.001), clones[0].git("ls-remote", one.remote)
    two.look()
    with one.renewed():
        while clones[0].git("ls-remote", one.remote) == before:
            time.sleep(0.01)
        assert not two.claim("t-1")
    assert not clones[0].git("ls-remote", one.remote)


def test_work_that_is_behind_the_branch_is_refused_and_keeps_its_claim(clones):
    one, two = map(leases, clones)
    assert one.claim("t-1") and two.claim("t-2") and one.publish("t-1", work(clones[0]))
    assert not two.publish("t-2", work(clones[1])) and two.holds("t-2")


def test_time_while_the_remote_is_away_does_not_count_against_a_lease(clones, tmp_path):
    assert leases(clones[0]).claim("t-1")
    two = leases(clones[1], 0.001)
    (tmp_path / "remote").rename(tmp_path / "away")
    with pytest.raises(Away):
        two.look()
    (tmp_path / "away").rename(tmp_path / "remote")
    two.look()
    assert not two.claim("t-1")
