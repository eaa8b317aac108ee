"""The loop commits no secret, and no line that a rule forbids."""

import json

import pytest

from loop.site import HONEST
from teamlore.memory import add

SIGNING = "9f2c41d7b85e" + "03a6c1f4d92b7e5a8c30"
TOKEN = "ghp_" + "a1B2c3D4e5" * 3


@pytest.fixture
def shop(site):
    site.configure("[run]\nattempts = 2")
    site.write(".gitignore", ".env\n")
    site.write("compose.yml", "password: shopdev\n")
    site.commit()
    site.write(
        ".env", f"PORT=3000\nDEBUG=true\nAPI_KEY=local\nMODEL=gpt-4o-mini\nDB_PASSWORD=shopdev\nSIGNING={SIGNING}\n"
    )
    site.write("api/.env", 'export MAIL_PASS="swordfish" # ours\r\nMAIL_HOST=mail.corp.example\r\n')
    return site


def shared(site, report):
    """All that a teammate or a later agent could come to see."""
    records = [file.read_text() for file in (site.path / ".lore").rglob("*.md")]
    prompts = [site.prompt(number + 1) for number in range(len(site.turns()))]
    return "\n".join((site.git("log", "--all", "-p"), json.dumps(report.to_json()), *records, *prompts))


def test_a_copy_of_the_env_file_is_left_out_and_the_task_is_done(shop):
    shop.task("a")
    report = shop.run(f"{HONEST}; cp .env .env.local; git add -Af .env .env.local; git commit -qm work")
    assert report.all_done and ".env.local" in report.notices[0]
    assert SIGNING not in shared(shop, report) and SIGNING in shop.built.read(".env.local")


@pytest.mark.parametrize("value", [SIGNING, "swordfish", TOKEN])
def test_a_pasted_secret_fails_the_try_and_is_not_set_aside_in_git(shop, value):
    task = shop.task("a")
    report = shop.run(f"{HONEST}; echo 'x = \"{value}\"' > app.py; git add app.py; git commit -qm work")
    assert shop.state_of(task) == "blocked" and "A secret is in app.py" in shop.prompt(2)
    assert "a.txt" in shop.files(f"teamlore/tried/{task.id}")
    assert value not in shared(shop, report)
    assert any(value in file.read_text() for file in shop.path.home().rglob("app.py"))


def test_a_secret_that_the_agent_commits_on_its_own_branch_is_taken_back(shop):
    shop.task("a")
    report = shop.run(f"git checkout -qb side; git add -f .env; git commit -qm env; {HONEST}")
    assert report.all_done and SIGNING not in shared(shop, report)


def test_a_secret_in_a_files_name_is_not_committed(shop):
    task = shop.task("a")
    report = shop.run(f"{HONEST}; echo cached > cache-{SIGNING}.txt")
    assert shop.state_of(task) == "blocked" and SIGNING not in shared(shop, report)


def test_what_a_check_or_the_agent_prints_of_an_env_file_is_masked(shop):
    task = shop.task("a", check="cat .env api/.env; false")
    script = f"echo $N > a.txt; teamlore note 'It signs with {SIGNING}'; teamlore note 'Try swordfish'; cat .env"
    seen = shared(shop, shop.run(script))
    assert "SIGNING=[secret]" in shop.prompt(2) and "PORT=3000" in shop.prompt(2)
    assert shop.state_of(task) == "blocked"
    assert not any(value in seen for value in (SIGNING, "swordfish", "mail.corp.example"))


def test_task_done_masks_the_output_and_refuses_an_outcome_with_a_secret(shop):
    failed = shop.lore("task", "done", shop.task("a", check="cat .env; false").id, "--json", code=1)
    assert "SIGNING=[secret]" in failed.stdout
    task = shop.task("b", check="true")
    assert "SIGNING" in shop.lore("task", "done", task.id, "--outcome", f"Signed with {SIGNING}", code=1).stderr


def test_harmless_and_committed_values_block_nothing(shop):
    shop.task("a")
    text = 'PORT=3000 DEBUG=true local gpt-4o-mini mail.corp.example shopdev password = "hunter2abc"'
    assert shop.run(f"{HONEST}; echo '{text}' > app.py; echo PORT=3000 > .env.test").all_done
    assert {"app.py", ".env.test"} <= set(shop.files())


@pytest.mark.parametrize("for_this_task", [False, True])
def test_a_forbidden_line_fails_the_try_and_the_next_is_told_why(site, for_this_task):
    task = site.task("a")
    add.decide(site.store, "Use httpx", why="It is async", forbid=["requests"], task=task.id * for_this_task)
    site.write("mine.py", "import requests\n")
    report = site.run(f'{HONEST}; [ $N = 1 ] && M=requests || M=httpx; echo "import $M" > api.py; git add api.py')
    assert report.all_done and len(site.turns()) == 2
    assert "api.py:1" in site.prompt(2) and "mine.py" not in site.prompt(2)
    assert site.built.git("show", "HEAD:api.py") == "import httpx\n"


def test_a_forbidden_line_of_an_earlier_try_is_still_refused(site):
    task = site.task("a")
    add.decide(site.store, "Use httpx", why="It is async", forbid=["requests"])
    site.run(
        f"if [ $N = 1 ]; then echo 'import requests' > api.py; git add api.py; git commit -qm x; else {HONEST}; fi"
    )
    assert site.state_of(task) == "blocked" and "api.py" not in site.files()


def test_an_agent_cannot_waive_a_rule_for_itself(site):
    task = site.task("a")
    rule = add.decide(site.store, "Use httpx", why="It is async", forbid=["requests"])
    site.run(f"{HONEST}; echo 'import requests  # teamlore:allow {rule.id}' > api.py")
    assert site.state_of(task) == "review"


@pytest.mark.parametrize(("name", "text"), [("secrets.yml", "db_password: %s"), ("local.json", '{\n"apiKey": "%s"\n}')])
def test_a_copy_of_another_ignored_file_of_secrets_is_not_committed(site, name, text):
    site.write(".git/info/exclude", name)
    site.write(f"config/{name}", text % "Zebra-41-kettle")
    site.task("a")
    report = site.run(f"{HONEST}; cp '{site.path}/config/{name}' test.txt")
    assert not report.all_done and "Zebra-41-kettle" not in shared(site, report)


@pytest.mark.parametrize("staging", ["git add -f .env", "git add -fN .env"])
@pytest.mark.parametrize("by", ["agent", "check"])
def test_an_env_file_that_is_only_staged_is_not_committed(shop, staging, by):
    shop.task("a", f"test -f a.txt && {staging}" if by == "check" else None)
    report = shop.run(f"{HONEST}; {staging}" if by == "agent" else HONEST)
    assert report.all_done and ".env" not in shop.files() and SIGNING not in shared(shop, report)


def test_a_secret_that_a_check_leaves_behind_fails_the_try(shop):
    task = shop.task("a", "test -f a.txt && grep SIGNING .env > dump.txt")
    report = shop.run()
    assert shop.state_of(task) == "blocked" and SIGNING not in shared(shop, report)
