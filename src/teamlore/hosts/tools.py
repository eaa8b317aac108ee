"""What a tool call reads, edits, runs or asks. Hosts name their tools differently, and their arguments much alike."""

from collections.abc import Mapping

from teamlore.hints import Any, Literal
from teamlore.hosts.events import Asked, Edit, Event
from teamlore.hosts.payloads import Payload, items, table, tables, text

Use = Literal["read", "edit", "shell", "powershell", "ask", "send"]
Tools = Mapping[str, Use]

_PATH = ("file_path", "filePath", "path", "notebook_path", "target_notebook", "target_file", "absolute_path")
_WHOLE = ("content", "contents", "file_text")
_NEW = ("new_string", "newString", "new_str", "new_source", "insert_text")
_OLD = ("old_string", "oldString", "old_str")
_EVERYWHERE = ("replace_all", "replaceAll", "allow_multiple", "expected_replacements")
_PATCH = ("command", "patchText", "patch", "input")


def matcher(tools: Tools, *uses: Use) -> str:
    """What a host's settings need to fire a hook for the tools with these uses, or for all that we know."""
    return "|".join(name for name, use in tools.items() if use in uses or not uses)


def with_call(event: Event, use: Use | None, call: Payload, *keys: str, answers: Any = None) -> Event:
    """`event` with what the tool does. Its arguments are in `call`, under one of `keys`."""
    # A patch may come bare, in place of the arguments.
    arguments = table(call, *keys) or {"patch": text(call, *keys)}
    if use == "read":
        paths = (text(arguments, *_PATH), *items(arguments, "include"))
        return event._replace(reads=tuple(path for path in paths if isinstance(path, str) and path))
    if use == "edit":
        return event._replace(edits=_edits(arguments))
    if use == "ask":
        return event._replace(questions=_questions(arguments, answers))
    if use == "send":
        return event._replace(sends=text(arguments, "prompt"))
    if use in ("shell", "powershell"):
        from teamlore.hosts import shell

        words = [word for word in items(arguments, "command") if isinstance(word, str)]
        command = text(arguments, "command", "cmd") or shell.from_words(words)
        if use == "powershell":
            command = shell.from_powershell(command)
        return shell.with_command(event, command, text(arguments, "workdir", "dir_path", "working_directory", "cwd"))
    return event


def _edits(arguments: Payload) -> tuple[Edit, ...]:
    path = text(arguments, *_PATH)
    if not path:
        from teamlore.hosts.patches import read_patch

        return read_patch(text(arguments, *_PATCH))
    changes = tables(arguments, "edits")
    if not changes and not any(key in arguments for key in (*_NEW, *_OLD)):
        return (Edit(path, text(arguments, *_WHOLE)),)
    return tuple(_replacement(path, change) for change in changes or [arguments])


def _replacement(path: str, change: Payload) -> Edit:
    replaced = "" if text(change, "edit_mode") == "insert" else text(change, "cell_id")
    return Edit(
        path,
        text(change, *_NEW),
        text(change, *_OLD),
        everywhere=any(change.get(key) for key in _EVERYWHERE),
        cell=(replaced, text(change, "cell_type")),
    )


def _questions(arguments: Payload, answers: Any) -> tuple[Asked, ...]:
    """Hosts file an answer under its question's text, its id or its position."""
    if isinstance(answers, list):
        answers = {str(position): answer for position, answer in enumerate(answers)}
    given = answers if isinstance(answers, dict) else {}
    found = []
    for position, asked in enumerate(items(arguments, "questions") or [arguments]):
        if isinstance(asked, dict) and (question := text(asked, "question")):
            keys = (question, text(asked, "id"), str(position))
            answer = _answer(next((given[key] for key in keys if key in given), ""))
            options = (text(each, "label") if isinstance(each, dict) else str(each) for each in items(asked, "options"))
            found.append(Asked(question, tuple(filter(None, options)), answer))
    return tuple(found)


def _answer(value: Any) -> str:
    choices = value.get("answers") if isinstance(value, dict) else value
    return ", ".join(each for each in (choices if isinstance(choices, list) else [choices]) if isinstance(each, str))
