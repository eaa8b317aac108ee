"""The status that one line of text states. A wrong `accepted` binds every agent, so doubt never gives it."""

import re
from urllib.parse import unquote

from teamlore.records.adr.fields import DATE
from teamlore.records.adr.words import IN_PART, fold, statuses_in

ENDED = ("rejected", "deprecated", "superseded")
_SIGNS = {
    "rejected": "[❌❎✖✗✘🚫⛔🛑👎🔴]|:(?:x|no_entry|no_entry_sign|-1):",
    "accepted": "[✅✔✓☑👍🟢]|:(?:white_check_mark|heavy_check_mark|\\+1):",
}
_NEGATED = r"\b(?:not|never|no|non|nicht|nie|pas|nao|niet|не|\w+n t|cannot|un|nobody)\b|[未不]$"
_FORESEEN = (
    r"\b(?:will|would|should|must|be|being|get|once|if|when|until|unless|before|needs?|waiting|expect\w*|almost"
    r"|nearly|likely|probably|maybe|soon|tentative\w*|conditional\w*|provisional\w*|wird|sera)\b|待$"
)
_CONDITION = (
    r"(?:only |but )?(?:if|once|when|provided|assuming|subject to|on condition|conditional\w*|contingent|tentative\w*"
    r"|provisional\w*|in principle)\b|(?:but |still )*(?:pending|awaiting|needs|waiting for) (?:\w+ ){0,3}"
    r"(?:approval|review|sign ?off|vote|confirmation|ratification)\b|(?:no|false|not yet|tbd|pending)$"
)
_CLAUSE = r"(?i)[,;:()\[\]|/—–!]|\.(?: |$)| -+ | (?=(?:but|then|and) )"
_FILLER = (
    r"(?:(?:then|now|later|but|and|since|subsequently|finally|eventually|currently|still|it|this|the|adr|decision"
    r"|record|document|proposal(?= (?:is|was|has))|we|is|was|has|have|been|put|a|an|just|only|fully|considered"
    r"|marked|as|status|changed|moved|back|to(?! be)|on(?! hold)|in(?= \d)|update|\d+) )*"
)
# What may follow a status that is said of the record. In "rejected option B" it is said of something else.
_TAIL = (
    r"$|(?:\d|by|on|in|at|as|after|because|due|since|see|following|until|for (?:now|good)|again|later|now|it$"
    r"|this(?: decision)?$|do not|am|durch|par|por)(?![a-z])"
)
_VOID = (
    r"no longer (?:in (?:force|effect|use)|valid|appli\w+|holds?|stands?|current|active|relevant|accepted|followed"
    r"|used|binding|true|reflects?)\b|(?:do not|don t|should not be|must not be) (?:follow|use|appl[yi]|implement)"
    r"e?d?(?:$| (?:it|this|any ?more)\b)|not (?:in (?:force|effect)|valid)\b|(?:kept|retained) for histor"
)
# These open everyday sentences too, as in "Review: next May".
_WEAK = r"(?:review|open|discussion|consideration|proposal|rfc|todo|tbd|tbc|to be|not yet|awaiting|in progress|pending)"


def status_in(line: str) -> str:
    """What a status field says: a status, `unknown` for a menu with nothing picked, or an empty string."""
    steps = [status for step in re.split(r"→|⇒|➜|➡|-+>|=>", line) if (status := _step(step))]
    return steps[-1] if steps else ""


def _step(line: str) -> str:
    if re.match(r"(?i)\W*(?:super[sc]edes|replaces|amends)\b", line):
        return ""
    found = statuses_in(line)
    signed = next((status for status, signs in _SIGNS.items() if re.search(signs, line)), "")
    if not found:
        return "" if fold(re.sub(rf":[\w+-]+:|{DATE}", "", line)) else signed
    if _is_menu(line):
        return "unknown"
    start, end, status = found[0]
    if status in ("superseded", "deprecated") and re.search(IN_PART, re.split(r"(?i) by |;|\. ", line)[0]):
        status = "accepted"
    elif status == "accepted":
        status = "rejected" if signed == "rejected" else _qualified(line, fold(line)[:start], fold(line)[end:].strip())
    return _after_later_clauses(status, line)


def _is_menu(line: str) -> bool:
    parts = re.split(r"(?i)[|/,]| or ", line)
    offered = {said[0][2] for part in parts if (said := statuses_in(part)) and said[0][:2] == (0, len(fold(part)))}
    if len(offered) == 2:
        return bool(re.search(r"(?i)[|/]| or ", line)) and not re.search(DATE, line)
    return len(offered) > 2


def _after_later_clauses(status: str, line: str) -> str:
    for clause in clauses(line)[1:]:
        later = said_of_itself(clause)
        revived = status == "proposed" and re.search(rf"(?i)^\W*(?:then|now)\b|{DATE}", clause)
        if (later in ENDED and status not in ENDED) or (later == "proposed" and status == "accepted"):
            # "Accepted (proposed 2026-01-01)" looks back.
            status = status if re.match(r"proposed|draft \w", fold(clause)) else later
        elif later == "accepted" and revived and not re.search(_FORESEEN, fold(line)):
            status = _qualified(clause, "", fold(clause).partition("accepted ")[2])
    return status


def _qualified(line: str, before: str, after: str) -> str:
    """What is left of an acceptance once the words around it have had their say."""
    if re.search(_FORESEEN, before) or re.search(_NEGATED, before) or re.match(r"\W*\w+ ?\?", line):
        return "proposed"
    if re.search(r"\b(?:formerly|previously)\b", before) or re.match(r"until \d", after):
        return "deprecated"
    waits = re.match(_CONDITION, re.sub(r"^(?:on )?(?:\d+ )*", "", after))
    return "proposed" if waits else "accepted"


def clauses(line: str) -> list[str]:
    # A date's own commas and slashes end no clause.
    return [part for part in re.split(_CLAUSE, re.sub(DATE, "2000-01-01", line)) if fold(part)]


def said_of_itself(clause: str) -> str:
    """The status in a clause that says nothing else, such as "it was reverted in May"."""
    words = re.sub(f"^{_FILLER}", "", fold(clause))
    # "#12 retired" is said of an issue.
    if re.search(IN_PART, re.split(r"(?i) by ", clause)[0]) or re.match(r"\s*#\d", clause):
        return ""
    if re.match(_VOID, words):
        return "deprecated"
    for start, end, status in statuses_in(words)[:1]:
        weak = re.fullmatch(_WEAK, words[:end])
        if not start and not weak and re.match(_TAIL, words[end:].strip()):
            return status
    return ""


def badge_status(source: str, *, labelled: bool) -> str:
    """A badge names its status in its address. Outside a status field, it has to say "status" too."""
    for alt, address in re.findall(r"!\[([^\[\]]*)\]\(([^()]*)", source):
        words = fold(unquote(address)), fold(alt)
        named = [match[1] for text in words if (match := re.search(r"\b(?:status|adr) (?:message )?(.+)", text))]
        for text in (*named, *(() if labelled else words)):
            if status := status_in(text):
                return status
    return ""
