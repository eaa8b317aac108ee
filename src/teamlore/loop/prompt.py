"""The prompt for one turn: memory, the spec and plan, and the earlier tries, within `[budget] run`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from teamlore.loop.state import Try
from teamlore.memory import brief
from teamlore.recall import select
from teamlore.recall.pack import Brief, pack
from teamlore.recall.wording import entry
from teamlore.records.record import Record
from teamlore.store import prompts
from teamlore.store.index import Index, Where
from teamlore.store.store import Store
from teamlore.tasks import task_list
from teamlore.text.limits import TOKEN_BYTES, head, size
from teamlore.text.plain import one_line, visible
from teamlore.ties.build import current
from teamlore.ties.saved import Ties

_MOST_RECORDS = 200
_ADVICE = "A person sent the last attempt back, and said: "
_NOTED = "It noted: "
_CUT = "\n[… cut to fit …]\n"


def write(
    store: Store, task: Record, checks: Sequence[str], tries: Sequence[Try], *, has_work: bool, protected: Sequence[str]
) -> tuple[str, Brief]:
    """The prompt, and the memory in it. The spec is served first, and what one part leaves goes to the others."""

    def filled(**parts: str) -> str:
        # An empty part takes its blank lines with it.
        marked = {name: text or "\0" for name, text in parts.items()}
        text = prompts.render(store.place, "run", id=task.id, title=one_line(task.title, 300), **marked)
        return re.sub("(?m)^\0\n*|\0", "", text)

    room = store.settings.budget_run * TOKEN_BYTES - size(filled(memory=" ", spec=" ", plan=" ", tries=" "))
    advice = "".join(f"{_ADVICE}{visible(each.title)}\n\n" for each in task_list.advice_on(store, task)[:1])
    room = max(room - size(advice), room // 2)  # A person's words are never cut.
    history = _history(store, tries, has_work, room // 3)
    spec = _spec(task, checks, protected, room - size(history) - room // 6)
    room -= size(spec) + size(history)
    outline = task_list.plan_of(store, task)
    plan = f"## The plan that it is part of ({outline.file})\n\n{outline.body}" if outline else ""
    for_memory = min(room - min(size(plan), room // 2), 2 * store.settings.budget_session * TOKEN_BYTES)
    ties = Ties.saved(store.place)
    if not ties.kept("signature"):  # Each session's start brings them up to date, so a run builds only the first.
        ties = current(store)
    memory = store.read(lambda index: _memory(store, index, ties, task, history, max(for_memory // TOKEN_BYTES, 1)))
    plan = _start(visible(plan), room - size(memory.text))
    return filled(memory=memory.text, spec=advice + spec, plan=plan, tries=history).strip() + "\n", memory


def _memory(store: Store, index: Index, ties: Ties, task: Record, history: str, budget: int) -> Brief:
    """What was said to this task, then what bears on its topic and files, then the rules that hold everywhere."""
    answers = select.answers_for(index, "", task.id, "")
    handoffs = index.select(Where(kinds=("handoff",), statuses=("open",), tasks=(task.id,), source="store"), 1)

    def about(text: str) -> Brief:
        return brief.focused(
            store, index, f"{task.title}\n{text}", paths=task.paths, task=task.id, budget=budget, ties=ties
        )

    near = about(re.sub(r"(?m)^#+ (?:Done when|Evidence)$", "", task.body))
    found = list(near.records)
    if any(map(_is_outcome, found)):
        # "Tests pass" stands in most tasks' criteria and in most outcomes, so it makes no two tasks related.
        related = {each.id for each in about(re.split(r"(?m)^#+ Done when$", task.body)[0]).records}
        found = [each for each in found if not _is_outcome(each) or each.id in related]
    first = select.distinct([*answers, *handoffs, *found], [task.id])
    general, _ = select.for_session(index, task.id, _MOST_RECORDS, ties.cited())
    general = [each for each in general if not each.paths and not _is_outcome(each)]
    rest = select.distinct([*(each for each in near.also if each.is_rule), *general], [each.id for each in first])
    entries = [*map(entry, first), *(entry(each, title_only=True) for each in rest)]
    entries = [each for each in entries if f"{_NOTED}{one_line(each.record.body, 400)}\n" not in f"{history}\n"]
    entries = [each for each in entries if each.record.why != task_list.ADVISED]
    return pack(entries, budget, more=near.omitted, detail_first=len(answers) + len(handoffs) + 1)


def _is_outcome(record: Record) -> bool:
    return record.kind == "note" and "of" in record.extra


def _spec(task: Record, checks: Sequence[str], protected: Sequence[str], room: int) -> str:
    facts = [f"The full spec: {task.file}"]
    facts += [f"Files: {', '.join(task.paths)}"] if task.paths else []
    facts += [f"Do not change: {', '.join(protected[:20])}"] if protected else []
    commands = _fenced("\n".join(checks))
    facts += [f"These checks must pass:\n{commands}" if checks else "It has no check, so a person will review it."]
    ending = _start("\n".join(facts), room)
    return f"{_start(visible(task.body), room - size(ending) - 2)}\n\n{ending}".strip()


def _history(store: Store, tries: Sequence[Try], has_work: bool, room: int) -> str:
    """The latest try gets most of the room."""
    if not tries and not has_work:
        return ""
    work = "Their changes are in the work tree: go on from there." if has_work else "None of their changes is left."
    room -= size(prompts.render(store.place, "run-tries", tries="", work=work))
    told: list[str] = []
    for at, each in reversed(list(enumerate(tries))):
        is_repeated = any(later.output == each.output for later in tries[at + 1 :])
        told.insert(0, _told(replace(each, output="") if is_repeated else each, room * 2 // 3 if at else room - 2))
        room -= size(told[0]) + 2
    text = "\n\n".join(filter(None, told)) or "The last one was interrupted."
    return prompts.render(store.place, "run-tries", tries=text, work=work).strip() if room >= 0 else ""


def _told(attempt: Try, room: int) -> str:
    said = [f"### {one_line(attempt.why, 600)}"]
    said += [f"{_NOTED}{one_line(note, 400)}" for note in attempt.notes]
    text = _start("\n".join(said), room // 2)
    if attempt.words and room // 4 > 60:
        text += f"\nIts last words:\n{_fenced(_ends(attempt.words, room // 4 - 40))}"
    if attempt.output and (left := room - size(text) - 40) > 20:
        text += f"\nThe output:\n{_fenced(_ends(attempt.output, left))}"
    return text if size(text) <= room else ""


def _fenced(text: str) -> str:
    """A block that nothing inside it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
    return f"{fence}\n{text}\n{fence}"


def _start(text: str, room: int) -> str:
    return text if size(text) <= room else head(text, room - size(_CUT)) + _CUT if room > size(_CUT) else ""


def _ends(text: str, room: int) -> str:
    """A compiler says first what is wrong, and a test runner says it last."""
    text = re.sub("`{10,}", "`" * 9, visible(re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", text)))
    if size(text) <= room:
        return text
    room -= size(_CUT)
    return head(text, room // 4) + _CUT + head(text[::-1], room - room // 4)[::-1]
