"""Ask a person, unless the answer is known already; and answer."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from teamlore.errors import BadUsage, LoreError
from teamlore.memory import add, find, inputs, signing
from teamlore.memory.unchanged import require_as_shown
from teamlore.recall import likeness, select
from teamlore.recall.query import parse
from teamlore.recall.topic import Topic
from teamlore.records import file as record_format
from teamlore.records.record import DRAFT_DAYS, UNMERGED, Record
from teamlore.store import branch_life, session_state, worktrees, writes
from teamlore.store.index import Index, Where
from teamlore.store.store import Store
from teamlore.system import clock
from teamlore.text import secret_answers
from teamlore.text.plain import one_line

MOST = 3
_CLOSE = 0.5
_CLOSE_UNCUED = 0.42  # A record without cues has fewer words to be met by.
_BESIDE_BEST = 0.5
_LEAST_SAID = 0.72  # In the weight of a question's words: a rare one counts for 1.
_SHORT_ANSWER_WORDS = 4
_RULES = Where(("decision",), ("accepted",), heard=True, replaced=True)


class Asked(NamedTuple):
    settled_by: list[Record]
    question: Record | None
    related: list[Record]  # Rules on the same subject that do not clearly settle it.

    def to_json(self) -> dict[str, Any]:
        return {
            "settled_by": [record.to_json() for record in self.settled_by],
            "question": self.question.to_json(body=True) if self.question else None,
            "related": [record.to_json() for record in self.related],
        }


@inputs.public
def ask(
    store: Store,
    question: str,
    *,
    paths: Sequence[str] = (),
    task: str = "",
    cues: Sequence[str] = (),
    anyway: bool = False,
) -> Asked:
    """`cues` find the rules that say it in other words, let a rewording be merged, and pass to the answering rule."""
    text, task = inputs.line(question, "The question"), inputs.task(store, task or store.task)
    scope = inputs.scope(store, paths)
    # An agent whose session is not known is reached by telling every agent.
    asker = (
        (session_state.known(store.place, store.actor.session) or select.ANYONE) if store.actor.agent else select.ANYONE
    )

    def look(index: Index) -> tuple[list[Record], list[Record], Record | None]:
        where = Where(kinds=("question",), statuses=("open",), scoped_rows=index.scoped_to(scope) if scope else None)
        same = (r for score, r in likeness.alike(index, text, where) if score >= likeness.SAME)
        exact = index.select(where._replace(title=one_line(text, 200)))
        return *settling(store, index, text, scope, task, cues=cues), next(iter([*exact, *same]), None)

    with store.place.lock():
        settled, related, same = store.read(look)
        if settled and not anyway:
            store.count_use("settled", settled)
            binds = any(each.status != UNMERGED for each in settled)
            return Asked(settled, None, [] if binds else related)
        filed = (
            _join(store, same, text, asker, task)
            if same
            else _file(store, text, scope, task, asker, inputs.lines(cues))
        )
    return Asked(settled, filed, related)


def settling(
    store: Store,
    index: Index,
    question: str,
    paths: Sequence[str] = (),
    task: str = "",
    *,
    cues: Sequence[str] | None = None,
) -> tuple[list[Record], list[Record]]:
    """The rules and answers in scope that settle a question, and the rules that only come near it.

    Only `ask` gives `cues`. Its caller is not interrupted, so a fainter likeness is worth a line.
    """
    task = index.job(task)
    found = _alike(store, index, question, paths, task, unmerged=cues is not None)
    least = max([likeness.SAME, *(score - 0.05 for score, _ in found)])
    settled = select.distinct([record for score, record in found if score >= least])
    settled = select.with_changes_of_mind(index, settled[:MOST])
    near = _nearest(store, index, question, paths, task)
    if cues:
        near = _nearest(store, index, " , ".join((question, *cues)), paths, task) + near
    if cues is not None:
        near += [record for score, record in found if score >= likeness.NEAR and record.kind == "decision"]
    given = [record.id for record in settled]
    return settled, select.distinct(select.with_changes_of_mind(index, select.distinct(near, given)[:MOST]), given)


def _alike(
    store: Store, index: Index, question: str, paths: Sequence[str], task: str, *, unmerged: bool
) -> list[tuple[float, Record]]:
    """What may be the answer to this very question, the most like it first."""
    in_scope = index.scoped_to(paths) if paths else None
    decisions = Where(("decision",), tasks=("", task), scoped_rows=in_scope)
    found = likeness.alike(index, question, decisions._replace(statuses=("accepted",), heard=True))
    # A question that an older rule answered is answered now by its successor.
    for score, old in likeness.alike(index, question, decisions._replace(statuses=("superseded",))):
        found += [(score, new) for new in index.heads_of(old) if select.reaches(new, paths, task)]
    answered = likeness.alike(index, question, Where(("question",), ("answered",), scoped_rows=in_scope))
    found += [(score, record) for score, record in answered if _is_same_job(store, record, task)]
    # What a teammate has decided but not merged speaks only where no rule here does.
    if unmerged and all(score < likeness.SAME for score, _ in found):
        for score, new in likeness.alike(index, question, decisions._replace(statuses=(UNMERGED,), source="branch")):
            # The rule that it would replace still holds, and comes first.
            standing = (old for old in index.with_ids(new.supersedes) if old.is_rule)
            found += [(score, each) for each in (*standing, new) if select.reaches(each, paths, task)]
    return sorted(found, key=lambda pair: -pair[0])


def _nearest(store: Store, index: Index, question: str, paths: Sequence[str], task: str) -> list[Record]:
    """What a person has said on its subject, if any of that is close. A model judges whether it is an answer."""
    if parse(question).mass < _LEAST_SAID:
        return []
    topic = Topic(store, index, question, paths, task)
    judged = [*topic.judged(_RULES), *topic.judged(select.HINTS)]
    relevance = {each.scored.row: each.relevance for each in judged}
    records = index.at_rows(relevance)
    ranked = ((relevance[row], records[row]) for row in sorted(relevance, key=lambda row: -relevance[row]))
    said = [(score, each) for score, each in ranked if each.is_followed or each.is_hint]
    said = [(score, each) for score, each in said if select.reaches(each, paths, task)]
    if not any(score >= (_CLOSE if each.cues else _CLOSE_UNCUED) for score, each in said):
        return []
    return [each for score, each in said if score >= _BESIDE_BEST * said[0][0]][:MOST]


@inputs.public
def answer(
    store: Store, /, name: str, text: str, *, rule: bool = False, as_shown: Record | None = None, **decision: Any
) -> Record:
    """Answer for the job that asked. With `rule`, also record a decision, which is then what is returned."""
    inputs.require_person(store, "answer", f"{name} TEXT")
    said = inputs.prose(text)
    inputs.line(said, "The answer")
    with store.place.lock():
        require_as_shown(store, as_shown)
        question = find.show(store, name)
    if question.kind != "question":
        raise LoreError(f"{question.id} is a {question.kind}, not a question. `teamlore inbox` lists the questions.")
    _require_no_secret(question, f"{said} {decision.get('why') or ''}")
    if not rule and (extra := set(decision) - {"why"}):
        raise BadUsage(f"`{min(extra)}` is part of a decision. Add --rule to make this answer one.")
    made = None
    if rule:
        first, _, rest = said.partition("\n")
        why = "\n\n".join(filter(None, (rest.strip(), decision.get("why"))))
        earlier = store.read(lambda index: index.in_force([str(question.extra.get("decision"))]))
        options = {"paths": question.paths, "cues": question.cues, "supersedes": list(earlier), **decision, "why": why}
        made = add.decide(store, _titled(question.title, first), question=question.title, **options)
    elif decision.get("why"):
        said += f"\n\n{inputs.prose(decision['why'])}"

    with store.place.lock():
        # The new rule, made from the question as it was seen, may have answered it already.
        if as_shown and not (made and find.show(store, question.id).extra.get("decision") == made.id):
            require_as_shown(store, as_shown)
        answered = signing.sign_answer(store, question, said, made)
    return made or answered


def _titled(question: str, answer: str) -> str:
    """An answer that names nothing of its question, as "Yes, go ahead with that", makes no sense without it."""
    shares_a_word = not parse(answer).weights.keys().isdisjoint(parse(question).weights)
    stands_alone = shares_a_word and len(answer.split()) >= _SHORT_ANSWER_WORDS
    return answer if stands_alone else f"{one_line(question, 160)} {answer}"


def _require_no_secret(question: Record, said: str) -> None:
    if secret_answers.asks_for_secret(question.title) and not secret_answers.tells_nothing(said):
        raise LoreError(
            f"{question.id} asks for a credential, and answers are committed, so yours was not saved. Put the value "
            "in the environment or in an ignored file such as .env, and answer with only the variable's name: "
            f"teamlore answer {question.id} '$DB_PASSWORD'. If it asks for no secret, use `teamlore decide`, "
            f"then `teamlore reject {question.id}`."
        )


def _file(store: Store, text: str, scope: tuple[str, ...], task: str, asker: str, cues: tuple[str, ...]) -> Record:
    extra = {**branch_life.checked_out(store.place.root).header(), "waiting": [asker]}
    record = inputs.new_record(store, "question", text, "open")
    return writes.create(store, record._replace(paths=scope, task=task, cues=cues, extra=extra))


def _join(store: Store, question: Record, wording: str, asker: str, task: str) -> Record:
    def change(text: str, current: Record) -> str:
        tasks = current.jobs
        joined = {"also_for": (*tasks[1:], task)} if task not in tasks and task else {}
        # The person sees every wording, in case one of them is not the same question after all.
        known = wording.lower() in f"{current.title} {current.body}".lower()
        reworded = None if known else current._replace(body=f"{current.body}\n\nAlso asked: {wording}".strip())
        waiting = tuple(dict.fromkeys((*current.waiting, asker)))
        return record_format.change(text, {"waiting": waiting, **joined}, reworded)

    return writes.update(store, question, change)


def _is_same_job(store: Store, answered: Record, task: str) -> bool:
    """Without a task, the job is the last two weeks' work on the branches that this clone has checked out."""
    if answered.extra.get("decision"):
        return False
    if task or answered.task:
        return task in answered.jobs
    recent = bool(answered.accepted and answered.accepted.at > clock.stamp(days_ago=DRAFT_DAYS))
    roots = (store.place.root, *(each.root for each in worktrees.others(store.place, None)))
    return recent and any(branch_life.checked_out(root).owns(answered) for root in roots)
