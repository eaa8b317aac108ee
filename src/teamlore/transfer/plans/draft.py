"""Read and check the plan that an agent has drafted."""

from teamlore.errors import Unreadable
from teamlore.tasks import plan_order
from teamlore.tasks.story import Plan
from teamlore.text.json_output import last_object
from teamlore.transfer.plans import fields, prd

MOST_TASKS = 200


def read(answer: str) -> Plan:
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
    if not 0 < len(stories) <= MOST_TASKS:
        faults.append(f"it has {len(stories)} tasks, and must have from 1 to {MOST_TASKS}")
    if not fields.first(document, prd.SPEC):
        faults.append('it has no "specification"')
    if faults:
        raise Unreadable("; ".join(faults))
    return plan._replace(stories=opened, document=None)
