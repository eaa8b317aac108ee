"""A person's own word in the chat: `decide: …`, `accept`, `reject` and the like. It counts only as the whole prompt."""

import re

from teamlore.hints import Any
from teamlore.records.kinds import BANS
from teamlore.text import globs, private_words
from teamlore.tuples import NamedTuple

_LONGEST = 1500
_VERDICT = r"(accept|reject|supersede)(?:[ \t]+\[?([0-9a-z][\w.-]{3,63}?)\]?)?[.!]?"
_ID = r"[0-9a-z][\w.-]{3,63}"
_BANS = {key.replace("_", " "): name for name, kind in BANS.items() for key in (name, kind.spelling) if key}
_FORBID = "|".join(_BANS).replace(" ", "[ _-]")
_CLAUSE = (
    rf"(?:[;\n][ \t-]*(not|instead of|rather than|in|paths?|{_FORBID}|revisit|supersedes|cues?)[ \t]*:"
    r"|(?:[;\n]|,(?= in ))[ \t-]*(not|instead of|in(?= +\S*[/*]))(?= )"
    r"|[;,.\n][ \t-]*(ruled[ -]out|applies to)[ \t]*:?)"
)
_BETWEEN_QUOTES = r"""(?<=[`"']) *, *(?=[`"'])"""
_OPTIONS = {
    "not": "ruled_out", "instead of": "ruled_out", "rather than": "ruled_out", "ruled out": "ruled_out", "in": "paths",
    "path": "paths", "applies to": "paths", "cue": "cues", "revisit": "revisit", "supersede": "supersedes", **_BANS,
}  # fmt: skip


class Word(NamedTuple):
    verb: str  # decide, accept, reject, supersede or answer
    subject: str = ""  # The choice, or ids with spaces between them.
    options: dict[str, Any] = {}  # noqa: RUF012  For `decide`: the arguments of the command of that name.
    left_out: str = ""  # Tells of private words that the prompt held.


def word_in(prompt: str) -> Word | None:
    # Private words go before the prompt is cut into clauses, since one passage can span several.
    passages: list[str] = []
    word = _word(private_words.removed(prompt, passages).strip())
    return word._replace(left_out=private_words.notice(passages)) if word and passages else word


def _word(text: str) -> Word | None:
    text = text[1:-1] if text[:1] == text[-1:] == "`" else text
    if len(text) > _LONGEST or text[:6].lower() not in ("accept", "reject", "decide", "answer", "supers"):
        return None
    if verdict := re.fullmatch(_VERDICT, text, re.I):
        return Word(verdict[1].lower(), verdict[2] or "") if verdict[2] or len(verdict[1]) == 6 else None
    if several := _several(text):
        return several
    if answer := re.fullmatch(r"answer +\[?([0-9a-z]{10})\]?:? +(\S.*)", text, re.I):
        return Word("answer", answer[1], {"text": answer[2]})
    if not (opening := re.match(r"decide[ \t]*[:：]", text, re.I)):
        return None
    sentence, *pieces = re.split(_CLAUSE, text[opening.end() :].replace("\r", ""), flags=re.I)
    clauses = [(next(filter(None, pieces[at : at + 3])), pieces[at + 3].strip()) for at in range(0, len(pieces), 4)]
    # Any other line makes this a page that was pasted, and not something said.
    if "\n" in sentence.strip() or any("\n" in value for _, value in clauses):
        return Word("decide", "", {"pasted": True})
    choice, why = _because(sentence)
    if sentence.rstrip().endswith("?") or choice.lower().startswith(("which ", "whether ", "what ", "how ", "should ")):
        return None  # The person asks the agent to decide.
    options: dict[str, Any] = {"why": why}
    for name, value in clauses:
        name = name.lower().replace("-", " ").replace("_", " ")
        key = _OPTIONS[name if name in _OPTIONS else name.removesuffix("s")]
        options[key] = value if key == "revisit" else [*options.get(key, ()), *_values(key, value)]
    return Word("decide", choice, options)


def _several(text: str) -> Word | None:
    verb, *names = re.split(r"[ \t,]+", text.rstrip(".!"))
    ids = [name.strip("[]") for name in names if name != "and"]
    if verb.lower() not in ("accept", "reject") or not all(re.fullmatch(_ID, each, re.I) for each in ids):
        return None
    is_english = all(each.isalpha() for each in ids) and {len(each) for each in ids} != {10}
    return None if is_english else Word(verb.lower(), " ".join(dict.fromkeys(ids)))


def _because(text: str) -> tuple[str, str]:
    claim, *reason = re.split(r"[ ,]+because\b", text.strip(), maxsplit=1, flags=re.I)
    return claim.strip(), "".join(reason).strip()


def _values(key: str, value: str) -> list[str]:
    if key == "ruled_out":
        bracketed = re.fullmatch(r"([^():]+?) \((.+)\)\.?", value)
        return [": ".join(filter(None, bracketed.groups() if bracketed else _because(value)))]
    if key in ("paths", "cues", "supersedes"):
        return [item.strip("`") for item in globs.split_list(value.removesuffix("."))]
    if value.startswith(("`", '"', "'")):
        return [ban.strip("`\"'") for ban in re.split(_BETWEEN_QUOTES, value)]
    return globs.split_typed(value)
