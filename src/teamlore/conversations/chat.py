"""The questions that an agent's message ends in, and what a person's reply to them decides."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from teamlore.text.plain import one_line
from teamlore.text.terms import indexed

_LONGEST_QUESTION = 400
_LONGEST_REPLY = 700
_LOOKED_BACK = 40  # Lines above a question in which its options may stand.
_NUMBERED = r"(?:#+ )?(?:\(?(?:\d+|[A-Za-z])[.)]|(?:Option|Approach) \w\b[.:) —–-]*)\s*"
_ITEM = rf"(?:[-*+•] +)?{_NUMBERED}(?<=[\s:])|[-*+•] +"
_SENTENCE_END = r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<=[.?!])[\"')]*\s+|(?<=[。？！])"
_VAGUE = (
    r"(?:which|what)(?: one| option| approach| way)?(?: of \w+)? (?:do|would|should|shall|sounds|works|is)"
    r"(?: (?:you|i|we|like|me|to|go|with|use|prefer|want|pick|choose|take|best|better|for|rather))+\W*$"
)
# The answer to a question about carrying on, or about one action, holds for that moment alone.
_ROUTINE = (
    r"\b(?:anything|something|what) else\b|\bany(?:thing)? (?:other|further|more|questions|feedback|thoughts)\b"
    r"|\b(?:go (?:on|ahead)|carry on|keep going|move on|proceed|continue|get started|make sense)\W*$"
    r"|\b(?:i|we|me to|ready to|ok(?:ay)? to) (?:go on|go ahead|carry on|keep going|move on|proceed|continue)"
    r"\b(?!.* or )"
    r"|\b(?:looks?|sounds?|seems?) (?:good|right|ok|okay|correct|reasonable)\b"
    r"|\bis (?:that|this) (?:ok|right|correct|what)|\bhow (?:can|may) i help\b"
    r"|\bwhat(?:'s| is| would you like| should (?:i|we)| do you want)\b.*\b(?:next|work on)\W*$"
    r"|\bwhat do you think\W*$|\bdoes (?:that|this) (?:help|work|answer)\b|^(?:ready|ok|okay|agreed|thoughts|right)\W*$"
    r"|\b(?:i|me to)(?: also| now)? (?:start|begin|fix|implement|do|make|open|look|try|explain|show|investigate"
    r"|finish|save|record|add|write|update)\b"
    r"(?:.{0,25}\b(?:it|this|that|these|those|them|now|too|tests?|pr|changes))?\W*$"
    r"|\b(?:i|me to|ok(?:ay)? to)(?: also| now| just)? (?:commit|(?:force.)?push|merge|apply|run|re-?run|drop|delete"
    r"|remove|reset|restart|deploy|recreate|overwrite|install|revert|kill|wipe|rebase|publish|clean up)\b"
    r"(?!.*\b(?:or|when(?:ever)?|always|every|each|after|by default)\b)"
    r"|^(?:(?:would|do) you (?:like|want)|want) me to (?!use\b|store\b|keep\b)(?!.* or )"
    r"|^(?:can|could|would) you (?:please )?(?:share|paste|send|run|try|check|show|provide|attach)\b"
    r"|\b(?:do|did|are) you (?:see|seeing|get|getting|run|try)\b|\b(?:accept|reject)\b.{0,30}\bchanges?\W*$"
)
_NO_ANSWER = (
    r"[/!#<]|(?:(?:hm+|uh+|um+|well|oh|ok|okay|actually|honestly|sorry)\W+)*"
    r"(?:(?:i |i'm )?(?:do ?n'?o?t (?:know|care|mind)|dunno|not sure|no idea|no preference|never ?mind|skip (?:it|that)"
    r"|wait\b|hold on|later\b|whatever|you (?:decide|choose|pick)|up to you|your call|let me (?:check|think|ask)"
    r"|forget|ignore (?:it|that)|unrelated|now\b|next\b|(?:continue|go on|thanks?|stop|skip|accept|reject|undo)\W*$)"
    r"|(?:what|why|how|which|can you|could you)\b(?:'s| (?:is|are|do|does|would|should|about|did|explain)\b))"
)
_ORDER = r"(?:please )?(?:run|fix|update|write|show|commit|open|check|look|explain|refactor|rename|push|deploy)\b"
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


class Question(NamedTuple):
    text: str
    options: Sequence[str] = ()  # The choices that were listed with it.

    def __str__(self) -> str:
        return f"{self.text} ({' / '.join(self.options)})" if self.options else self.text


class Answer(NamedTuple):
    question: Question
    choice: str
    why: str = ""
    passed_over: Sequence[str] = ()


def closing_questions(message: str) -> list[Question]:
    """The questions that a message ends in, each with enough around it to stand alone."""
    text = re.sub(r"(?s)```.*?(?:```|\Z)", "\n[code]\n", message)[-6000:]
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    asking = [at for at, line in enumerate(lines) if re.search(r"[?？][\"')*_]*(?:\s|$)", line) and line[0] != ">"]
    if not asking:
        return []
    first = last = asking[-1]
    while first - 1 in asking:
        first -= 1
    below = [line for line in lines[last + 1 :] if _is_item(line)]
    remark = re.split(r"[?？]", lines[last])[-1] + "".join(line for line in lines[last + 1 :] if not _is_item(line))
    if len(remark) > 220 or len(below) > len(_ORDINALS) or "[code]" in remark:
        return []
    lead, above = _options_above(lines[max(0, first - _LOOKED_BACK) : first])
    found: list[str] = []
    for line in lines[first : last + 1]:
        for sentence in re.split(_SENTENCE_END, _bare(line)):
            if not sentence.rstrip("\"')*_").endswith(("?", "？")):
                lead = sentence or lead
            elif found and re.match(r"or\b", sentence, re.I):
                found[-1] += f" {sentence}"
            else:
                found.append(f"{lead} {sentence}" if re.match(_VAGUE, sentence, re.I) else sentence)
    questions = [Question(one_line(each, _LONGEST_QUESTION)) for each in found]
    chooses = len(found) == 1 and re.search(r"(?i)\b(?:which|prefer|pick|choose)\b", lines[last])
    options = below or (above if chooses else [])
    return [*questions[:-1], *(each._replace(options=tuple(map(_name, options))) for each in questions[-1:])]


def is_routine(question: Question) -> bool:
    last = re.split(_SENTENCE_END, question.text.replace("’", "'").strip())[-1] or question.text
    return not question.options and bool(re.search(_ROUTINE, last, re.I))


def answers(questions: Sequence[Question], reply: str) -> list[Answer]:
    """What a reply decides. Several questions are answered by number, or else together."""
    numbered = re.split(r"(?:^|\s)\(?\d[.):]\s+", reply.strip())
    if len(questions) > 1 and not numbered[0] and len(numbered) == len(questions) + 1:
        pairs = list(zip(questions, numbered[1:], strict=True))
    else:
        real = [each for each in questions if not is_routine(each)]
        pairs = [(real[-1]._replace(text=" ".join(each.text for each in real)), reply)] if real else []
    return [answer for question, said in pairs if not is_routine(question) and (answer := _answer(question, said))]


def _answer(question: Question, reply: str) -> Answer | None:
    text = one_line(reply.replace("’", "'")).replace(" (Recommended)", "")
    if not text or len(text) > _LONGEST_REPLY or text[-1] in "?？" or "```" in text or re.match(_NO_ANSWER, text, re.I):
        return None
    if re.match(_ORDER, text, re.I) and _long_terms(text).isdisjoint(_long_terms(str(question))):
        return None
    # "Yes." alone is no choice, so a break counts only after a few characters.
    parts = re.fullmatch(r"(.{4,}?|[\dA-F])(?:,? (?:because|since) | [-–—] |[.;] )(.+)", text, re.I)
    choice, why = (parts[1], parts[2]) if parts else (text, "")
    chosen = _chosen(question.options, choice)
    others = [option for option in question.options if chosen and option != chosen]
    named = not chosen or not _long_terms(choice).isdisjoint(_long_terms(chosen))
    return Answer(question, choice.rstrip(",") if named else chosen, why, others)


def _chosen(options: Sequence[str], choice: str) -> str:
    """The one option that a reply picks: by its number, its letter, its place or its name."""
    label = re.fullmatch(
        r"(?:(?:let'?s |please )?(?:go with|use|do|take) )?(?:the |option |approach |number |#)?"
        r"\(?(\w+)\)?(?: one| option)?(?:,? please)?\W*",
        choice.lower(),
    )
    for at, option in enumerate(options):
        if label and label[1] in (str(at + 1), "abcdef"[at], _ORDINALS[at], "last" * (at == len(options) - 1)):
            return option
    shared = set.intersection(*map(_long_terms, options)) if options else set()
    named = [option for option in options if not (_long_terms(option) - shared).isdisjoint(_long_terms(choice))]
    return named[0] if len(named) == 1 and not re.search(r"(?i)\b(?:not?|neither|but|don't)\b", choice) else ""


def _long_terms(text: str) -> set[str]:
    return {term for term in indexed(text).split() if len(term) > 1} - {
        "the",
        "and",
        "or",
        "to",
        "in",
        "it",
        "of",
        "use",
    }


def _is_item(line: str) -> bool:
    return bool(re.match(_ITEM, line.replace("**", "")))


def _bare(line: str) -> str:
    return re.sub(rf"^(?:{_ITEM})", "", line.replace("**", ""))


def _name(item: str) -> str:
    """An option without its label, or the explanation that follows it."""
    bold = re.match(rf"(?:{_ITEM})\*\*(?!Option|Approach)(.+?):?\*\*", item)
    return one_line(bold[1] if bold else re.split(r": | [—–-] |\. ", _bare(item))[0], 80).rstrip(".")


def _options_above(lines: list[str]) -> tuple[str, list[str]]:
    """The sentence that leads into the last list, and that list's items."""
    places = [at for at, line in enumerate(lines) if re.match(rf"(?:{_NUMBERED})(?<=[\s:])", line.replace("**", ""))]
    starts = [at for at in places if re.match(r"\W*(?:Option |Approach )?[1Aa]\b", lines[at])]
    places = [at for at in places if starts and at >= starts[-1]]
    if not places:
        start = len(lines)
        while start and _is_item(lines[start - 1]):
            start -= 1
        places = list(range(start, len(lines)))
    if not 2 <= len(places) <= len(_ORDINALS):
        return re.split(_SENTENCE_END, _bare(lines[-1]))[-1] if lines else "", []
    lead = re.split(_SENTENCE_END, _bare(lines[places[0] - 1]))[-1] if places[0] else ""
    return one_line(lead.lstrip("# "), 160), [lines[at] for at in places]
