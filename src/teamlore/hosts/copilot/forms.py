"""Copilot's ask-the-user tool sends a form, and gets the answers back as one line of text."""

import re

from teamlore.hosts.events import Asked
from teamlore.hosts.payloads import Payload, items, table, tables, text


def questions(arguments: Payload, result: str) -> tuple[Asked, ...]:
    message = text(arguments, "message", "question")
    answered = re.fullmatch(r"(?s)User (?:responded|selected):\s*(.*)", result)
    answer = answered[1] if answered else ""
    schema = table(table(arguments, "requestedSchema"), "properties")
    fields = {name: table(schema, name) for name in schema}
    if len(fields) < 2:
        # Before forms, it asked one question with `choices`.
        field = next(iter(fields.values()), {"enum": items(arguments, "choices")})
        return (_asked(message, field, answer),) if message else ()

    # As in "db=sqlite, systems=linux, macos".
    _, *pieces = re.split(rf"(?:^|, )({'|'.join(map(re.escape, fields))})=", answer)
    answers = dict(zip(pieces[::2], pieces[1::2], strict=True))
    return tuple(
        _asked(f"{message} {text(field, 'title', 'description') or name}".strip(), field, answers.get(name, ""))
        for name, field in fields.items()
    )


def _asked(question: str, field: Payload, answer: str) -> Asked:
    labels = _labels(field)
    chosen = (labels.get(value, value) for value in answer.split(", "))
    return Asked(question, tuple(labels.values()), ", ".join(chosen))


def _labels(field: Payload) -> dict[str, str]:
    """What the person sees, for each value that they can choose."""
    if field.get("type") == "boolean":
        return {"true": "Yes", "false": "No"}
    choices = table(field, "items") or field
    values = [str(value) for value in items(choices, "enum")]
    titled = tables(choices, "oneOf") + tables(choices, "anyOf")
    named = dict(zip(values, map(str, items(choices, "enumNames") or values), strict=False))
    return named | {text(each, "const"): text(each, "title", "const") for each in titled}
