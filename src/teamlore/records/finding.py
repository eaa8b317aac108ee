"""Something in the team's memory that wants a person's attention."""

from teamlore.hints import Any, Literal
from teamlore.tuples import NamedTuple

# An error is a fact, and fails a check. A warning is a guess. A note only informs.
Severity = Literal["error", "warning", "note"]


class Finding(NamedTuple):
    code: str
    severity: Severity
    file: str  # Relative to the root; in full for a file outside the repository.
    line: int
    message: str
    evidence: str = ""
    fix: str = ""  # What to do, in words.
    replacement: str | None = None  # The line as it should read, where that is known. Empty to delete it.

    def to_json(self) -> dict[str, Any]:
        return self._asdict()
