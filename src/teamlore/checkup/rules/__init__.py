"""The rules of the check-up, one module for each family."""

from collections.abc import Callable, Iterable

from teamlore.checkup.rules import (
    agreement,
    citations,
    damage,
    decisions,
    guesses,
    loading,
    managers,
    overruled,
    placement,
    scopes,
    size,
    versions,
)
from teamlore.checkup.survey import Survey
from teamlore.records.finding import Finding

ALL: tuple[Callable[[Survey], Iterable[Finding]], ...] = (
    versions.wrong_versions,
    managers.wrong_managers,
    scopes.empty_scopes,
    citations.missing_code,
    decisions.revisits_due,
    decisions.incomplete,
    decisions.two_successors,
    guesses.unread_guesses,
    placement.misplaced_in_rules,
    placement.misplaced_records,
    placement.finished_tasks,
    agreement.repeats_and_contradictions,
    overruled.overruled_lines,
    overruled.outlived_promotions,
    size.too_long,
    size.cut_off,
    loading.wrong_case,
    loading.untriggered,
    loading.hidden_agents_files,
    damage.leaked_secrets,
    damage.invisible_characters,
    damage.conflict_markers,
    damage.unreadable,
    damage.repeated_ids,
)
