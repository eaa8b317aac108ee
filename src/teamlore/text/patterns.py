"""Regular expressions that are compiled when first used. A hook loads many, and uses few."""

import re

from teamlore.hints import cast


class _Uncompiled:
    def __init__(self, source: str, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> object:
        found = getattr(re.compile(self._source, self._flags), name)
        setattr(self, name, found)
        return found


def pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """Call its methods. The functions of `re` do not take it."""
    return cast("re.Pattern[str]", _Uncompiled(source, flags))
