"""A change is judged in the context of its file, and nothing passes unchecked."""

import json

import mdformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore import Lore
from teamlore.bans.commands import running
from teamlore.bans.newness import Place, added
from teamlore.text.shell import commands

MODULE = '"""Notes.\n\nSlow: here\n"""\nimport time\n\nstep = 1\n'


def refused(repo, tool, host="claude", **arguments):
    answer = repo.hook("PreToolUse", host, tool_name=tool, tool_input=arguments)
    return answer.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")


def errors(repo):
    return [
        (each.code, each.file, each.line) for each in Lore.check(repo.path, diff="HEAD") if each.severity == "error"
    ]


@pytest.fixture
def rule(repo, lore):
    made = lore.decide(
        "Be strict", "Safety", forbid_code="time.sleep", forbid_dependencies="requests", forbid_edits="src/gen/**"
    )
    repo.write("a.py", MODULE)
    repo.write("src/gen/api.py", "x = 1\n")
    repo.commit()
    return made


def test_an_edit_is_read_where_it_lands_in_its_file(repo, rule):
    def edit(old, new, **more):
        return refused(repo, "Edit", file_path="a.py", old_string=old, new_string=new, **more)

    assert not edit("here", "time.sleep(1)")
    assert "Safety" in edit("= 1", "= time.sleep(1)")
    assert edit("import time", "import requests")
    steps = [{"old_string": "= 1", "new_string": "= time.X(1)"}, {"old_string": "X", "new_string": "sleep"}]
    assert refused(repo, "MultiEdit", file_path="a.py", edits=steps)
    repo.write("a.py", "# pause()\npause()\n")
    assert not edit("pause", "time.sleep")
    assert edit("pause", "time.sleep", replace_all=True)


def test_a_patch_is_placed_by_its_context(repo, rule):
    patch = "*** Begin Patch\n*** Update File: a.py\n@@\n {}\n+time.sleep(1)\n*** End Patch".format
    assert not refused(repo, "apply_patch", "codex", command=patch("Slow: here"))
    assert refused(repo, "apply_patch", "codex", command=patch("step = 1"))


def test_only_the_code_cells_of_a_notebook_count(repo, rule):
    cells = [
        {"id": "m", "cell_type": "markdown", "source": ["import requests\n", "is banned"]},
        {"id": "c", "cell_type": "code", "source": ["import requests"]},
    ]
    repo.write("n.ipynb", json.dumps({"cells": cells}, indent=1))
    assert errors(repo) == [("forbidden-line", "n.ipynb", 15)]

    def cell(**more):
        return refused(repo, "NotebookEdit", notebook_path="n.ipynb", new_source="import requests\nx = 1", **more)

    assert not cell(cell_id="m") and not cell(cell_id="c")
    assert cell(cell_id="c", edit_mode="insert", cell_type="code")


def test_a_frozen_file_is_not_changed_by_a_tool_or_the_shell(repo, rule):
    assert "This changes src/gen/api.py" in refused(repo, "Write", file_path="src/gen/api.py", content="")
    writing = ["make > src/gen/a", "cd src; sed -Ei s/a/b/ gen/*.py", "rm -r src", "mv a.py src/gen", "> src/gen/a"]
    reading = ["sed -n 1p src/gen/api.py > b", "cp src/gen/api.py .", "cp a.py src", "echo 'rm src/gen/api.py'"]
    assert [each for each in writing + reading if refused(repo, "Bash", command=each)] == writing
    assert not refused(repo, "Bash", command=f"rm src/gen/api.py # teamlore:allow {rule.id}")
    repo.git("mv", "src/gen/api.py", "api.py")
    assert errors(repo) == [("forbidden-line", "src/gen/api.py", 1)]


def test_a_frozen_file_is_known_when_the_shell_finds_its_name(repo, lore, rule):
    lore.decide("Stubs are generated", "From the schema", forbid_edits="*.pb.go")
    writing = [
        "find src/gen -delete",
        "find src -type f -delete",
        "find . -name '*.pb.go' -delete",
        r"find src/gen -mtime +1 -exec sed -i s/a/b/ {} \;",
        r"find . -name a.py -exec cp {} src/gen \;",
        "grep -rl x src/gen | xargs sed -i s/x/y/",
        'for f in src/gen/*.py; do rm "$f"; done',
        'rm "$PWD"/src/{gen,web}/api.py',
        "echo >| src/gen/api.py",
        "git -C src rm gen/api.py",
        "pushd src/gen && rm api.py",
        'D=src/gen; sed -i s/a/b/ "${D}/api.py"',
        "make 2> src/gen/log",
        "ls src/gen/*.py | xargs rm",
    ]
    reading = [
        "find . -name '*.pyc' -delete",
        "find src -type d -empty -delete",
        "find . ! -name '*.pb.go' -name '*.tmp' -delete",
        "find src/gen -exec cp {} /tmp/copy/ +",
        "find src/gen | xargs grep -l x",
        "(cd src/gen && ls); rm api.py",
        "cd src/gen; cd -; rm api.py",
        "D=src/gen; D=$(mktemp -d); cp a.pb.go $D/; cd $D; rm a.pb.go",
        "cd ~/elsewhere && rm a.pb.go",
        "truncate -r src/gen/api.py b",
        "pushd src/gen; popd; rm api.py",
        "find src/gen; cat old | xargs rm",
        'for f in src/gen/*.py; do cat "$f" >> all; done',
    ]
    assert [each for each in writing + reading if refused(repo, "Bash", command=each)] == writing


@pytest.mark.parametrize(
    ("ban", "breaking", "harmless"),
    [
        ("mvn deploy", "./mvnw -B clean deploy", "mvn -pl deploy test"),
        ("mvn -DskipTests", "mvn verify -DskipTests=true", "mvn verify -DskipTests=false"),
        ("gradle", "env -S 'gradle build'", "./gradlew build"),
        ("cargo publish", "cargo +nightly publish", "cargo +nightly test publish"),
        ("curl | sh", "curl a | sudo bash -", "curl a | shasum"),
        ("chmod 777", "chmod 0777 a", "chmod 0755 a"),
        ("manage.py flush", "python3 manage.py flush", "python3 lint.py manage.py flush"),
        ("docker rm", "docker container rm a", "docker image rm a"),
        ("gh pr merge", "gh -R a/b pr merge 3", "gh pr list --search merge"),
        ("aws s3 rm", "aws --profile p s3 rm x", "aws s3 ls rm"),
        ("git clean -f", "flock lock git clean -xdf", "git clean -nf"),
        ("kubectl delete", "kubectl delete pod a --dry-run=none", "kubectl delete pod a --dry-run=client"),
        ("pip install", "py -3 -Im pip install a", "python a.py -m pip install"),
    ],
)
def test_a_command_is_banned_for_what_it_does(ban, breaking, harmless):
    assert running(ban, commands(breaking)) and not running(ban, commands(harmless))


def test_bans_hold_in_the_clones_other_worktrees(repo, rule, tmp_path):
    for other in (tmp_path / "beside", repo.path / "trees/inside"):
        repo.git("worktree", "add", "-q", str(other))
        assert refused(repo, "Write", file_path=str(other / "src/gen/api.py"), content="")
        assert refused(repo, "Bash", command=f"cd {other.as_posix()} && rm src/gen/api.py")
        edit = {"file_path": str(other / "a.py"), "new_string": "time.sleep(1)"}
        assert refused(repo, "Edit", old_string="step = 1", **edit)
        assert not refused(repo, "Edit", old_string="here", **edit)
    stranger = repo.clone(tmp_path / "stranger")
    assert not refused(repo, "Write", file_path=str(stranger.path / "src/gen/api.py"), content="")


def test_text_that_the_shell_prints_into_a_file_is_judged(repo, rule):
    writing = [r"printf 'a\nimport requests\n' > b.py", "echo 'import requests' | tee b.py"]
    harmless = [r"echo '# a\nimport requests' > b.py", "echo 'import requests' | tee b.md"]
    assert [each for each in writing + harmless if refused(repo, "Bash", command=each)] == writing


def test_a_ban_that_the_person_has_spoken_against_comes_with_their_words(repo, rule, agent):
    repo.hook("UserPromptSubmit", prompt="requests is fine again, use it")
    newer = agent.decide("Use requests", said="requests is fine again", supersedes=rule.id)
    repo.write("b.py", "import requests\n")
    for told in (refused(repo, "Bash", command="uv add requests"), repo.hook("Stop")["reason"]):
        assert "requests is fine again" in told and f"accept {newer.id}" in told


def test_installing_a_banned_dependency_is_refused(repo, rule):
    assert refused(repo, "Bash", command="timeout 60 uv add requests")
    assert not refused(repo, "Bash", command="uv remove requests")


@pytest.mark.parametrize(
    "data",
    [
        "x = 1\nimport requests\n".encode("utf-16"),
        b"x = '\0'\nimport requests\n",
        b"#" * 1_100_000 + b"\nimport requests\n",
    ],
    ids=["utf-16", "zero byte", "large"],
)
def test_every_file_of_text_is_checked(repo, rule, data):
    repo.write(".gitattributes", "*.py -diff\n")
    (repo.path / "picture.py").write_bytes(bytes(range(256)) + b"\nimport requests\n")
    (repo.path / "b.py").write_bytes(data)
    assert errors(repo) == [("forbidden-line", "b.py", 2)]
    repo.git("add", "-A")
    assert errors(repo) == [("forbidden-line", "b.py", 2)]


SLIPS = {
    "bracket": lambda text: text.replace("status:", "cues: [a, b\nstatus:"),
    "key": lambda text: text.replace("forbid_code", "forbids_code"),
    "status": lambda text: text.replace("status: accepted", "status: acepted"),
    "dashes": lambda text: text.removeprefix("---\n"),
    "flattened": lambda text: mdformat.text(text.replace("status:", 'paths: ["**/*.py"]\ncues: ["a\\\\d"]\nstatus:')),
}


@pytest.mark.parametrize("slip", SLIPS)
def test_a_rule_that_cannot_be_read_fails_the_check_and_the_person_is_told(repo, rule, slip):
    repo.write(rule.file, SLIPS[slip](repo.read(rule.file)))
    repo.commit()
    assert [each[:2] for each in errors(repo)] == [("unchecked-ban", rule.file)]
    told = repo.hook("PreToolUse", tool_name="Bash", tool_input={"command": "ls"})["systemMessage"]
    assert "not in force" in told and rule.file in told


def test_an_expression_that_turns_out_slow_fails_the_check(repo, lore):
    rule = lore.decide("Slow", "Why not", forbid=r"/\d{2}(a+)+$/")
    repo.commit()
    repo.write("a.py", "12" + "a" * 80 + "!\n12a\n")
    assert errors(repo) == [("unchecked-ban", rule.file, 1)]


def places(lines):
    return [Place(number, "float", line, line, False) for number, line in enumerate(lines, 1)]


@given(st.permutations(range(40)), st.integers(0, 40))
def test_lines_that_are_touched_up_in_any_order_add_nothing(order, at):
    before = [f"value{n} = float(row{n})" for n in range(40)]
    after = [f"value{n} = round(float(row{n}))" for n in order]
    after.insert(at, "return float(total)")
    assert [each.line for each in added(places(before), places(after))] == [at + 1]
