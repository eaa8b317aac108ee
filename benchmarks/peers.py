"""The same records in Mulch and Backlog.md, and a search of each.

Their stores are written directly, in the form that their own commands write: adding 1,000 records through
those commands takes many minutes. Their repositories hold no other files, which can only help them.
"""

import json
import re
from collections.abc import Callable, Sequence

from corpus import QUERY
from measure import Folder, Sample, Trial, expect

from teamlore.records.record import Record

_MULCH_DOMAIN_SIZE = 100  # Its default `max_entries`.


def mulch(folder: Folder, records: Sequence[Record]) -> tuple[str, Trial]:
    folder.run("git", "init", "--quiet")
    folder.run("mulch", "init")
    for start in range(0, len(records), _MULCH_DOMAIN_SIZE):
        domain = f"d{start // _MULCH_DOMAIN_SIZE:03}"
        folder.run("mulch", "add", domain)
        rows = (
            {
                "type": "decision",
                "classification": "foundational",
                "recorded_at": record.created,
                "tags": record.cues,
                "title": record.title,
                "rationale": record.body.removeprefix(record.title).strip(),
                "id": f"mx-{number:06x}",
            }
            for number, record in enumerate(records[start : start + _MULCH_DOMAIN_SIZE], start)
        )
        (folder.path / f".mulch/expertise/{domain}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return _named(folder, "Mulch", "mulch"), _search(folder, r"\[mx-\w+\]", "mulch", "search", QUERY)


def backlog(folder: Folder, records: Sequence[Record]) -> tuple[str, Trial]:
    folder.run("git", "init", "--quiet")
    folder.run("backlog", "init", "p", "--defaults", "--integration-mode", "none")
    folder.run("backlog", "config", "set", "remoteOperations", "false")
    for number, record in enumerate(records, 1):
        (folder.path / f"backlog/tasks/task-{number} - {record.title.replace(' ', '-')}.md").write_text(
            f"---\nid: TASK-{number}\ntitle: {record.title}\nstatus: To Do\nassignee: []\n"
            f"created_date: '{record.created[:16].replace('T', ' ')}'\nlabels: {json.dumps(record.cues)}\n"
            f"dependencies: []\nordinal: {number * 1000}\n---\n\n## Description\n\n"
            f"<!-- SECTION:DESCRIPTION:BEGIN -->\n{record.body.removeprefix(record.title).strip()}\n"
            "<!-- SECTION:DESCRIPTION:END -->\n"
        )
    command = ("backlog", "search", QUERY, "--plain", "--limit", "10")
    return _named(folder, "Backlog.md", "backlog"), _search(folder, r"TASK-\d+", *command)


PEERS: tuple[Callable[[Folder, Sequence[Record]], tuple[str, Trial]], ...] = (mulch, backlog)


def _named(folder: Folder, name: str, program: str) -> str:
    return f"{name} {folder.run(program, '--version').output.strip()}"


def _search(folder: Folder, hit: str, *argv: str) -> Trial:
    def trial() -> Sample:
        sample = folder.run(*argv)
        expect(re.search(hit, sample.output), f"{argv[0]} found nothing:\n{sample.output[:500]}")
        return sample

    return trial
