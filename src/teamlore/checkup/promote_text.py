"""How a record reads as one line of an instruction file, or as a skill."""

import re

from teamlore.records import guides, header
from teamlore.records.file import file_name
from teamlore.records.record import Record
from teamlore.text.limits import size
from teamlore.text.plain import one_line, visible
from teamlore.upkeep.lessons.lessons import WHY

_LONGEST_LINE, _LONGEST_REASON = 400, 160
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
    steps = any(re.search(pattern, f"{record.title}\n{_detail(record)}"[:4000]) for pattern in _STEPS)
    return steps and (record.kind == "note" or bool(re.search(r"(?i)\b(?:how to|steps?|procedure)\b", record.title)))


def pointer(record: Record) -> str:
    """Where to read more. An id outlasts a move to the archive, and nobody else can open a private record."""
    return "" if is_private(record) else f"`teamlore show {record.id}`"


def is_private(record: Record) -> bool:
    return record.source in ("private", "personal")


def line(record: Record, folder: str, wording: str = "") -> str:
    """The line, without its bullet, for the instruction file in `folder`."""
    said = [one_line(wording or record.title, _LONGEST_LINE)]
    reason = "" if wording else one_line(_detail(record))
    if reason and (size(reason) <= _LONGEST_REASON or not pointer(record)):
        said.append(("Why: " if record.kind == "decision" else "") + one_line(reason, _LONGEST_LINE))
    text = " ".join(each if each[-1:] in ".!?:…" else f"{each}." for each in said)
    text = _inert(text.replace("`", "'") if text.count("`") % 2 else text)
    whole_folder = all(glob.strip("/") in (folder, f"{folder}/**", "**") for glob in record.paths)
    if not whole_folder:
        text = f"In {', '.join(map(_glob_in_words, record.paths))}: {text}"
    return f"{text} (More: {pointer(record)})" if pointer(record) else text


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


def _glob_in_words(glob: str) -> str:
    path = one_line(glob.lstrip("!")).replace("`", "")
    return f"not `{path}`" if glob.startswith("!") else f"`{path}`"


def _subject(record: Record) -> str:
    return re.split(r":? \(?1[.)] |:$|: (?=[Ff]irst\b)", record.title)[0] or record.title


def _detail(record: Record) -> str:
    if record.kind == "decision":
        return "" if record.why == WHY else record.why
    return record.body.removeprefix(record.title).strip()


def _inert(text: str) -> str:
    """In an instruction file, `@path` loads that file and `<!--` hides what follows it."""
    text = text.replace("<!--", "&lt;!--")
    if not guides.imports(text):
        return text
    # Its own backticks could pair with the new ones, and leave the path outside them.
    return re.sub(r"(?<![^\s(*])@[^\s()]*[^\s().,;:!?]", r"`\g<0>`", text.replace("`", "'"))
