"""A question in the chat and the person's reply, kept in their own words. Nobody here judges what the reply means."""

from collections.abc import Sequence

from teamlore.conversations.chat import MARKS, Question, ignores
from teamlore.memory import inputs
from teamlore.recall import select
from teamlore.recall.query import parse
from teamlore.records import body as markdown
from teamlore.records import file as record_format
from teamlore.records.record import Record
from teamlore.store import known_secrets, writes
from teamlore.store.store import Store
from teamlore.text import secret_answers
from teamlore.text.ids import derived_id
from teamlore.text.plain import one_line
from teamlore.text.scrub import scrub

_LONGEST_QUESTION, _LONGEST_OPTIONS, _LONGEST_CHOICE = 200, 240, 160
_FEW_WORDS = 3
_SHORT = 20  # Characters. Some scripts put no spaces between words.
_LISTED_BARE = 2


def draft(store: Store, questions: Sequence[Question], reply: str) -> list[Record]:
    """A hint for this person's agents, which binds nobody and stays out of git until it is accepted."""
    asked = " ".join(each.text for each in questions)
    if secret_answers.asks_for_secret(asked):
        known_secrets.note_told(store.place, secret_answers.marks(asked, reply))
        return []
    if not store.captures or secret_answers.password_marks(scrub(reply)):
        return []
    if ignores(reply) or reply.rstrip().endswith(MARKS):
        return []
    question, answer = _as_asked(questions), one_line(scrub(reply))
    bare = not questions[-1].options and _is_bare(answer, asked)
    is_a_nod = bare and len(answer.split()) < _FEW_WORDS and not parse(asked).has_subject  # "Shall I go on?" "Yes."
    if not answer or is_a_nod or (bare and not parse(question).has_subject):
        return []
    title = f"{question} {one_line(answer, _LONGEST_CHOICE)}"
    record = inputs.new_record(store, "decision", title, "proposed")._replace(
        id=derived_id(store.actor.session, question, answer),
        body=markdown.with_parts("", title=title, why="" if title.endswith(answer) else answer, question=question),
        source="private",
        extra={"bare": "listed"} if bare else {},
    )
    with store.place.lock(seconds=3):
        if again := store.read(lambda index: index.with_ids([record.id])):
            return [each for each in again if each.status == "proposed"]
        if bare:
            _make_room(store)
        return [writes.create(store, record)]


def _as_asked(questions: Sequence[Question]) -> str:
    """The questions, with what it takes to understand "that" in one of them and "option 2" in the reply."""
    text, options = " ".join(each.text for each in questions), questions[-1].options
    if not parse(text).has_subject:
        text = f"{questions[0].lead} {text}"
    listed = f" ({one_line(scrub(' / '.join(options)), _LONGEST_OPTIONS)})" if options else ""
    return one_line(scrub(text), _LONGEST_QUESTION) + listed


def _is_bare(answer: str, question: str) -> bool:
    """Whether it names nothing, as a go-ahead does. Only a reader can tell whether that was meant to last."""
    terms = parse(answer).weights.keys()
    short = len(answer.split()) <= _FEW_WORDS and len(answer) <= _SHORT
    names = any(map(str.isdigit, answer)) or not terms.isdisjoint(parse(question).weights)
    return not terms or (short and not names)


def _make_room(store: Store) -> None:
    """Most bare answers are leave for one action, so only the latest wait in the inbox. The others stay hints."""
    drafts = store.read(lambda index: index.select(select.HINTS))
    for old in [each for each in drafts if each.extra.get("bare") == "listed"][_LISTED_BARE - 1 :]:
        writes.update(store, old, lambda text, _: record_format.change(text, {"bare": "unlisted"}))
