"""Every code of a finding, and the rules that find it. Codes are public: add to them, and never rename one."""

from collections.abc import Callable, Collection, Iterable

from teamlore.checkup import silence
from teamlore.checkup.references import stale
from teamlore.checkup.rules import agreement, damage, loading, lost_code, overruled, placement, records, size, tools
from teamlore.checkup.survey import Survey
from teamlore.records.finding import Finding


class Code:
    def __init__(self, summary: str, *rules: Callable[[Survey], Iterable[Finding]]) -> None:
        self.summary, self.rules = summary, rules


CODES = {
    "stale-reference": Code("A path, link, import or script that is gone", stale.stale_references),
    "wrong-version": Code("A stated version that the repository's own files contradict", tools.wrong_versions),
    "wrong-package-manager": Code("A package manager that the repository does not use", tools.wrong_managers),
    "empty-scope": Code("A record or rule whose paths match no file", lost_code.empty_scopes),
    "drift": Code("A decision or note whose code has mostly gone", lost_code.drifted),
    "missing-code": Code("A note that cites code which is gone", lost_code.missing_code),
    "revisit-due": Code("A decision whose day to think again has come", records.revisits_due),
    "task-in-rules": Code("Task notes, deadlines, priorities or customer quotes in a rules file", placement.in_rules),
    "finished-task": Code("A pending note whose task is finished", records.finished_tasks),
    "contradiction": Code("Two memories that disagree", agreement.repeats_and_contradictions),
    "duplicate": Code("Two memories that say the same", agreement.repeats_and_contradictions),
    "overruled-line": Code("A rules line that orders what was superseded or ruled out", overruled.overruled_lines),
    "two-successors": Code("Two live decisions that replace the same one", records.two_successors),
    "wrong-home": Code(
        "A decision in a rules file, or a standing rule in a note", placement.in_rules, placement.in_records
    ),
    "no-reason": Code("A decision that does not say why", records.incomplete),
    "nothing-ruled-out": Code("A decision that does not say what was rejected", records.incomplete),
    "unread-guess": Code("An agent's guess that no person has confirmed", records.unread_guesses),
    "too-long": Code("More than 10,000 tokens that a host loads at the start", size.too_long),
    "cut-off": Code("Instructions beyond the 32 KiB that Codex reads", size.cut_off),
    "never-loaded": Code("A guide or an import that a host in use does not load", loading.never_loaded),
    "secret": Code("A password, key or token", damage.damaged_text),
    "invisible-character": Code("Text that an agent reads and a person cannot see", damage.damaged_text),
    "conflict-marker": Code("An unfinished merge", damage.damaged_text, damage.refused_files),
    "unreadable": Code("A record or guide that cannot be read", damage.refused_files),
    "repeated-id": Code("Two records with one id", damage.repeated_ids),
    "forbidden-line": Code("An added line that a decision forbids (with --diff)"),
    "unchecked-ban": Code("A ban or a changed file that could not be checked (with --diff)"),
    "governed-file": Code("A decision that governs a changed file (with --diff)"),
}
# These are about a file, so they are silenced for the file.
WHOLE_FILE = ("drift", "too-long", "cut-off", "never-loaded")
# Deleting the line that one of these names would mend nothing.
KEEPS_LINE = (*WHOLE_FILE, "empty-scope", "conflict-marker", "unreadable")


def run(survey: Survey, select: Collection[str] = ()) -> list[Finding]:
    """With `select`, only those codes. A rule runs once, though it may find several."""
    rules = dict.fromkeys(rule for code in select or CODES for rule in CODES[code].rules)
    findings = (finding for rule in rules for finding in rule(survey))
    found = silence.wanted(findings, survey.settings, select, lambda file: survey.document(file).text)
    drifted = {each.file for each in found if each.code == "drift"}  # Which is why its paths match nothing.
    return [each for each in found if each.code != "empty-scope" or each.file not in drifted]
