"""What the words around a name say about whether it ought to exist."""

import re
from functools import lru_cache
from typing import Literal

from teamlore.checkup.references.mention import Mention

_SPAN = re.compile(r"`[^`]*`|\]\([^()]*\)|\S*\w/\S*\.\w+")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bex)(?<!\bvs)(?<!\d)[.!;]\s|。")
# "When creating a pull request, use…" says when, and not what is created.
_OCCASION = re.compile(r"^\W*(?:when|before|after)\b[^,(]*,")
_EXAMPLE = re.compile(
    r"\be\.?g\b|\bex[.:]|\bexamples?\b|\bfor instance|\bsuch as\b|\blike\b|\bsample|\bsuppose|\bimagine"
    r"|\bnam(?:ed|ing)\b|\b(?:kebab|snake|camel|pascal)[ _-]?case|\b(?:good|bad|wrong|correct|incorrect)\W*:"
    r"|[❌✗]|例|如：|예시"
)
_PAST = (
    r"\b(?:removed|deleted|dropped|retired|renamed|replaced|replaces|formerly|previously|no longer|used to|obsolete"
    r"|deprecated|superseded|(?:does|do|did)(?: not|n't) exist)\b|删除|移除|廃止|削除"
)
_PAST_BEFORE = re.compile(
    rf"{_PAST}|\b(?:moved|migrated|extracted|split|ported|merged)\b(?!.*\b(?:to|into)\b)|~~\W*$"
    r"|\b(?:no|not|never|old|legacy|former|was|were|without|avoid|instead of|rather than|remove|delete|rename)\b"
    r"(?: (?:an?|the|any|use|using|in|at|separate|top-level|root))*\W*$|\b(?:not|never|n't) (?:use|add|put|keep|have)\b"
)
_PAST_AFTER = re.compile(rf"^\W*(?:\w+\W+){{0,4}}?(?:{_PAST}|\b(?:gone|moved|is now|became)\b)|^\W*(?:→|->)\s*\W$")
_KEPT_THERE = (
    r"generat\w+|outputs?|produc(?:e|es|ed)|emit\w*|sav(?:e|es|ed)|stored|stores|persist\w*|writes|written|scaffold\w*"
    r"|download\w*|installed|installs|copied|copies|creates|created|cached|logged"
)
_MAKES_THERE = re.compile(rf"\b(?:{_KEPT_THERE})\b|生成|保存|输出|出力")
_MAKES = re.compile(
    r"\b(?:creat\w+|writ(?:e|ing)|copy|new|touch|propos\w+|planned|will|would|could)\b|创建|新建|作成"
    r"|\badd(?:ing)?(?: an?| the)?(?: \w+ (?:file|folder|directory))?\W*$"
)
# Said of the file itself, and not of the fields or features in it.
_OPTIONAL = r"optional(?:ly\b|\b(?! \w)| (?:\w+ )?(?:files?|folders?|director|config|settings|overrides?|and\b|but\b))"
_NOT_YET_AFTER = re.compile(
    r"\b(?:(?:auto-?)?generated|git-?ignored|untracked|not (?:yet|committed|tracked|checked)|at runtime|planned"
    r"|to be (?:created|added|written)|if (?:\w+ ){0,2}(?:exists?|present|available|needed|missing|any|absent)"
    r"|when present|(?:is|are|be|gets?) (?:\w+ )?(?:created|written|produced)|created (?:by|on|at|when|during)"
    r"|create (?:it|one|if))\b|\((?:optional|new|future|todo|create)|^\W*(?:exists?\b|is present)"
    rf"|^\W*(?:is )?{_OPTIONAL}"
)
_CONDITION = re.compile(rf"\b(?:if|whether|unless)(?: (?:an?|the|there|is|has|have|it|you|no))*\W*$|\b{_OPTIONAL}")
_ELSEWHERE = re.compile(
    r"\b(?:upstream|external|downstream|third-party|user's|users'|consumer's|home (?:dir|folder)\w*"
    r"|(?:sibling|other|another|separate|target|their|your|user|host) (?:repo\w*|projects?|app|workspace)"
    r"|(?:inside|in) the (?:container|image|sandbox|bucket)|branch(?:es)?|endpoints?|urls?)\b"
    r"|\bin the (?!same|main|current|root|git)[\w-]+ repo|github\.com/|~/"
)
_HISTORY_HEADING = re.compile(
    r"change ?log|\bhistory\b|recent (?:changes|updates)|release notes|ruled out|rejected|alternatives|\bremoved\b"
    r"|deprecated|what's new|变更|更新日志|変更履歴|^\W*v?\d+\.\d+\.\d+|^\W*\d{4}-\d\d-\d\d"
)
_SAMPLE_HEADING = re.compile(r"\bexamples?\b|\bsamples?\b|\bnaming\b|示例")
_PLAN_HEADING = re.compile(
    r"\b(?:planned|proposed|future|roadmap|todo|to create|new files|outputs?|deliverables|generated"
    r"|runtime (?:files|state)|(?:target|recommended|suggested) (?:\w+ )?(?:structure|layout))\b"
)

_COMMANDS = ("script", "argument")

Excuse = Literal["", "weak", "doubt", "absent"]


def excuse(mention: Mention) -> Excuse:
    """How far the text allows that it is not there.

    `absent` says so outright. `doubt` puts it in another place or time, and `weak` only hints that it is made up.
    """
    before = _SENTENCE_END.split(_plain(mention.before))[-1]
    before = _OCCASION.sub("", before.rpartition("|")[2], count=1)
    after = _SENTENCE_END.split(_plain(mention.after))[0]
    lead = [_SENTENCE_END.split(_plain(line))[-1] for line in mention.lead.split("\n")]
    headings = [_plain(heading) for heading in mention.headings[len(mention.headings) > 1 :]]
    if _is_past(before, after, lead, headings) or _CONDITION.search(before) or _is_yet_to_come(mention, after):
        return "absent"
    if mention.form in ("link", "import"):
        return ""  # Whatever a sentence is about, its links are there to be followed.
    if any(map(_ELSEWHERE.search, (before, *lead))):
        return "doubt"
    if mention.form not in _COMMANDS and _is_to_be_made(mention, before, lead, headings):
        return "doubt"
    if not mention.subject and (elsewhere := _ELSEWHERE.search(after[:40])):
        return "weak" if elsewhere[0] == "~/" else "doubt"
    if mention.form == "script":
        return "absent" if re.search(r"\b(?:add|create|define) an?\b[^,]*$", before) else ""
    illustrated = any(map(_EXAMPLE.search, (before, *lead))) or any(map(_SAMPLE_HEADING.search, headings[-1:]))
    return "weak" if illustrated or "optional" in before else ""


def _is_past(before: str, after: str, lead: list[str], headings: list[str]) -> bool:
    said_before = any(map(_HISTORY_HEADING.search, headings)) or any(map(_PAST_BEFORE.search, (before, *lead)))
    return said_before or bool(_PAST_AFTER.search(after))


def _is_yet_to_come(mention: Mention, after: str) -> bool:
    if mention.form in _COMMANDS or (mention.form in ("link", "import") and "generated" in after):
        return False
    return bool(_NOT_YET_AFTER.search(after))


def _is_to_be_made(mention: Mention, before: str, lead: list[str], headings: list[str]) -> bool:
    if any(map(_PLAN_HEADING.search, headings[-1:])) or any(map(_MAKES_THERE.search, (before, *lead))):
        return True
    # "Create each handler in `api/`" takes the folder for granted.
    if mention.name.endswith("/") and re.search(r"\b(?:in|under|inside|to)(?: the)?\W*$", before):
        return False
    return bool(_MAKES.search(before[-60:])) or (mention.subject and any(map(_MAKES.search, lead)))


@lru_cache(maxsize=256)
def _plain(text: str) -> str:
    """Words inside another name say nothing about this one."""
    return _SPAN.sub(lambda span: "~/" if "~/" in span[0] else "·", text).lower()
