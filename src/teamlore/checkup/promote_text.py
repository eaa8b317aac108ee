"""How a record reads as one line of an instruction file, or as a skill."""

import re

from teamlore.memory.promoted import detail, pointer
from teamlore.records import header
from teamlore.records.file import file_name
from teamlore.records.record import Record
from teamlore.text.plain import one_line, visible

_LONGEST_NAME = 50  # Hosts allow a skill's name 64 characters, and an id may have to be added.
_STEPS = (
    r"(?ms)^ {0,3}1[.)] .*^ {0,3}\d[.)] ",
    r"(?s)(?:^|\s)\(?1[.)] .*\s\(?2[.)] .*\s\(?3[.)] ",
    r"(?is)\bstep 1\b.*\bstep 2\b",
    r"(?is)\bfirst\b.*\bthen\b.*\b(?:then|finally)\b",
    r"(?im)\A(?:to |how to |steps\b).*\n+(?:[-*+] .*\n+){2,}[-*+] ",
)


def is_procedure(record: Record) -> bool:
    # A decision's numbered list is as likely to hold its reasons.
    steps = any(re.search(pattern, f"{record.title}\n{detail(record)}"[:4000]) for pattern in _STEPS)
    return steps and (record.kind == "note" or bool(re.search(r"(?i)\b(?:how to|steps?|procedure)\b", record.title)))


def skill_name(record: Record, wording: str = "") -> str:
    titled = record._replace(title=wording or _subject(record), id="")
    return file_name(titled).removesuffix("-.md")[:_LONGEST_NAME]


def skill(record: Record, name: str, wording: str = "") -> str:
    """A host shows an agent only the name and the description until the skill is wanted."""
    title = one_line(wording or _subject(record), 200)
    where = f" For {', '.join(record.paths)}." if record.paths else ""
    cues = f" Use it for: {', '.join(record.cues)}." if record.cues else ""
    description = re.sub("[<>]", "", one_line(f"{title.rstrip('.')}.{where}{cues}", 1000))
    body = record.body.removeprefix(record.title) if title == record.title.rstrip(":") else record.body
    body = body if record.title in f"{title}:{body}" else f"{record.title}\n\n{body}"
    source = f"From team memory: {pointer(record)}" if pointer(record) else ""
    parts = (f"# {title}", visible(body).strip(), source)
    return header.write({"name": name, "description": description}) + "\n" + "\n\n".join(filter(None, parts)) + "\n"


def _subject(record: Record) -> str:
    return re.split(r":? \(?1[.)] |:$|: (?=[Ff]irst\b)", record.title)[0] or record.title
