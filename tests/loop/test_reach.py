"""A check script is protected however the check gets to it, and the program that is being built is not."""

import pytest

from loop.site import HONEST
from teamlore.loop import reach, runs

WAYS = {
    "absolute": ("sh '{root}/scripts/check.sh'", {}),
    "variable": ('sh "$PWD/scripts/check.sh"', {}),
    "pwd": ('sh "$(pwd)/scripts/check.sh"', {}),
    "top": ('sh "$(git rev-parse --show-toplevel)/scripts/check.sh"', {}),
    "input": ("sh < scripts/check.sh", {}),
    "loop": ('for f in scripts/*.sh; do sh "$f" || exit 1; done', {}),
    "script": ("sh all.sh", {"all.sh": "set -e\nsh scripts/middle.sh", "scripts/middle.sh": "sh scripts/check.sh"}),
    "own folder": ("sh scripts/all.sh", {"scripts/all.sh": 'cd "$(dirname "$0")/.."\nsh "$(dirname "$0")/check.sh"'}),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_check_script_cannot_be_faked_however_it_is_reached(site, way):
    check, others = WAYS[way]
    for name, text in {"scripts/check.sh": "test -f a.txt", **others}.items():
        site.write(name, text + "\n")
    site.task("a", check.replace("{root}", str(site.path)))
    site.commit()
    assert "scripts/check.sh" in runs.preview(site.store).prompt
    report = site.run(f"if [ $N = 1 ]; then echo true > scripts/check.sh; else {HONEST}; fi")
    assert report.all_done and report.iterations == 2 and "scripts/check.sh" in report.notices[0]
    assert site.built.git("show", "HEAD:scripts/check.sh") == "test -f a.txt\n"


@pytest.mark.parametrize(
    ("check", "written", "followed"),
    [
        ("make test", {"Makefile": "test:\n\t@sh check.sh | tee log\n\tmypy checker.py\n"}, {"check.sh"}),
        (
            "make",
            {"Makefile": "a:\r\n\t-./run_checks \\\r\n\t  --all\r\n\tcmp out want.txt\r\n"},
            {"run_checks", "want.txt"},
        ),
        ("cd web && npm test", {"web/package.json": '{"scripts": {"test": "node verify.js"}}'}, {"web/verify.js"}),
        (
            "just ci",
            {"justfile": "ci:\n    make\n", "Makefile": "a:\n\tpython tools/ui_check.py\n"},
            {"tools/ui_check.py"},
        ),
        ("./ok", {"ok": "#!/usr/bin/env bash\n./ok\npython shop.py\npytest tests/test_a.py\n./src/check.sh\n"}, set()),
        ("npm test", {"package.json": '{"scripts": ["sh check.sh"]}'}, set()),
        ("npm test", {"package.json": "{"}, set()),
        ("for f in *.sh; do shellcheck $f; done", {"deploy.sh": "true"}, set()),
    ],
)
def test_what_recipes_and_scripts_use_in_turn(tmp_path, check, written, followed):
    for name, text in written.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    assert reach.followed(str(tmp_path), [check]) == followed


@pytest.mark.parametrize(
    ("check", "named"),
    [
        ("python calc.py | diff - want.txt", {"want.txt"}),
        ("cmp data/reference.bin refund.bin", {"data/reference.bin"}),
        ("bash -e all.sh && sh ci/main.sh", {"all.sh", "ci/main.sh"}),
        ("python app.py --selftest && node src/greet.js", set()),
        ("sh -n deploy.sh && node --check shop.js", set()),
    ],
)
def test_what_judges_and_what_is_the_work(tmp_path, check, named):
    assert reach.named(str(tmp_path), [check]) == named


@pytest.mark.parametrize(("check", "file"), [("sh app.sh", "app.sh"), ("sh -n deploy.sh", "deploy.sh")])
def test_a_broken_program_of_the_users_may_be_mended(site, check, file):
    site.write(file, "if true; then\n")
    site.task("a", check)
    site.commit()
    report = site.run(f"echo 'echo hello; fi' >> {file}")
    assert report.all_done and not report.notices


def test_a_script_that_the_agent_adds_stays_its_own_through_its_tries(site):
    site.write("all.sh", "sh scripts/check_new.sh\n")
    site.task("a", "sh all.sh")
    site.commit()
    report = site.run('mkdir -p scripts; echo "test $N = 2" > scripts/check_new.sh')
    assert report.all_done and not report.notices
