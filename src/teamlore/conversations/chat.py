"""The questions that an agent's message ends in. They are found by marks and layout, so in any language."""

import re
from collections.abc import Sequence

from teamlore.conversations.chat_commands import word_in
from teamlore.records.record import Record
from teamlore.text.plain import one_line
from teamlore.tuples import NamedTuple

MARKS = ("?", "？", "؟", "\u037e")
_LONGEST_QUESTION = 400
_LONGEST_REMARK = 220  # After more than this, the question was the agent's own way into an explanation.
_LOOKED_BACK = 40  # Lines above a question in which its options may stand.
_MOST_OPTIONS = 6
_LONGEST_ANSWER, _ANSWER_LINES = 700, 10
_CLOSERS = "\"')*_」"
_LABEL = r"(?:\(?(\d|[A-Za-z])[.)] |\w+ (\d|[A-Z])(?:[.:)]| [—–-]) )"  # As in "2. " and "Option B: ".
_BULLET = r"[-*+•] +"
_SENTENCE_END = r"(?<!\b\w\.\w\.)(?<!\bvs\.)(?<=[.?!؟\u037e])[\"')]*\s+|(?<=[。？！])"


class Question(NamedTuple):
    text: str
    options: Sequence[str] = ()  # The choices that were listed with it, with their numbers or letters.
    lead: str = ""  # The sentence before it, or before its options.

    def __str__(self) -> str:
        return f"{self.text} ({' / '.join(self.options)})" if self.options else self.text


def closing_questions(message: str) -> list[Question]:
    text = re.sub(r"(?s)```.*?(?:```|\Z)", "\n[code]\n", message)[-6000:].replace("**", "")
    lines = [line.strip().lstrip("# ") for line in text.split("\n") if line.strip("# \t\r")]
    asking = [at for at, line in enumerate(lines) if line[:1] != ">" and any(map(_asks, _sentences(line)))]
    if not asking:
        return []
    first = last = asking[-1]
    while first - 1 in asking:
        first -= 1
    below = [line for line in lines[last + 1 :] if _is_item(line)]
    lead, above = _options_above(lines[max(0, first - _LOOKED_BACK) : first])
    found, remark = list[Question](), ""
    for line in lines[first : last + 1]:
        for sentence in _sentences(line):
            if _asks(sentence):
                found.append(Question(one_line(sentence, _LONGEST_QUESTION), lead=one_line(lead, 160)))
                remark = ""
            else:
                lead, remark = sentence, remark + sentence
    remark += "".join(line for line in lines[last + 1 :] if line not in below)
    if len(remark) > _LONGEST_REMARK or len(below) > _MOST_OPTIONS or "[code]" in remark:
        return []
    options = below or (above if len(found) == 1 else [])
    return [*found[:-1], found[-1]._replace(options=tuple(map(_name, options)))]


def ignores(reply: str) -> bool:
    """A command or a paste is no answer to the question before it."""
    reply = reply.strip()
    if len(reply) > _LONGEST_ANSWER or reply.count("\n") >= _ANSWER_LINES or "```" in reply:
        return True
    return reply.startswith(("/", "!")) or bool(word_in(reply))


def their_words(record: Record) -> str:
    """The quote that a rule was heard in. A record has one only if it was verified."""
    asked = f' in answer to "{one_line(record.question)}"' if record.question else ""
    return f'Said: "{one_line(record.said)}"{asked}' if record.said else ""


def _asks(sentence: str) -> bool:
    return sentence.rstrip(_CLOSERS).endswith(MARKS)


def _sentences(line: str) -> list[str]:
    """A number that opens the line stays with the first, since a reply may go by it."""
    label, rest = _labelled(line)
    first, *others = re.split(_SENTENCE_END, rest)
    return [label + first, *filter(None, others)]


def _labelled(line: str) -> tuple[str, str]:
    line = re.sub(f"^{_BULLET}", "", line)
    label = re.match(_LABEL, line)
    return (label[0], line[label.end() :]) if label else ("", line)


def _is_item(line: str) -> bool:
    return bool(re.match(f"{_BULLET}|{_LABEL}", line))


def _name(item: str) -> str:
    """An option without the explanation that follows it."""
    label, rest = _labelled(item)
    return label + one_line(re.split(r": | [—–-] |\. ", rest)[0], 60).rstrip(".")


def _options_above(lines: list[str]) -> tuple[str, list[str]]:
    """The sentence that leads up to the question or to its options, and those options."""
    places: list[int] = []
    for at, line in enumerate(lines):
        if label := re.match(_LABEL, _labelled(line)[0]):
            places = [at] if (label[1] or label[2]) in "1Aa" else [*places, at]
    # Bullets above a question are far more often a report of the work than choices.
    if not 2 <= len(places) <= _MOST_OPTIONS:
        places = []
    before = lines[: places[0]] if places else lines
    return _sentences(before[-1])[-1] if before else "", [lines[at] for at in places]
