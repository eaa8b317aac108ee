"""Which record a citation means. Where that is in doubt, it means none."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence

from teamlore.records.adr import names
from teamlore.records.record import Record
from teamlore.store.place import Place
from teamlore.text.ids import derived_id
from teamlore.ties import marks

_NUMBERED = r"(?i)(?:[a-z]{1,8}[-_ ]?)?(\d{1,5})(?![-_.]?\d\d[-_.]?\d\d)(?!\d)"
_DOCUMENTATION = ("doc", "docs", "documentation", "architecture", "design", ".github")


class Citations:
    def __init__(self, place: Place, records: Sequence[Record]) -> None:
        self._ids = {record.id for record in records}
        self._by_name: dict[str, list[Record]] = defaultdict(list)
        self._by_stem: dict[str, list[Record]] = defaultdict(list)
        self._by_number: dict[int, list[Record]] = defaultdict(list)
        self._homes: dict[str, str] = {}
        for record in records:
            is_entry = record.source == "adr" and record.id != derived_id(record.file)
            if not is_entry:
                self._by_name[posixpath.basename(record.file_in_repository)].append(record)
                if stem := re.search(f"{marks.STEM}$", names.stem(record.file)):
                    self._by_stem[stem[2]].append(record)
            if record.source == "adr" and (number := _number(place, record, is_entry)) is not None:
                self._by_number[number].append(record)
                self._homes[record.id] = _home(record.file)
        self._has_one_home = len(set(self._homes.values())) == 1

    def may_cite(self, mark: str) -> bool:
        name = mark.rpartition("/")[2]
        return mark in self._ids or mark[:3].lower() == "adr" or name in self._by_name or name in self._by_stem

    def meant(self, file: str, mark: str) -> list[str]:
        """The ids of the records that `file` cites with this mark."""
        if mark in self._ids:
            return [mark]
        # `ADR-12-rounding.md` still has its number where no file is called that.
        if mark.endswith(names.ENDINGS) and ("/" in mark or mark in self._by_name):
            return self._named(file, mark)
        if stem := re.fullmatch(marks.STEM, mark):
            return self._nearest(file, self._by_stem.get(stem[2], []))
        return [found for number in marks.numbers_in(mark) for found in self._numbered(file, number)]

    def _named(self, file: str, mark: str) -> list[str]:
        same = self._by_name.get(posixpath.basename(mark), [])
        if "/" not in mark and mark.lower().startswith(("readme.", "index.")):
            return []
        # A link loses its leading dots in the search, and an address has more before the repository's own path.
        spelled = [each for each in same if each.file.endswith(mark) or mark.endswith(f"/{each.file}")]
        return self._nearest(file, spelled)

    def _numbered(self, file: str, number: int) -> list[str]:
        """One part of a repository does not cite another part's ADRs by their number alone."""
        same = self._by_number.get(number, [])
        in_reach = [each for each in same if self._has_one_home or file.startswith(self._homes[each.id])]
        return self._nearest(file, in_reach)

    def _nearest(self, file: str, records: Sequence[Record]) -> list[str]:
        if len(records) < 2:
            return [record.id for record in records]

        def nearness(record: Record) -> tuple[int, int]:
            home = _home(record.file)
            shared = set(record.file.split("/")[:-1]) & set(file.split("/")[:-1])
            return len(home) if file.startswith(home) else -1, len(shared)

        first, second, *_ = sorted(records, key=nearness, reverse=True)
        return [first.id] if nearness(first) > nearness(second) else []


def _number(place: Place, adr: Record, is_entry: bool) -> int | None:
    """It is in the file's name, or else on the line that has the title."""
    if not is_entry and (found := re.match(_NUMBERED, names.stem(adr.file))):
        return int(found[1])
    lines = (place.read(adr.file) or b"").decode("utf-8", "replace").replace("`", "").splitlines()
    labels = (re.search(marks.NUMBERS, line) for line in lines if adr.title.replace("`", "") in line)
    return next((marks.numbers_in(label[0])[0] for label in labels if label), None)


def _home(file: str) -> str:
    """The part of the repository that an ADR speaks for: `billing/` for `billing/docs/adr/0001-x.md`."""
    home = ""
    for name in file.split("/")[:-1]:
        if name.lower() in _DOCUMENTATION or names.in_adr_folder(f"{name}/"):
            break
        home += f"{name}/"
    return home
