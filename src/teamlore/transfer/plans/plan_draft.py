"""Have the user's agent draft a plan from a PRD, and let a person approve it."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

from teamlore.errors import BadUsage, LoreError, Unreadable
from teamlore.hosts import headless
from teamlore.memory import brief, inputs, signing
from teamlore.records.actor import Actor
from teamlore.records.record import Record
from teamlore.store import files, prompts
from teamlore.store.store import Store
from teamlore.system import git
from teamlore.tasks import flags, plan_order, plans, task_views
from teamlore.tasks.story import Plan, slug, unused
from teamlore.text import secrets
from teamlore.text.json_output import last_object
from teamlore.text.limits import RECORD_BYTES, head
from teamlore.text.plain import decode, visible
from teamlore.transfer import sources
from teamlore.transfer.plans import fields, merge, plan_import, prd
from teamlore.transfer.sources import Warn

_TOPIC_BYTES = 4000
_MOST_TASKS = 200


class Outline(NamedTuple):
    """A plan as a person reviews it."""

    name: str
    spec: Record | None
    tasks: list[Record]

    @property
    def proposed(self) -> list[Record]:
        return [task for task in self.tasks if task.status == "proposed"]

    def to_json(self) -> dict[str, Any]:
        return {
            "plan": self.name,
            "spec": self.spec.to_json(body=True) if self.spec else None,
            "tasks": [task.to_json(body=True) | {"flags": flags_of(task)} for task in self.tasks],
        }


def flags_of(task: Record) -> list[str]:
    return flags.flags(task) if task.is_live else []


def prompt_for(store: Store, wanted: str) -> str:
    """`wanted` is the text of the requirements."""
    quiet = store._replace(effort=store.effort._replace(counted=False))
    rules = dict.fromkeys(brief.brief(quiet, topic).text for topic in (None, head(wanted, _TOPIC_BYTES)))
    memory = "\n\n".join(filter(None, rules))
    return prompts.render(
        store.place,
        "plan",
        prd=wanted,
        memory=memory and f"# What the team has decided and learned\n\n{memory}",
        faults="",  # A user's template may name it. The reason for a refusal follows the prompt.
        most_files=flags.MOST_FILES,
        most_criteria=flags.MOST_CRITERIA,
    )


def requirements(store: Store, file: str) -> str:
    """The text of a PRD, or of stdin for `-`."""
    data = sources.read(os.path.join(store.folder, file), file, RECORD_BYTES + 1)
    if len(data) > RECORD_BYTES:
        raise LoreError(f"{file} is over {RECORD_BYTES // 1024} KiB. Split it, and plan one feature at a time.")
    try:
        text = visible(decode(data).text).strip()
    except Unreadable as error:
        raise error.at(file) from None
    if not text:
        raise LoreError(f"{file} is empty. Say in it what is to be built.")
    return secrets.mask(text)


def draft(
    store: Store,
    file: str,
    *,
    name: str = "",
    agent: str = "",
    agent_command: str = "",
    warn: Warn = lambda _: None,
    on_start: Callable[[str], None] = lambda _: None,
) -> Outline:
    """Save a proposed plan. It replaces an earlier draft from the same file, if no part of that is approved."""
    if name and not slug(name):
        raise BadUsage("A plan's name needs a letter or a digit.")
    wanted, settings = requirements(store, file), store.settings
    origin = "stdin" if file == "-" else sources.origin(store, os.path.abspath(os.path.join(store.folder, file)))
    _name(plans.held(store), name, "", origin)
    chosen = headless.choose(agent or ("" if agent_command else settings.run_agent), agent_command)
    on_start(chosen.title)
    plan = _ask(store, chosen, wanted, warn)
    as_agent = store._replace(actor=Actor(chosen.author))
    with store.place.lock():
        name = _name(plans.held(store), name, plan.name or os.path.basename(origin).partition(".")[0], origin)
        plan_import.replace(as_agent, plan_import.Incoming(plan, "The draft", origin, name), warn=warn)
    return outline(store, name)


def outline(store: Store, name: str) -> Outline:
    return Outline(*plans.named(plans.held(store), name))


def outlines(store: Store) -> list[Outline]:
    return [Outline(*plan) for plan in plans.held(store).values() if plan.name]


def approve(store: Store, name: str, *, seen: Outline | None = None) -> Outline:
    """Accept a plan's proposed tasks, with their checks. Given `seen`, only if they still say what the person saw."""
    inputs.require_person(store, "plan --approve", name)
    seen = seen or outline(store, name)
    with store.place.lock():
        now = outline(store, seen.name)
        if (now.spec, now.proposed) != (seen.spec, seen.proposed):
            raise LoreError(
                f"{seen.name} has changed since you saw it. Read it again: teamlore plan --show {seen.name}"
            )
        person = git.person(store.place.root)
        changes = [plan_import.Change(task, merge.approved(store, task, person)) for task in seen.proposed]
        plan_import.write(store, changes)
        if seen.spec and seen.spec.status == "active" and seen.spec.is_live and seen.spec.is_here:
            signing.sign(store, seen.spec)
    task_views.write_progress(store)
    return outline(store, seen.name)


def _ask(store: Store, agent: headless.Agent, wanted: str, warn: Warn) -> Plan:
    try:
        return headless.ask(
            agent,
            prompt_for(store, wanted),
            read_draft,
            cwd=store.place.root,
            seconds=store.settings.run_turn_minutes * 60,
            on_retry=lambda fault: warn(f"The draft was refused: {fault}. Asking once more."),
        )
    except headless.Refused as fault:
        files.replace_disposable(kept := store.place.local("plan-answer.txt"), fault.answer.encode(errors="replace"))
        raise LoreError(
            f"{agent.title} gave no usable plan: {fault}. Nothing was saved. Its answer is in {kept}"
        ) from None


def read_draft(answer: str) -> Plan:
    """Unlike a person's file, a draft can be asked for again, so every fault refuses it."""
    document = last_object(answer, lambda value: fields.spelled(value, fields.STORIES[:3]))
    if document is None:
        raise Unreadable('it holds no complete JSON object with "tasks"')
    plan = prd.read(document)
    given = [fields.text(row, fields.ID) or name for name, row in prd.rows(document)]
    opened = [each._replace(state="todo", unknown="") for each in plan.stories]
    stories, remarks = plan_order.resolved(plan._replace(stories=opened))
    faults = [each.text.removesuffix("; that is ignored") for each in remarks]
    faults += [f"the id {key} is used twice" for key in dict.fromkeys(given) if key and given.count(key) > 1]
    faults += [f"{each.key} has no title" for each in stories if each.title == each.key]
    if not 0 < len(stories) <= _MOST_TASKS:
        faults.append(f"it has {len(stories)} tasks, and must have from 1 to {_MOST_TASKS}")
    if not fields.first(document, prd.SPEC):
        faults.append('it has no "specification"')
    if faults:
        raise Unreadable("; ".join(faults))
    return plan._replace(stories=opened, document=None)


def _name(known: dict[str, plans.Held], given: str, suggested: str, origin: str) -> str:
    if given:
        if slug(given) in known and not known[slug(given)].is_proposed:
            raise LoreError(f"The plan {slug(given)} is approved, so a draft cannot replace it. Give another --name.")
        return slug(given)
    earlier = (plan.name for plan in known.values() if plan.origin == origin != "stdin" and plan.is_proposed)
    return next(earlier, "") or unused(slug(suggested) or "plan", set(known))
