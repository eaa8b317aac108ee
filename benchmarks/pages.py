"""How the web pages' cost grows with the store: python benchmarks/pages.py [--large 10000] [--rounds 21]

The target: at the large size, a page takes at most 3 times as long as at 100 records, plus one scan of the store.
The scan is a bare loop that stats each record's file. Times are the CPU time of the real server, its git commands and
the client, as medians of interleaved requests over loopback. It exits 1 when a page misses the target.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import corpus
from measure import clean_env, expect

from teamlore import Lore
from teamlore.records.record import Record, Stamp
from teamlore.records.stamp import digest
from teamlore.store.store import Store
from teamlore.tasks import rank_keys
from teamlore.web import server

SMALL = 100
_PROMPT = corpus.PROMPTS["short prompt"]
_FIRST = corpus.records(1)[0]

# Each page's path, its parameters, and text that shows that it did its job.
PAGES = {
    "Needs you": ("/", {}, "Your answer"),
    "Needs you, last page": ("/", {"page": 10**6}, "data-version"),
    "Decisions": ("/decisions", {}, "Ruled out"),
    "Decisions, last page": ("/decisions", {"page": 10**6}, "Ruled out"),
    "Decisions, a search": ("/decisions", {"q": corpus.QUERY}, "waits in the queue"),
    "Decisions, for a file": ("/decisions", {"path": "src/search/api/a.py"}, "Ruled out"),
    "One decision": ("/record", {"id": _FIRST.id}, "waits in the queue"),
    "Priorities": ("/priorities", {}, "Move down"),
    "The agent sees": ("/preview", {}, "Show the brief"),
    "The agent sees: a prompt": ("/preview", {"prompt": _PROMPT}, 'id="brief"'),
    "The agent sees: a file": ("/preview", {"path": "src/billing/api/a.py"}, "agent sees"),
    "Health and activity": ("/health", {}, "Check-up"),
}
# These come after their page is on show, and have no target.
PARTS = {
    "Similar rules": ("/", {"need": "proposal", "part": "similar"}, "Accept"),
    "A session's brief": ("/preview", {"part": "opening"}, 'id="brief"'),
    "Why each record is there": ("/preview", {"prompt": _PROMPT, "part": "reasons"}, "Why each is there"),
    "Plots": ("/health", {"part": "activity"}, "polyline"),
    "Log": ("/health", {"part": "log"}, "Decided"),
    "Check-up": ("/health", {"part": "findings"}, "teamlore review"),
}


def mixed(size: int) -> list[Record]:
    """Of each hundred records, 20 are rules, 10 open tasks, 3 proposals, 3 questions, and the rest notes."""
    made, ranks = [], rank_keys.spread(size)
    for number, record in enumerate(corpus.records(size)):
        other = record._replace(type="", body=record.body.removeprefix(record.title).strip())
        if number % 10 == 1:
            task = other._replace(kind="task", status="todo", extra={"rank": ranks[number]})
            record = task._replace(accepted=Stamp("dev@example.com", task.created, digest(task)))
        elif number % 100 in (2, 12, 22):
            record = other._replace(kind="decision", status="proposed")
        elif number % 100 in (3, 13, 23):
            record = other._replace(kind="question", status="open")
        made.append(record)
    return made


def start(root: Path, size: int) -> HTTPConnection:
    subprocess.run(["git", "init", "--quiet", str(root)], check=True)
    Lore.init(root, agents=[])
    corpus.write_records(root, mixed(size))
    subprocess.run(["sh", "-c", "git add . && git commit --quiet --message Start"], cwd=root, check=True)
    listener = server.listen(0)
    threading.Thread(target=server.server(Store.open(str(root)), "t").run, args=([listener],), daemon=True).start()
    return HTTPConnection(*listener.getsockname())


def get(connection: HTTPConnection, path: str, query: dict[str, object], sign: str) -> None:
    connection.request("GET", f"{path}?{urlencode({**query, 'token': 't'})}")
    response = connection.getresponse()
    expect(sign in response.read().decode() and response.status == 200, f"{path} with {query} lacks {sign!r}.")
    connection.close()


def scan(root: Path) -> None:
    for folder in ("decisions", "notes", "questions", "tasks"):
        for entry in os.scandir(root / ".lore" / folder):
            entry.stat()


def milliseconds(trials: list[Callable[[], None]], rounds: int) -> list[float]:
    def used() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    taken: list[list[float]] = [[] for _ in trials]
    for _ in range(rounds + 1):
        for trial, times in zip(trials, taken, strict=True):
            before = used()
            trial()
            times.append(used() - before)
    return [1000 * statistics.median(times[1:]) for times in taken]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--no-parts", action="store_true", help="Leave out the parts that load separately.")
    options, missed = parser.parse_args(), 0
    with tempfile.TemporaryDirectory() as folder:
        environment = clean_env(Path(folder, "home"))
        os.environ.clear()
        os.environ.update(environment)
        both = [start(Path(folder, "small"), SMALL), start(Path(folder, "large"), options.large)]
        time.sleep(2.1)  # Files changed within the last clock tick are read again.
        print(
            f"| Page, in ms | {SMALL} records | {options.large:,} records | One scan | Limit |\n|---|--:|--:|--:|--:|"
        )
        for name, page in PAGES.items():
            trials = [*(partial(get, each, *page) for each in both), partial(scan, Path(folder, "large"))]
            small, large, one_scan = milliseconds(trials, options.rounds)
            limit = 3 * small + one_scan
            missed += large > limit
            figure = f"{large:.0f}" if large <= limit else f"**{large:.0f}**"
            print(f"| {name} | {small:.1f} | {figure} | {one_scan:.0f} | {limit:.0f} |", flush=True)
        for name, part in () if options.no_parts else PARTS.items():
            small, large = milliseconds([partial(get, each, *part) for each in both], 1)
            print(f"| Loaded separately: {name.lower()} | {small:.0f} | {large:,.0f} | | none |", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
