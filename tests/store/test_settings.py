"""A misspelt setting is never passed over in silence."""

import pytest

from teamlore import LoreError
from teamlore.records import settings_file

FILE = ".lore/config.toml"
TYPO = 'format = 1\n\n[run]\ncheck = ["false"]\n'
SAID = f"{FILE}:4: `run.check` is not a setting; the nearest is `run.checks`"


@pytest.mark.parametrize(
    ("text", "line", "nearest"),
    [
        ("[capture]\nenable = false", 2, "capture.enabled"),
        ("capture = false", 1, "capture.enabled"),
        ("[check]\nignore = []\n[run]\n# check = 1\ncheck = []", 5, "run.checks"),
        ("[check]\nchecks = []", 2, "run.checks"),
        ("[runs]\nchecks = []", 2, "run.checks"),
        ("run.max_cots = 3", 1, "run.max_cost"),
        ("\n[captur]", 2, "capture.enabled"),
    ],
)
def test_an_unknown_key_is_given_its_line_and_the_nearest_setting(text, line, nearest):
    ((at, message),) = settings_file.read(text.encode()).unknown
    assert at == line and f"the nearest is `{nearest}`" in message


@pytest.mark.parametrize(
    ("text", "captures"),
    [
        ("[capture]\nenable = false", False),
        ("[capture]\nenable = false\nenabled = true", False),
        ("[capture]\ndisabled = true", False),
        ("[catpure]\nenabled = false", False),
        ("[recall]\nenabled = false", False),
        ("[conversations]\ncapture = 'off'", False),
        ("capture = false", False),
        ("no_capture = true", False),
        ("[capture]\nenable = true", True),
        ("[capture]", True),
        ("[check]\nenable = ['too-long']", True),
        (TYPO, True),
    ],
)
def test_a_misspelt_switch_does_not_leave_capture_on(text, captures):
    assert settings_file.read(text.encode()).capture_enabled is captures


@pytest.mark.parametrize("command", ["list", "check", "init", "task"])
def test_commands_report_it(repo, command):
    repo.write(FILE, TYPO)
    assert repo.lore(command, code=None).stderr.count(SAID) == 1


def test_the_person_is_told_once_in_a_conversation(repo):
    repo.hook("SessionStart", source="startup")
    repo.write(FILE, TYPO)
    assert SAID in repo.hook("UserPromptSubmit", prompt="Hello")["systemMessage"]
    assert SAID not in str(repo.hook("SessionStart", source="compact"))
    assert SAID not in str(repo.hook("UserPromptSubmit", prompt="Go on"))
    assert SAID in repo.hook("SessionStart", source="startup", session_id="s2")["systemMessage"]


def test_no_task_is_run_or_finished_with_its_checks_skipped(repo, lore):
    task = lore.task_add("Write the invoice", checks=["git --version"])
    repo.write(FILE, TYPO)
    repo.commit()
    with pytest.raises(LoreError, match=r"The run did not start.*run.checks"):
        lore.run(agent_command="git --version")
    with pytest.raises(LoreError, match=r"is not done.*run.checks"):
        lore.task_done(task.id)
    assert lore.show(task.id).status == task.status and "teamlore" not in repo.git("branch")


def test_a_stored_file_with_the_retired_check_enable_opens_and_stops_nothing(repo, lore):
    repo.write(FILE, 'format = 1\n[check]\nenable = ["too-long"]\n')
    task = lore.task_add("Write the invoice", checks=["git --version"])
    lore.task_done(task.id)
    assert lore.show(task.id).status == "done" and lore.doctor().problems == []
