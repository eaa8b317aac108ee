"""What an agent wrote and no person has confirmed."""

import re
from collections.abc import Iterator
from datetime import timedelta

from teamlore.checkup.rules.prose import line_with, own, quote, title_line
from teamlore.checkup.survey import Survey
from teamlore.records.finding import Finding

_PATIENCE = timedelta(days=30)
_HEDGE = (
    r"(?i)\b(?:probably|presumably|apparently|maybe|perhaps|i (?:think|guess|assume|suspect|believe)|not sure"
    r"|seems? (?:to|like|that)|appears? to|might be|unverified|unconfirmed)\b"
)


def unread_guesses(survey: Survey) -> Iterator[Finding]:
    long_ago = (survey.today - _PATIENCE).isoformat()
    for record in (*own(survey, "note"), *own(survey, "decision")):
        if not record.owner or record.status == "accepted":
            continue
        if record.kind == "note" and (hedge := re.search(_HEDGE, record.body or record.title)):
            yield Finding(
                "unread-guess", "warning", record.file, line_with(survey, record.file, hedge[0]),
                f'An agent guessed this ("{hedge[0]}"), and others are given it unconfirmed.', quote(record.title),
                f"Run `teamlore accept {record.id}` if it is true, or `teamlore forget {record.id}`.",
            )  # fmt: skip
        elif record.kind == "decision" and "" < record.created[:10] <= long_ago:
            yield Finding(
                "unread-guess", "warning", record.file, title_line(survey, record),
                f"An agent proposed this on {record.created[:10]}, and nobody has answered.", quote(record.title),
                f"Run `teamlore accept {record.id}` or `teamlore reject {record.id}`.",
            )  # fmt: skip
    for document in survey.documents:
        for passage in document.prose if document.type == "host-memory" else ():
            if hedge := re.search(_HEDGE, passage.text):
                yield Finding(
                    "unread-guess", "warning", document.file, passage.line,
                    f'An agent guessed this ("{hedge[0]}") in its private memory.', quote(passage.text),
                    "State it plainly if it is true, or delete it.",
                )  # fmt: skip
