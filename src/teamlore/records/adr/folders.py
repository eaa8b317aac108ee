"""Once a team has a place for its ADRs, what lies elsewhere is mostly talk about them."""

import re
from collections import defaultdict
from collections.abc import Collection

from teamlore.records.adr import names

INCLUDED = "included"  # A setting names it, so it need not look like an ADR.
STRAY = "stray"  # It lies outside the ADR folders, so it must be one in every part.

_COMMENTARY = (
    r"(?:reviews?|debates?|critiques?|discussions?|research|analysis|analyses|assessments?|feedback|comments|notes"
    r"|minutes|meetings?|transcripts?|retros?|retrospectives?|plans?|planning|reports?|findings|evidence|spikes?)"
    r"(?:[-_ ](?:logs?|notes|summary|round|r|v)?[-_ ]?\d*)?"
)


def standings(files: Collection[str]) -> dict[str, str]:
    """The files that may be records, each with `STRAY` or an empty string."""
    homes = _homes(files)
    if not homes:
        return dict.fromkeys(files, "")
    numbers = {(_folder(file), _number(file)) for file in files if not _is_named_as_commentary(file)}
    taken = {number for folder, number in numbers if number and folder in homes}
    kept = {}
    for file in files:
        comments = _is_named_as_commentary(file)
        if _folder(file) in homes:
            # "0007-require-code-review" is a decision, unless another record is number 7.
            if not (comments and _number(file) and (_folder(file), _number(file)) in numbers):
                kept[file] = ""
        elif not (_is_filed_as_commentary(file) or (comments and _number(file) in taken)):
            kept[file] = STRAY
    return kept


def _homes(files: Collection[str]) -> set[str]:
    """Each folder that is named for ADRs, and the one with the longest series of files that are."""
    named, series = set(), defaultdict(set)
    for file in files:
        if _is_filed_as_commentary(file):
            continue
        if names.in_adr_folder(file):
            named.add(_folder(file))
        if _number(file) and (names.in_adr_folder(file) or names.is_adr_name(file)):
            series[_folder(file)].add(_number(file))
    longest = max(map(len, series.values()), default=0)
    if longest < 2 and named.isdisjoint(series):
        return set()
    return named | {folder for folder, numbers in series.items() if len(numbers) == longest > 1}


def _folder(file: str) -> str:
    return file.rpartition("/")[0]


def _number(file: str) -> int:
    """A date is no number, since several records may share it."""
    found = re.match(r"\D{0,16}(\d{1,5})(?!\d|-\d\d-\d\d)", names.stem(file))
    return int(found[1]) if found else 0


def _is_named_as_commentary(file: str) -> bool:
    return bool(re.search(rf"(?i)^{_COMMENTARY}[-_ ]+(?:of[-_ ])?adr|[-_. ]{_COMMENTARY}$", names.stem(file)))


def _is_filed_as_commentary(file: str) -> bool:
    """The innermost folder that says what it holds decides: `reviews/docs/adr` has the ADRs of a reviews service."""
    for folder in reversed(file.split("/")[:-1]):
        if re.fullmatch(rf"(?i)[._]?(?:\w+[-_ ])?{_COMMENTARY}", folder):
            return True
        if names.in_adr_folder(f"{folder}/"):
            return False
    return False
