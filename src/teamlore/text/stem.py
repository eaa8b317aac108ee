"""English stems, by Martin Porter's second algorithm. Hooks stem every prompt, so it is written out here."""

_VOWELS = frozenset("aeiouy")
_DOUBLES = ("bb", "dd", "ff", "gg", "mm", "nn", "pp", "rr", "tt")
_KEPT = frozenset(("news", "sky", "bias", "alias", "atlas", "canvas", "redis", "proceed", "exceed", "succeed"))
_IRREGULAR = {
    "aliases": "alias", "ate": "eat", "began": "begin", "begun": "begin", "bought": "buy", "broke": "break",
    "broken": "break", "brought": "bring", "built": "build", "came": "come", "caught": "catch",
    "children": "child", "chose": "choose", "chosen": "choose", "drew": "draw", "drawn": "draw",
    "driven": "drive", "drove": "drive", "fell": "fall", "felt": "feel", "flew": "fly", "forgot": "forget",
    "forgotten": "forget", "found": "find", "froze": "freeze", "frozen": "freeze", "gave": "give",
    "given": "give", "gone": "go", "grew": "grow", "grown": "grow", "heard": "hear", "held": "hold",
    "hidden": "hide", "indices": "index", "kept": "keep", "knew": "know", "known": "know", "lost": "lose",
    "made": "make", "met": "meet", "paid": "pay", "people": "person", "ran": "run", "said": "say",
    "saw": "see", "seen": "see", "sent": "send", "shown": "show", "sold": "sell", "spent": "spend",
    "spoke": "speak", "taken": "take", "taught": "teach", "thought": "think", "threw": "throw",
    "thrown": "throw", "told": "tell", "took": "take", "went": "go", "won": "win", "written": "write",
    "wrote": "write", "apis": "api", "uris": "uri", "ids": "id",
}  # fmt: skip
_DERIVED = (
    ("ization", "ize"), ("ational", "ate"), ("fulness", "ful"), ("ousness", "ous"), ("iveness", "ive"),
    ("tional", "tion"), ("biliti", "ble"), ("lessli", "less"), ("entli", "ent"), ("ation", "ate"),
    ("alism", "al"), ("aliti", "al"), ("ousli", "ous"), ("iviti", "ive"), ("fulli", "ful"), ("enci", "ence"),
    ("anci", "ance"), ("abli", "able"), ("izer", "ize"), ("ator", "ate"), ("alli", "al"), ("logi", "log"),
    ("bli", "ble"), *((f"{letter}li", letter) for letter in "cdeghkmnrt"),
)  # fmt: skip
_ADJECTIVES = (
    ("ational", "ate"), ("tional", "tion"), ("alize", "al"), ("icate", "ic"), ("iciti", "ic"), ("ical", "ic"),
    ("ness", ""), ("ful", ""),
)  # fmt: skip
_ENDINGS = (
    "ement", "ative", "ance", "ence", "able", "ible", "ment", "ant", "ent", "ism", "ate", "iti", "ous", "ive",
    "ize", "ion", "al", "er", "ic",
)  # fmt: skip
_BRITISH = (("isation", "ization"), ("ising", "izing"), ("ised", "ized"), ("iser", "izer"), ("ise", "ize"))
_SWAPPED = tuple({ending for ending, _ in (*_DERIVED, *_ADJECTIVES, *_BRITISH)})


def stem(word: str) -> str:
    """The stem of a lower-case ASCII word. British and American spellings share one."""
    word = _IRREGULAR.get(word, word)
    if len(word) <= 2 or word in _KEPT:
        return word
    word = _singular(word)
    if len(word) >= 7:
        word = _swap(word, _BRITISH, 3)
    first = next((len(p) for p in ("gener", "commun", "univers", "organ") if word.startswith(p)), 0)
    first = first or _region(word, 0)
    second = _region(word, first)
    word = _uninflected(word, first)
    if len(word) > 2 and word[-1] == "y" and word[-2] not in _VOWELS:
        word = word[:-1] + "i"
    word = _swap(_swap(word, _DERIVED, first), _ADJECTIVES, first)
    word = _without_ending(word, second)
    last = len(word) - 1
    silent_e = word[-1] == "e" and (last >= second or (last >= first and not _ends_short(word[:-1])))
    if silent_e or (word.endswith("ll") and last >= second):
        word = word[:-1]
    return word[:-3] + "or" if len(word) > 5 and word.endswith("our") else word


def _without_ending(word: str, start: int) -> str:
    if not word.endswith(_ENDINGS):
        return word
    base = word.removesuffix(next(ending for ending in _ENDINGS if word.endswith(ending)))
    return base if len(base) >= start and (not word.endswith("ion") or base[-1] in "st") else word


def _singular(word: str) -> str:
    if word.endswith("sses"):
        return word[:-2]
    if word.endswith(("ies", "ied")):
        return word[:-2] if len(word) > 4 else word[:-1]
    plural = word[-1] == "s" and word[-2] not in "us" and (len(word) > 3 or word[0] in _VOWELS)
    return word[:-1] if plural else word


def _uninflected(word: str, first: int) -> str:
    if word.endswith("eed"):
        return word[:-1] if len(word) - 3 >= first else word
    ending = next((ending for ending in ("ingly", "edly", "ing", "ed") if word.endswith(ending)), "")
    base = word.removesuffix(ending)
    if not ending or _VOWELS.isdisjoint(base):
        return word
    if base.endswith(_DOUBLES) and len(base) > 3:
        return base[:-1]
    short = len(base) <= first and _ends_short(base)
    return base + "e" if short or base.endswith(("at", "bl", "iz")) else base


def _swap(word: str, endings: tuple[tuple[str, str], ...], start: int) -> str:
    for ending, replacement in endings if word.endswith(_SWAPPED) else ():
        if word.endswith(ending):
            return word[: -len(ending)] + replacement if len(word) - len(ending) >= start else word
    return word


def _region(word: str, start: int) -> int:
    """Where the word goes on after its next vowel and consonant. Only endings from there on are removed."""
    for at in range(start + 1, len(word)):
        if _is_vowel(word, at - 1) and not _is_vowel(word, at):
            return at + 1
    return len(word)


def _is_vowel(word: str, at: int) -> bool:
    return word[at] in _VOWELS and (word[at] != "y" or (at > 0 and word[at - 1] not in _VOWELS))


def _ends_short(word: str) -> bool:
    if len(word) < 2 or word[-1] in _VOWELS or word[-2] not in _VOWELS:
        return False
    return len(word) == 2 or (word[-3] not in _VOWELS and word[-1] not in "wx")
