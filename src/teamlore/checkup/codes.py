"""Every code that a finding can have. Codes are public: add to them, and never rename one.

A new check is a function in `rules/` that yields findings, and a line here.
"""

from collections.abc import Callable, Collection, Iterable

from teamlore.checkup.rules import (
    agreement,
    citations,
    damage,
    decisions,
    guesses,
    imports,
    loading,
    managers,
    overruled,
    placement,
    scopes,
    size,
    stale,
    versions,
)
from teamlore.checkup.survey import Survey
from teamlore.records.finding import Finding

Rule = Callable[[Survey], Iterable[Finding]]


class Code:
    def __init__(self, summary: str, *rules: Rule, whole_file: bool = False, keeps_line: bool = False) -> None:
        self.summary, self.rules = summary, rules
        self.whole_file = whole_file  # It is about the file, so it is silenced for the file.
        self.keeps_line = keeps_line or whole_file  # Deleting the line that it names would mend nothing.


CODES = {
    "stale-reference": Code("A path, link, import or script that is gone", stale.stale_references),
    "wrong-version": Code("A stated version that the repository's own files contradict", versions.wrong_versions),
    "wrong-package-manager": Code("A package manager that the repository does not use", managers.wrong_managers),
    "empty-scope": Code("A record or rule whose paths match no file", scopes.empty_scopes, keeps_line=True),
    "drift": Code("A decision or note whose code has mostly gone", scopes.drifted, whole_file=True),
    "missing-code": Code("A note that cites code which is gone", citations.missing_code),
    "revisit-due": Code("A decision whose day to think again has come", decisions.revisits_due),
    "task-in-rules": Code(
        "Task notes, deadlines, priorities or customer quotes in a rules file", placement.misplaced_in_rules
    ),
    "finished-task": Code("A pending note whose task is finished", placement.finished_tasks),
    "contradiction": Code("Two memories that disagree", agreement.repeats_and_contradictions),
    "duplicate": Code("Two memories that say the same", agreement.repeats_and_contradictions),
    "overruled-line": Code(
        "A rules line that orders what was superseded or ruled out",
        overruled.overruled_lines,
        overruled.outlived_promotions,
    ),
    "two-successors": Code("Two live decisions that replace the same one", decisions.two_successors),
    "wrong-home": Code(
        "A decision in a rules file, or a standing rule in a note",
        placement.misplaced_in_rules,
        placement.misplaced_records,
    ),
    "no-reason": Code("A decision that does not say why", decisions.incomplete),
    "nothing-ruled-out": Code("A decision that does not say what was rejected", decisions.incomplete),
    "unread-guess": Code("An agent's guess that no person has confirmed", guesses.unread_guesses),
    "too-long": Code("More than 10,000 tokens that a host loads at the start", size.too_long, whole_file=True),
    "cut-off": Code("Instructions beyond the 32 KiB that Codex reads", size.cut_off, whole_file=True),
    "never-loaded": Code(
        "A guide or an import that a host in use does not load",
        loading.wrong_case,
        loading.untriggered,
        loading.hidden_agents_files,
        imports.unloaded,
        whole_file=True,
    ),
    "secret": Code("A password, key or token", damage.leaked_secrets),
    "invisible-character": Code("Text that an agent reads and a person cannot see", damage.invisible_characters),
    "conflict-marker": Code("An unfinished merge", damage.conflict_markers, keeps_line=True),
    "unreadable": Code("A record or guide that cannot be read", damage.unreadable, keeps_line=True),
    "repeated-id": Code("Two records with one id", damage.repeated_ids),
    "forbidden-line": Code("An added line that a decision forbids (with --diff)"),
    "unchecked-ban": Code("A ban or a changed file that could not be checked (with --diff)"),
    "governed-file": Code("A decision that governs a changed file (with --diff)"),
}


def rules_for(select: Collection[str] = ()) -> list[Rule]:
    """The rules that find these codes, or every code. Each comes once, though it may find several."""
    return list(dict.fromkeys(rule for code in select or CODES for rule in CODES[code].rules))
