"""What is ready after an import is what the plan's own tool would offer. Each rule is written from that tool's docs."""

import json
from random import Random

import pytest

from teamlore.inbox import items, verdicts
from teamlore.store import archive
from teamlore.tasks import task_list, task_states

SIZE = 12


def earlier(chance, number, most=2):
    return chance.sample(range(1, number), min(number - 1, chance.randint(0, most)))


def ralph(shape, chance):
    """Any story that does not pass, once those that it depends on do. A phase's dependencies are its stories'."""
    needs = {n: earlier(shape, n) for n in range(1, SIZE + 1)}
    passes = {n: chance.random() < 0.6 for n in needs}
    rows = [
        {"id": f"S{n}", "title": f"Part {n}", "passes": passes[n], "dependsOn": [f"S{k}" for k in needs[n]]}
        for n in needs
    ]
    phases = [
        {"id": 1, "stories": rows[:2]},
        {"id": 2, "stories": rows[2:9]},
        {"id": 3, "dependsOn": [1], "stories": rows[9:]},
    ]
    ready = {f"S{n}" for n in needs if not passes[n] and all(passes[k] for k in needs[n] + [1, 2] * (n > 9))}
    return "prd.json", {"project": "Shop", "phases": phases}, ready


def markdown_prd(shape, chance):
    """The same, where a story passes when all its criteria are ticked."""
    needs = {n: earlier(shape, n) for n in range(1, SIZE + 1)}
    marks = {n: chance.choices("x ?", (8, 1, 1), k=2) for n in needs}
    text = "".join(
        f"### US-{n}: Part {n}\n"
        + "".join(f"Depends on: US-{k}\n" for k in needs[n])
        + f"- [{a}] Shown\n- [{b}] Kept\n"
        for n, (a, b) in marks.items()
    )
    done = {n for n in needs if marks[n] == ["x", "x"]}
    return "prd.md", text, {f"US-{n}" for n in needs if n not in done and done >= set(needs[n])}


def task_master(shape, chance):
    """find-next-task.js: pending or in progress, with every dependency, a task or a subtask, among the done."""
    rows, completed = [], set()
    for n in range(1, SIZE + 1):
        status = chance.choices(
            ["pending", "in-progress", "done", "review", "deferred", "cancelled"], (5, 1, 5, 1, 1, 1)
        )[0]
        part = chance.choice(["done", "done", "pending"])
        needs = [shape.choice([k, k, str(k), f"{k}.1", 99]) for k in earlier(shape, n)]
        subtasks = [{"id": 1, "title": "A step", "status": part}]
        rows.append({"id": n, "title": f"Part {n}", "status": status, "dependencies": needs, "subtasks": subtasks})
        completed |= {name for name, said in ((str(n), status), (f"{n}.1", part)) if said == "done"}
    offered = (row for row in rows if row["status"] in ("pending", "in-progress"))
    ready = {str(row["id"]) for row in offered if completed >= set(map(str, row["dependencies"]))}
    return "tasks.json", {"master": {"tasks": rows}}, ready


def beads(shape, chance):
    """`bd ready`, less a parent with unfinished children, and less the children of a parent that is set aside."""
    statuses = ["open", "in_progress", "closed", "deferred", "blocked", "tombstone"]
    status = {n: chance.choices(statuses, (8, 1, 5, 1, 1, 1))[0] for n in range(1, SIZE + 1)}
    later = {n for n in status if chance.random() < 0.1}
    parent = {n: shape.randint(2, 3) for n in range(5, 9)} | {3: 2, 9: 4}
    links = {n: [("parent-child", parent[n])] if n in parent else [] for n in status}
    for n in (2, 3, 4):
        links[n] += [("blocks", 1)] * shape.randint(0, 1)
    for n in range(10, SIZE + 1):
        links[n] += [(shape.choice(["blocks", "waits-for", "related"]), k) for k in earlier(shape, n)] + [
            ("blocks", 99)
        ]

    def is_open(n):
        return status.get(n, "closed") not in ("closed", "tombstone")

    def has_open_child(n):
        return any(is_open(child) for child in parent if parent[child] == n)

    def is_held(n):
        tests = {"blocks": is_open, "waits-for": has_open_child, "parent-child": is_held, "related": lambda _: False}
        is_aside = status[n] in ("deferred", "blocked") or n in later
        return is_open(n) and (is_aside or any(tests[kind](other) for kind, other in links[n]))

    rows = (
        {"id": f"b-{n}", "title": f"Part {n}", "status": status[n], "issue_type": "task"}
        | {"defer_until": "2999-01-01T00:00:00Z" if n in later else "2001-01-01T00:00:00Z"}
        | {"dependencies": [{"depends_on_id": f"b-{other}", "type": kind} for kind, other in links[n]]}
        for n in status
    )
    ready = {f"b-{n}" for n in status if is_open(n) and not is_held(n) and not has_open_child(n)}
    return "issues.jsonl", "\n".join(map(json.dumps, rows)), ready


def openspec(shape, chance):
    """task-progress.ts: `[x]` and `[X]` are done, and any other box is pending, numbered or not."""
    keys = [f"{n // 4 + 1}.{n % 4 + 1}" for n in range(SIZE)]
    marks = {key: chance.choice(["x", "X", " ", " ", "?", "~", "-", "", "\t", "WIP"]) for key in keys}
    text = "".join(f"{shape.choice(['- ', '* ', '-'])}[{mark}] {key} Part {key}\n" for key, mark in marks.items())
    marks["update-the-docs"] = last = chance.choice("x ")
    return "tasks.md", f"{text}- [{last}] Update the docs\n", {key for key in marks if marks[key] not in ("x", "X")}


def spec_kit(shape, chance):
    """implement.md: phase by phase, and in order, but `[P]` tasks run together unless they touch one file."""
    tasks = [(n // 4, shape.random() < 0.7, f"src/f{shape.randint(1, 4)}.py") for n in range(SIZE)]
    reached = chance.randrange(SIZE)
    done = [n < reached or chance.random() < 0.3 for n in range(SIZE)]
    text = "".join(
        f"## Phase {phase}\n" * (n % 4 == 0)
        + f"- [{'X' if done[n] else ' '}] T{n:03} {'[P] ' * parallel}Part {n} in {file}\n"
        for n, (phase, parallel, file) in enumerate(tasks)
    )

    def run_together(first, last):
        is_one_run = all(parallel and phase == tasks[last][0] for phase, parallel, _ in tasks[first : last + 1])
        return is_one_run and tasks[first][2] != tasks[last][2]

    ready = {n for n in range(SIZE) if not done[n] and all(done[k] or run_together(k, n) for k in range(n))}
    return "tasks.md", text, {f"T{n:03}" for n in ready}


def kiro(shape, chance):
    """The waves run one after another, and no wave waits for an optional task."""
    wave = {f"{n // 4 + 1}.{n % 4 + 1}": shape.randrange(4) for n in range(SIZE)}
    optional, reached = set(shape.sample(sorted(wave), 3)), chance.randrange(3)
    done = {key for key in wave if not key.endswith(".4") and chance.random() < 0.4 + (wave[key] < reached)}
    text = "".join(
        f"- [ ] {key[0]}. Group\n" * key.endswith(".1")
        + f"  - [{'x' if key in done else ' '}]{'*' * (key in optional)} {key} Part {key}\n"
        for key in wave
    )
    graph = {"waves": [{"id": n, "tasks": [key for key in wave if wave[key] == n]} for n in range(4)]}
    first = min((wave[key] for key in wave.keys() - done - optional), default=4)
    ready = {key for key in wave.keys() - done if wave[key] <= first}
    return "tasks.md", f"{text}\n## Task Dependency Graph\n```json\n{json.dumps(graph)}\n```\n", ready


def ready(desk):
    return {each.task.key for each in task_list.board(desk.store) if each.ready}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("tool", [ralph, markdown_prd, task_master, beads, openspec, spec_kit, kiro])
def test_the_ready_tasks_are_the_tools_own_as_the_plan_changes(desk, tool, seed):
    for version in range(3):
        name, content, expected = tool(Random(seed), Random(f"{seed}.{version}"))
        desk.take(content, name)
        assert ready(desk) == expected
    before = desk.files()
    assert (desk.take_files(name), desk.files()) == ([], before)


def test_a_task_that_waits_for_a_cancelled_one_is_in_the_inbox_until_it_is_let_go(desk):
    rows = [
        {"id": 1, "title": "Cart", "status": "cancelled", "dependencies": []},
        {"id": 2, "title": "Tax", "status": "pending", "dependencies": []},
        {"id": 3, "title": "Pay", "status": "pending", "dependencies": [1, 2]},
    ]
    cart, tax, pay = desk.take({"tasks": rows}, "tasks.json")
    assert desk.warnings == ["tasks.json: 3 waits in the inbox, since it depends on 1, which is dismissed."]
    archive.put_away(desk.store, cart)
    archive.put_away(desk.store, task_states.finish(desk.store, "2"))
    [item] = items.everything(desk.store)
    assert item.record.attention.startswith(f"waits for {cart.id}, which was dismissed; accept it")
    assert verdicts.accept(desk.store, pay.id).after == (tax.id,)
    assert (desk.take_files("tasks.json"), ready(desk), items.count(desk.store)) == ([], {"3"}, 0)


def test_accepting_one_task_of_a_circle_opens_it(desk):
    first, _ = desk.take({"stories": [{"id": "A", "dependsOn": "B"}, {"id": "B", "dependsOn": "A"}]})
    assert items.count(desk.store) == 2
    verdicts.accept(desk.store, first.id)
    assert (ready(desk), items.count(desk.store)) == ({"A"}, 0)


def test_an_open_box_keeps_its_plan_open_wherever_it_stands(desk):
    text = "- [ ] 1. Cart\n  - [x] 1.1 Schema\n- [x] 2. Pay\n  - [ ] Refuse a bad card\n"
    desk.take(text, "tasks.md")
    assert ready(desk) == {"1", "2"}
    desk.take(text.replace("[ ]", "[x]"), "tasks.md")
    assert (ready(desk), desk.warnings) == (set(), [])


@pytest.mark.parametrize("status", ["done except the tests", "completed 50%", "Done?", "fertig"])
def test_a_status_that_is_not_plainly_done_is_open_and_named(desk, status):
    desk.take({"stories": [{"id": "A", "status": status}, {"id": "B", "status": "✅ Completed on 2026-03-02"}]})
    assert ready(desk) == {"A"}
    assert desk.warnings == [f"prd.json: A has the status `{status}`, which is not known, so it is open."]


def test_where_numbered_tasks_are_marked_parallel_the_others_go_in_order(desk):
    boxes = ("[ ] 1. Cart", "[ ]* 1.1 A", "[ ] 1.2 (P) B", "[ ] 1.3 (P) C", "[ ] 1.4 D", "[ ] 2. Pay (P)")
    desk.take("".join(f"- {box}\n" for box in boxes), "tasks.md")
    assert ready(desk) == {"1.1", "1.2", "1.3"}


def test_a_range_of_dependencies_is_each_task_in_it(desk):
    *parts, last = desk.take("- [ ] T1 A\n- [ ] T2 B\n- [ ] T3 C\n- [ ] T4 D (depends on T1-T3)\n", "tasks.md")
    assert last.after == tuple(each.id for each in parts)


def test_an_import_ends_with_what_it_read_and_what_it_could_not_keep(repo):
    repo.write("tasks.md", "- [x] 1.1 Cart\n- [?] 1.2 Add the tax line\n```\n- [ ] 1.3 Pay\n```\n")
    ending = "Read 2 items from tasks.md.\nSee the warnings about these in tasks.md: line 4, 1.2\n"
    assert repo.lore("import", "tasks.md").stdout.endswith(ending)
    [file] = repo.json("import", "tasks.md", "--report")["files"]
    assert (file["read"], [each["item"] for each in file["not_kept"]]) == (2, ["line 4", "1.2"])


@pytest.mark.parametrize("key", [int, float, "{}.0".format], ids=["1", "1.0", "text"])
@pytest.mark.parametrize("link", [int, float, "{}.0".format], ids=["1", "1.0", "text"])
def test_a_whole_number_is_one_id_however_it_is_written(desk, key, link):
    tasks = [
        {"id": key(1), "title": "Cart", "status": "done", "subtasks": [{"id": key(1), "status": "pending"}]},
        {"id": key(2), "title": "Pay", "status": "pending", "dependencies": [link(3)], "priority": "high"},
        {"id": key(3), "title": "Tax", "status": "pending", "dependencies": []},
    ]
    found = {each.title: each for each in desk.take({"master": {"tasks": tasks}}, "tasks.json")}
    assert (found["Cart"].status, found["Pay"].status, found["Pay"].after) == ("review", "todo", (found["Tax"].id,))


def test_a_comment_is_no_part_of_a_title(desk):
    tasks = desk.take("- [ ] Add tests <!-- id: 5 -->\n- [ ] Strip `<!-- a -->`\n", "tasks.md")
    assert [each.title for each in tasks] == ["Add tests", "Strip `<!-- a -->`"]
