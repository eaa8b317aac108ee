"""Lines that state a choice with its reason or its alternative, judged by their wording alone."""

import re
from typing import NamedTuple

_LONGEST_TITLE, _LONGEST_LINE = 170, 700
_SENTENCE = r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<=[.!?])\s+(?=[A-Za-z`\"\ue000])"
_FILLER = (
    r"(?i)^(?:(?:no|nope|actually|please|ok|okay|also|important|critical|note|remember(?: that)?|from now on"
    r"|going forward|in (?:the )?future|i(?:'ve)? (?:already )?told you(?: to)?|that's wrong)[,.!:]+ +"
    r"|(?:please|from now on|remember (?:that|to)) )+"
)
_VERBS = "use|prefer|store|keep|put|write|import|install|run|call|return|log|name|pin|throw|raise|deploy|target|edit"
_ORDER = (
    rf"(?i)(?:(?:we|this (?:project|repo\w*)|the (?:project|team)) )?(?:(?:always|only|must|should) )?"
    rf"(?:(?:{_VERBS})s?|(?P<ban>never|avoid|do not|don't|stop)|(?P<past>chose|picked|switched|decided|went with))\b"
)
_STANDS = r"(?i)\b(?:use[sd]?|using|prefers?|always|never|chose|picked|switched|decided|went with)\b"
_BECAUSE = r"(?i)[,;]? (?:[-–—]+ )?\(?(?:because(?! of)|since(?! [\dv])|(?=so that |to (?:avoid|prevent) |because of ))"
_DASH = r" (?:[–—]|--?) |[;:] "
_EXPLAINS = (
    r"(?i)(?:it|they|this|that|these|those|otherwise|we|our)\b(?! (?:use|must|should))"
    r"|.{0,60}\b(?:breaks?|causes?|fails?|cannot|can't|won't|leaks?|hangs?"
    r"|is (?:slow|deprecated|too)|are (?:slow|shared))\b"
)
_OTHER = (
    r"(?i)(?:,| [-–—]+|;| and| but| \() ?(?:not|never) (?!just\b|only\b)(?:use )?([^,;:()–—]+)"
    r"|(?:instead of|rather than) ([^,;:()–—]+)|\b(?:prefers?|chose|picked) .*? over ([^,;:()–—]+)"
)
_BANNED = r"(?i)\b(?:never|do not|don't|stop) us(?:e|ing) ([^,;:()–—]+?)(?= for | in | -|[,;:()–—]|$)"
_INSTEAD = r"(?i)(?:always |just )?(?:use|prefer|run|call)\b"
_THIS_ONCE = (
    r"(?i)\b(?:this|that|these|those|here|it|them|above|below|for now|yet|following|you)\b(?! (?:project|repo))"
)


class Choice(NamedTuple):
    title: str
    why: str
    ruled_out: tuple[str, ...]
    score: int  # Higher for one that is more plainly a decision.


def choice(statement: str, why: str = "") -> Choice | None:
    """The plainest choice in a statement. `why` is a reason that its source gives apart from it."""
    if len(statement) > _LONGEST_LINE:
        return None
    # Each code span stands as one character, so that its punctuation and its words are not read as prose.
    spans: list[str] = []

    def hide(span: re.Match[str]) -> str:
        spans.append(span[0])
        return "\ue000" + chr(0xE001 + len(spans))

    def shown(text: str) -> str:
        return re.sub("\ue000(.)", lambda mark: spans[ord(mark[1]) - 0xE002], text).strip(" .,;:!")

    text = re.sub(r"`[^`]+`", hide, re.sub("[\ue000-\uf8ff]", "", statement).replace("’", "'"))
    text = re.sub(r"\[([^\]]*)\]\([^)]*\)", r"\1", re.sub(r"<!--.*?-->", "", text))
    label = re.match(r"\W*\*\*([^*]{1,40}?)(?::\*\*|\*\*:) ", text)
    text = text[label.end() :] if label and not re.match(_ORDER, label[1]) else text
    sentences = re.split(_SENTENCE, re.sub(_FILLER, "", re.sub(r"^[^\w\ue000]+", "", text.replace("**", "")).strip()))
    found = (_in(one, after, bool(why)) for one, after in zip(sentences, [*sentences[1:], ""], strict=True))
    best = max(filter(None, found), key=lambda each: each.score, default=None)
    if not best or len(title := shown(best.title)) > _LONGEST_TITLE:
        return None
    reason = shown(best.why) or why
    return Choice(_capital(title), _capital(reason), tuple(filter(None, map(shown, best.ruled_out))), best.score)


def _in(sentence: str, after: str, explained: bool) -> Choice | None:
    sentence = re.sub(_FILLER, "", sentence.strip())
    order = re.match(_ORDER, sentence)
    if not order or sentence.endswith((":", "?")):
        return None
    title, why, sure = _parted(sentence.rstrip(".!"))
    if order["ban"] and re.match(_INSTEAD, after) and re.search(_BANNED, title):
        more, reason, sure = _parted(after.rstrip(".!"))
        title, why = f"{title}; {more[0].lower()}{more[1:]}", why or reason
    elif not why and re.match(_EXPLAINS, after) and not re.match(_ORDER, after):
        why = after
    reasoned = bool(why or explained)
    others = _ruled_out(title, is_ban=bool(order["ban"]), reasoned=reasoned)
    if not (others or reasoned) or not _is_standing(title, sure and not order["ban"]):
        return None
    if title.count("(") != title.count(")") or not (others or sure or explained or order["ban"]):
        return None
    named = bool(others) and all(len(other.split()) <= 3 for other in others)
    score = 3 * reasoned + sure + 2 * bool(others) + named + bool(order["past"]) - (len(title) > 110)
    return Choice(title, why, tuple(others), score)


def _ruled_out(title: str, *, is_ban: bool, reasoned: bool) -> list[str]:
    if named := re.findall(_OTHER, title):
        return [re.split(" (?:for|when|unless) ", "".join(found))[0] for found in named]
    swap = is_ban and re.search(rf"(?:{_DASH}|, ){_INSTEAD[4:]}", title)
    return re.findall(_BANNED, title) if swap or reasoned else []


def _is_standing(title: str, is_reasoned_order: bool) -> bool:
    # "Run the tests, not the linter" is about one moment, and "Do not skip it because it is easy" gives no reason.
    if re.search(_THIS_ONCE, title) or len(title.split()) < 3:
        return False
    return is_reasoned_order or bool(re.search(_STANDS, title))


def _parted(sentence: str) -> tuple[str, str, bool]:
    """The choice, its reason, and whether the reason is marked as one."""
    if mark := re.search(_BECAUSE, sentence):
        why = sentence[mark.end() :]
        return sentence[: mark.start()], why.removesuffix(")") if "(" in mark[0] else why, True
    for mark in re.finditer(_DASH, sentence):
        rest = sentence[mark.end() :]
        if re.match(_EXPLAINS, rest) and not re.match(_ORDER, rest):
            return sentence[: mark.start()], rest, False
    return sentence, "", False


def _capital(text: str) -> str:
    """A name such as `pnpm` may be meant in lower case, so only an ordinary first word is changed."""
    ordinary = re.match(_ORDER, text) or re.match(r"(?:it|they|the|this|that|we|our|to|so|an?|because)\b", text)
    return text[0].upper() + text[1:] if ordinary else text
