"""Private drafts of decisions, made from a question in the chat and the person's reply."""

from collections.abc import Sequence

from teamlore.conversations import chat
from teamlore.memory import inputs
from teamlore.memory.questions import standalone
from teamlore.records import body as markdown
from teamlore.records.fields import RuledOut
from teamlore.records.record import Record
from teamlore.store import known_secrets, writes
from teamlore.store.store import Store
from teamlore.text import secret_answers
from teamlore.text.ids import derived_id
from teamlore.text.plain import one_line
from teamlore.text.scrub import scrub

_LONGEST_CHOICE = 240


def draft(store: Store, questions: Sequence[chat.Question], reply: str) -> list[Record]:
    """None when the reply decides nothing. A draft binds nobody, and stays out of git until it is accepted."""
    asked = " ".join(each.text for each in questions)
    if secret_answers.asks_for_secret(asked):
        known_secrets.note_told(store.place, secret_answers.marks(asked, reply))
        return []
    if secret_answers.password_marks(reply):
        return []
    clean = [
        chat.Question(one_line(scrub(each.text)), [scrub(option) for option in each.options]) for each in questions
    ]
    made = (_saved(store, answer) for answer in chat.answers(clean, scrub(reply))) if store.captures else ()
    return [record for record in made if record.status == "proposed"]


def _saved(store: Store, answer: chat.Answer) -> Record:
    question, choice, why, passed_over = answer
    title = standalone(question.text, one_line(choice, _LONGEST_CHOICE), always=True)
    record = inputs.new_record(store, "decision", title, "proposed")._replace(
        id=derived_id(store.actor.session, question.text, choice, why),
        body=markdown.with_parts(
            "",
            title=title,
            why=why if len(choice) <= _LONGEST_CHOICE else f"{choice}. {why}",
            question=question.text if passed_over else str(question),
            ruled_out=map(RuledOut, passed_over),
        ),
        source="private",
    )
    with store.place.lock(seconds=3):
        again = store.read(lambda index: index.with_ids([record.id]))
        return again[0] if again else writes.create(store, record)
