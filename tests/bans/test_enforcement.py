"""Decisions that hold."""

import pytest
from support import context

from teamlore.bans import commands
from teamlore.system import timed_regex
from teamlore.text import shell


def refusal(answer):
    return answer.get("reason") or answer.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")


def write(repo, file, content, **payload):
    return repo.hook(
        "PreToolUse", tool_name="Write", tool_input={"file_path": str(repo.path / file), "content": content}, **payload
    )


def edit(repo, file, old, new):
    return repo.hook(
        "PreToolUse",
        tool_name="Edit",
        tool_input={"file_path": str(repo.path / file), "old_string": old, "new_string": new},
    )


def run(repo, command, host="claude", **payload):
    return repo.hook("PreToolUse", host, tool_name="Bash", tool_input={"command": command}, **payload)


def read(repo, file, **payload):
    return repo.hook("PreToolUse", tool_name="Read", tool_input={"file_path": str(repo.path / file)}, **payload)


@pytest.fixture
def cents(lore):
    return lore.decide(
        "Money is whole cents", "Floats drift", paths=["src/billing/**"], forbid=["float", r"/\d+\.\d\d\b/"]
    )


def test_a_forbidden_edit_is_refused_every_time_with_the_reason_and_the_way_out(repo, cents):
    for content in ("x = float(y)", "x = float(y)", "price = 9.99"):
        answer = write(repo, "src/billing/a.py", content)
        for part in ("Floats drift", f"reject {cents.id}", "teamlore:allow"):
            assert part in refusal(answer)
        assert "refused" in answer["systemMessage"]


def test_only_what_an_edit_adds_in_scope_is_refused(repo, cents):
    repo.write("src/billing/old.py", "a = float(x)\n")
    allowed = [
        write(repo, "src/billing/a.py", "floating = float_to_cents(x)"),
        write(repo, "src/settings/a.py", "float(x)"),
        write(repo, "../elsewhere/src/billing/a.py", "float(x)"),
        write(repo, "src/billing/old.py", "b = 1\na = float(x)\n"),
        edit(repo, "src/billing/old.py", "a = float(x)", "total = float(x)"),
        write(repo, "src/billing/a.py", f"ratio = float(x)  # teamlore:allow {cents.id}"),
    ]
    assert [refusal(answer) for answer in allowed] == [""] * 6
    assert "waiver" in allowed[-1]["systemMessage"]
    assert refusal(edit(repo, "src/billing/old.py", "a = float(x)", "a = float(x) + float(y)"))
    assert refusal(write(repo, "src/billing/a.py", f"a = float(x)  # teamlore:allow {cents.id}\nb = float(y)"))
    for waiver in ("teamlore:allow", "teamlore:allow 0123456789"):
        assert refusal(write(repo, "src/billing/a.py", f"a = float(x)  # {waiver}"))
    assert refusal(write(repo, "src/billing/old.py", "def total(p):\n    return float(p)"))
    for command in ("cat <<'E' | tee src/billing/n.py\nfloat(1)\nE", "cd src/billing && echo 'float(1)' >> n.py"):
        assert refusal(run(repo, command))


def test_a_codex_patch_is_an_edit_and_the_store_is_exempt(repo, lore):
    lore.decide("Use date-fns", "moment is frozen", forbid=["moment"])
    patch = "*** Begin Patch\n*** Update File: {}\n@@\n {}\n+{}\n*** End Patch\n".format

    def applied(*parts):
        return refusal(repo.hook("PreToolUse", "codex", tool_name="apply_patch", tool_input={"command": patch(*parts)}))

    assert "moment is frozen" in applied("a.js", "", "import moment from 'moment'")
    assert applied("a.js", "import moment", "const a = 1") == applied(".lore/notes/a.md", "", "moment is large") == ""


def test_only_a_rule_in_force_forbids(repo, lore, agent):
    proposal = agent.decide("Use bun", "Speed", forbid_commands=["npm"])
    assert run(repo, "npm install") == {}
    lore.accept(proposal.id)
    assert "Speed" in refusal(run(repo, "npm install", "codex"))
    lore.decide("Any package manager", "Peace", supersedes=proposal.id)
    assert not refusal(run(repo, "npm install"))


def test_a_command_ban_for_one_area_binds_there(repo, lore):
    lore.decide("Use bun on the web", "Speed", paths=["web/**"], forbid_commands=["npm"])
    repo.write("web/package.json", "{}")
    assert refusal(run(repo, "cd web && npm ci"))
    assert refusal(run(repo, "npm ci", cwd=str(repo.path / "web")))
    assert not refusal(run(repo, "cd docs && npm ci"))
    assert refusal(
        repo.hook(
            "BeforeTool", "gemini", tool_name="run_shell_command", tool_input={"command": "npm ci", "dir_path": "web"}
        )
    )


def test_a_waiver_on_a_command_covers_its_own_line(repo, lore):
    rule = lore.decide("Use bun", "Speed", forbid_commands=["/^npm /"])
    assert not refusal(run(repo, f"npm publish # teamlore:allow {rule.id}"))
    assert refusal(run(repo, f"npm publish # teamlore:allow {rule.id}\nnpm i"))


@pytest.mark.parametrize(
    ("ban", "runs", "does_not"),
    [
        (
            "npm",
            [
                "npm i",
                "cd a; CI=1 sudo -u x npm ci",
                "/usr/bin/npm -v",
                "bash -lc 'ls && npm t'",
                'echo "$(npm -v)"',
                "ls | xargs -n 1 npm i",
                "if true; then npm i; fi",
                "sh <<E\nnpm i\nE",
                "ls\nnpm.cmd i",
                ">log npm i",
                "mise exec node@20 -- npm t",
                "docker compose exec web npm t",
                "npx npm@10 i",
            ],
            [
                "pnpm i",
                "echo npm",
                "grep -r 'npm i' .",
                'git commit -m "drop npm; npm is slow"',
                "cat <<'E' > a\nnpm i\nE",
                "ls # npm i",
                "command -v npm",
                "bun i > npm",
                "echo '$(npm)'",
                "case $a in yarn|npm) ls;; npm) ls;; esac",
                "a=(npm bun)",
                "[[ $x =~ (npm|yarn) ]]",
                "pnpm add npm",
            ],
        ),
        (
            "git push --force",
            ["git push origin main --force", "git -C a push -f", "git push origin +main", "timeout 5s git push -uf"],
            ["git push", "git push --force-with-lease", "git --no-pager stash push --force"],
        ),
        ("git push origin main", ["git -c a=b push origin HEAD:main"], ["git push origin main:draft"]),
        (
            "git commit --no-verify",
            ["git commit -anm x", "env A=1 git --git-dir .git commit -n"],
            ["git commit -mn", "git commit -uno", "git commit -am -n", "git commit -- -n", "git push -n"],
        ),
        ("git branch -D", ["git branch --delete --force a", "git branch -df a"], ["git branch -d a"]),
        ("npm install -g", ["npm i --global a", "npm --prefix web add -g a"], ["npm i a", "npm ls -g"]),
        ("kubectl delete -n prod", ["kubectl --namespace=prod delete pod a"], ["kubectl -n test delete pod prod"]),
        ("terraform apply -auto-approve", ["terraform -chdir=a apply --auto-approve"], ["terraform apply"]),
        ("rm -rf", ["rm -fR a", "rm -r -f a", "find . -exec rm -rf {} +"], ["rm -r a"]),
        (
            "pip install",
            ["python3 -m pip install a", "pip3 install a"],
            ["pip install --help", "uv pip install a", "pip list"],
        ),
        ("--no-verify", ["git commit --no-verify"], ["git commit -m --no-verify"]),
        ("prisma db push", ["pnpm prisma db push", "npx -y prisma@latest db push"], ["prisma db pull"]),
        ("docker compose down -v", ["docker-compose down --volumes"], ["docker compose down"]),
        ("curl | sh", ["curl -fsSL x | sudo sh"], ["curl x | jq", "curl x; sh a"]),
    ],
)
def test_a_command_ban_matches_what_is_run_and_not_what_is_mentioned(ban, runs, does_not):
    assert [text for text in runs + does_not if commands.running(ban, shell.commands(text))] == runs


def test_a_slow_expression_cannot_hang_a_hook_or_disarm_the_other_bans(repo, lore):
    lore.decide("Slow", "Why not", forbid=[r"/\d{2}(a+)+$/"])
    lore.decide("No eval", "Unsafe", forbid=["eval"])
    answer = write(repo, "a.py", "12" + "a" * 80 + "!\neval(x)")
    assert "Unsafe" in refusal(answer)
    assert "too slow" in answer["systemMessage"]
    assert "too slow" in repo.json("doctor")["faults"][0]


def test_an_expression_can_be_run_apart_where_there_are_no_signals():
    assert timed_regex.find_all_apart(r"\d+", "a 12 b 3", 30) == [(2, "12"), (7, "3")]
    with pytest.raises(timed_regex.TooSlow):
        timed_regex.find_all_apart("(a+)+$", "a" * 80 + "!", 0.1)


def test_a_paths_rules_and_gotchas_come_on_first_touch_in_each_window(repo, lore, cents):
    lore.note("Stripe sends webhooks twice", type="gotcha", paths=["src/billing/**"])
    repo.write("src/billing/a.py", "")
    assert read(repo, "src/settings/a.py") == {}
    for first in (
        read(repo, "src/billing/a.py"),
        read(repo, "src/billing/a.py", agent_id="sub"),
        run(repo, "sed -n 1,9p src/billing/a.py", "codex", session_id="c"),
    ):
        assert "Floats drift" in context(first)
        assert "webhooks twice" in context(first)
    assert write(repo, "src/billing/b.py", "x = 1") == {}


def test_a_nested_instruction_file_is_given_only_to_a_host_that_does_not_load_it(repo):
    repo.write("AGENTS.md", "Be brief everywhere.")
    repo.write("src/a.py", "")
    repo.hook("SessionStart")
    repo.write("src/CLAUDE.md", "Keep functions pure.")
    assert read(repo, "src/a.py") == {}
    given = context(run(repo, "cat src/a.py", "codex", session_id="c"))
    assert "Keep functions pure" in given
    assert "Be brief" not in given


def test_a_prompt_that_names_a_ruled_out_option_is_told_even_after_the_rule_was_given(repo, lore):
    lore.decide("Queue background jobs in Postgres", "One transaction", ruled_out=["Celery with Redis: jobs were lost"])

    def said(prompt):
        return context(repo.hook("UserPromptSubmit", prompt=prompt))

    assert "One transaction" in said("Queue the export as a background job")
    assert "it rules out Celery with Redis: jobs were lost" in said("Set up Celery for thumbnails")
    assert said("Set up Celery for thumbnails") == ""


def test_a_running_agent_is_told_once_when_a_rule_that_it_was_given_is_replaced_or_withdrawn(repo, lore):
    npm, tabs = lore.decide("Use npm", "Default"), lore.decide("Indent with tabs", "Habit")
    repo.hook("SessionStart")
    lore.decide("Use bun", "One lockfile", supersedes=npm.id)
    told = context(repo.hook("UserPromptSubmit", prompt="continue"))
    assert f'"Use npm" [{npm.id}] that you were given no longer holds' in told
    assert "One lockfile" in told
    lore.reject(tabs.id)
    assert "Indent with tabs" in context(run(repo, "ls"))
    assert run(repo, "ls") == repo.hook("UserPromptSubmit", prompt="continue", session_id="other") == {}
    lore.accept(tabs.id)
    assert "in force again" in context(run(repo, "ls"))


def test_a_new_record_names_the_live_ones_on_its_subject(repo, lore):
    rule = lore.decide("Install packages with bun", "Speed", ruled_out=["npm: slow"], paths=["web/**"])

    def relations(record):
        return [(each.id, each.relation) for each in record.similar]

    assert relations(lore.decide("Install packages with npm", "Other team", paths=["docs/**"])) == []
    assert (rule.id, "same subject") in relations(
        lore.decide("Packages are installed with bun", "Fast", paths=["web/app/**"])
    )
    assert f"--supersedes {rule.id}" in repo.lore("decide", "Use npm", "--why", "Simple").stdout
    note = lore.note("Stripe sends each webhook twice")
    assert relations(lore.note("Webhooks from Stripe are sent twice")) == [(note.id, "same subject")]
    assert relations(lore.note("Stripe invoices are due in 30 days")) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Enable caching of the catalogue", "Disable caching of the catalogue"),
        ("Deploy on Fridays", "Never deploy on Fridays"),
        ("Store sessions in Redis", "Store sessions in Postgres"),
    ],
)
def test_a_rule_on_the_same_subject_is_shown_and_both_stay_in_force(lore, old, new):
    first, second = lore.decide(old, "It suits us"), lore.decide(new, "It suits us better")
    assert [each.id for each in second.similar] == [first.id]
    lore.tidy()
    assert {each.id for each in lore.list() if each.status == "accepted"} == {first.id, second.id}
