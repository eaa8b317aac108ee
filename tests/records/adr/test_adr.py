import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from teamlore.records.adr.names import classify
from teamlore.records.adr.read import read_adrs
from teamlore.text.ids import derived_id

FILE = "docs/adr/0007-pick-a-queue.md"
PARTS = "## Context\n\nJobs get lost.\n\n## Decision\n\nWe will use Kafka.\n"
NEXT = "docs/adr/0015-next.md"


def adr(text, file=FILE, siblings=None):
    def others():
        assert siblings is not None, "the folder was read for nothing"
        return siblings

    [record] = read_adrs(file, text, others)
    return record


def headed(header, **options):
    return adr(f"# 7. Pick a queue\n\n{header}\n\n{PARTS}", **options)


def log(text, file="DECISIONS.md"):
    return read_adrs(file, text, dict)


def test_classify():
    yes = "doc/ADRs/x.MD decision-records/a/b.mdx ops/003-x.md ADR-12.markdown DECISIONS.md m/decisionLog.md"
    no = "README.md docs/guide.md docs/adr/0001-x.png quadrant/notes.md address.md .lore/decisions/a.md"
    assert [file for file in (yes + " " + no).split() if classify(file)] == yes.split()


def test_a_whole_record():
    record = headed("* Status: accepted\n* Deciders: Ana, Bo\n* Date: 2026-03-01\n* Tags: jobs, queues")
    assert (record.id, record.kind, record.source) == (derived_id(FILE), "decision", "adr")
    assert (record.title, record.status, record.created) == ("Pick a queue", "accepted", "2026-03-01")
    assert (record.author, record.cues) == ("Ana, Bo", ("jobs", "queues"))
    assert record.why == "We will use Kafka. Context: Jobs get lost."
    assert record.body.startswith("* Status")


@pytest.mark.parametrize(
    "top",
    [
        "# ADR-0007: Pick a queue", "# ADR 7 — Pick a queue", "# [ADR-007] Pick a queue", "## 0007 - Pick a queue",
        "7: Pick a queue\n===", "<!-- x -->\n# **Pick** a queue", "---\n# a comment\ntitle: 'Pick a queue'\n---",
        "# Decision: Pick a queue", "# ADR-7\n\n## Title\n\nPick a queue", "# 0007 Pick a queue", "",
        "# [ADR] Pick a queue", "# Architecture Decision Record\n\nTitle: Pick a queue",
    ],
)  # fmt: skip
def test_titles(top):
    assert adr(f"{top}\n\n{PARTS}").title == "Pick a queue"


@pytest.mark.parametrize("title", ["2FA for admins", "3 replicas at least", "S3 for uploads", "UTF-8 only"])
def test_a_number_that_is_part_of_the_title_stays(title):
    assert adr(f"# {title}\n\n{PARTS}").title == title


@pytest.mark.parametrize(
    "header",
    [
        "Status: Rejected\nDate: 1 March 2026",
        "**STATUS**: ❌ REJECTED  \n**DATE**: 2026/03/01",
        "**Status: rejected**\n**Date: 2026-03-01**",
        "> **Date:** 2026-03-01 · **Review:** 2027-01-01 · **Status:** Rejected",
        "Date: 2026-03-01T23:30-08:00\nStatus: rejected\n---",
        "## 🚦 Status\n\n`rejected` (2026-03-01)",
        "## Status: Rejected\n\n## Date\n\nMarch 1st, 2026",
        "**Status**\n\nRejected\n\n**Date**\n\n2026.03.01",
        "Status\n^^^^^^\n\nRejected on 2026-03-01",
        "| Status | Date |\n|-|-|\n| Rejected | 2026-03-01 |",
        "| Field | Value |\n|-|-|\n| **Status** | Rejected |\n| Date | 2026-03-01 |",
        "## Metadata\n\n- Status: withdrawn\n- Created: 2026-03-01",
        "## Status\n\nDate: 2026-03-01\n\nRejected",
        "Fecha: 1 de marzo de 2026\n\n## Estado\n\nRechazada",
        "日期：2026年3月1日\n\n## 状态\n\n已拒绝",
    ],
)
def test_status_and_date_in_any_form(header):
    record = headed(header)
    assert (record.status, record.created) == ("rejected", "2026-03-01")


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Approved", "accepted"),
        ("Partly superseded by [15](0015-next.md)", "accepted"),
        ("Accepted\n\nSuperseded in part by [15](0015-next.md)", "accepted"),
        ("Accepted\n\nAmended by [15](0015-next.md)", "accepted"),
        ("Accepted; the draft of May was rejected", "accepted"),
        ("Proposed → Accepted", "accepted"),
        ("- 2026-01-01 Proposed\n- 2026-02-01 Accepted", "accepted"),
        ("- [ ] Accepted\n- [x] Proposed", "proposed"),
        ("Proposed | Accepted | Rejected", "proposed"),
        ("Proposed | **Accepted** | Rejected", "accepted"),
        ("Not yet accepted", "proposed"),
        ("On hold", "proposed"),
        ("Simmering", "proposed"),
        ("~~Accepted~~ Deprecated", "deprecated"),
        ("Accepted, later superseded", "superseded"),
        ("![](https://badges.example/status-rejected-red)", "rejected"),
    ],
)
def test_status_words(text, status):
    assert headed(f"## Status\n\n{text}").status == status


def test_front_matter_need_not_be_valid_yaml():
    record = adr(f"---\nstatus: {{ draft }}\nx: *a: [\ntags:\n  - jobs\ndate: '2026-03-01'\n---\n# Q\n{PARTS}")
    assert (record.status, record.created, record.cues) == ("proposed", "2026-03-01", ("jobs",))
    assert record.body == PARTS.strip()


def test_each_nested_key_of_front_matter_is_read():
    record = adr(f"---\nmetadata:\n  status: rejected\n  date: 2026-03-01\n  author: Ana\n---\n# Q\n{PARTS}")
    assert (record.status, record.created, record.author) == ("rejected", "2026-03-01", "Ana")


def test_examples_and_prose_are_not_metadata():
    record = adr(f"# Q\n\n```\nStatus: rejected\n```\n\n{PARTS}\nStatus: rejected\n\nDate: 2020-01-01")
    assert (record.status, record.created) == ("accepted", "")


@pytest.mark.parametrize(
    ("other", "date"), [("Date: 28/03/2018", "2018-02-05"), ("Date: 3/28/2018", "2018-05-02"), ("", "")]
)
def test_siblings_settle_an_ambiguous_date(other, date):
    assert headed("Date: 05/02/2018", siblings={NEXT: other}).created == date


@pytest.mark.parametrize(
    "header",
    [
        "## Status\n\nAccepted\n\nSuperseded by [3. Wrong text](./0015-next.md#top)",
        "Status: superseded by ADR-0015",
        "Status: Superseded (see ADR 15)",
        "**Superseded by:** [next][n]\n\n[n]: ../adr/0015-next.md",
        "> This ADR has been superseded by [15](/docs/adr/0015-next.md).",
        "| | |\n|-|-|\n| Status | Accepted |\n| Superseded by | 0015-next.md |",
    ],
)
def test_a_successor(header):
    record = headed(header, siblings={NEXT: ""})
    assert (record.status, record.superseded_by) == ("superseded", (derived_id(NEXT),))


def test_a_repeated_number_names_no_successor():
    record = headed("Status: superseded by ADR-15", siblings={NEXT: "", "docs/adr/0015-twin.md": ""})
    assert (record.status, record.superseded_by) == ("superseded", ())


@pytest.mark.parametrize(
    ("text", "whole"),
    [
        ("Supersedes [15](0015-next.md)", True),
        ("Accepted (supersedes ADR-15)", True),
        ("Accepted. Partially supersedes [15](0015-next.md)", False),
        ("Accepted\n\nSupersedes [15](0015-next.md) (in part)", False),
        ("Accepted\n\nSupersedes the retry policy of [15](0015-next.md)", False),
        ("Accepted\n\nSupersedes: none", False),
    ],
)
def test_only_a_whole_supersession_counts(text, whole):
    record = headed(f"## Status\n\n{text}", siblings={NEXT: ""})
    assert (record.status, record.supersedes) == ("accepted", (derived_id(NEXT),) * whole)


@pytest.mark.parametrize(
    "options",
    [
        "## Options\n\n- Kafka: fast\n- Redis: loses jobs",
        "## Alternatives considered\n\n1. **Redis** — loses jobs",
        "## Alternatives\n\n- **Kafka.** Fast.\n- **Redis.** Simple. Rejected because loses jobs",
        "## Options\n\n| # | Option | Cons |\n|-|-|-|\n| 1 | Kafka | heavy |\n| 2 | Redis | loses jobs |",
        "## Options\n\n### A. Redis\n\n**Pros:**\n- simple\n\n**Cons:**\n- loses jobs\n\n### B. Kafka",
        "## Options\n\n### Redis\n\n#### Pros\n\nsimple\n\n#### Cons\n\nloses jobs\n\n### A log (chosen)",
        "## Options\n\n**Option 1: Kafka**\n\nFast.\n\n**Option 2: Redis**\n\n- Con: loses jobs",
        "## Option 1: Kafka\n\nFast.\n\n## Option 2: Redis\n\nloses jobs",
        "## Considered Options\n\n* Kafka\n* Redis\n\n## Pros and Cons of the Options\n\n"
        "### Redis\n\n* Good, because simple\n* Bad, because loses jobs",
        "**Ruled out:** Redis (loses jobs)",
    ],
)
def test_options_in_any_shape(options):
    assert adr(f"# Q\n\n{PARTS}\n{options}").ruled_out == (("Redis", "loses jobs"),)


@pytest.mark.parametrize(
    ("decision", "lost"),
    [
        ('Chosen option: "Kafka", because Redis loses jobs.', ["Redis", "PostgreSQL"]),
        ("We go with option 2.", ["Kafka", "PostgreSQL"]),
        ("We will use Postgres rather than Kafka.", ["Kafka", "Redis"]),
        ("Replace Redis with Kafka.", ["Redis", "PostgreSQL"]),
        ("We will use Kafka and Redis.", ["PostgreSQL"]),
        ("We will not use Kafka.", ["Kafka"]),
        ("We take the cheapest.", []),
    ],
)
def test_the_winner_is_never_ruled_out(decision, lost):
    record = adr(f"# Q\n\n## Options\n\n- Kafka\n- Redis\n- PostgreSQL\n\n## Decision\n\n{decision}")
    assert [option.option for option in record.ruled_out] == lost


def test_a_winner_among_the_alternatives_is_not_ruled_out():
    options = "## Alternatives\n\n### Redis\n\nRejected: loses jobs\n\n### A log\n\nDurable."
    assert adr(f"# Q\n\n{PARTS}\n{options}").ruled_out == (("Redis", "loses jobs"),)


def test_a_title_and_a_paragraph_are_a_record_in_an_adr_folder_only():
    text = "# Pick a queue\n\nKafka, because jobs get lost."
    assert adr(text).why == "Kafka, because jobs get lost."
    assert read_adrs("docs/0007-pick-a-queue.md", text, dict) == []


def test_a_y_statement():
    text = (
        "# Q\n\n> In the context of jobs, facing loss,\n> we decided for [Kafka](https://k.example) to achieve safety."
    )
    assert adr(text).why == "We decided for Kafka to achieve safety."


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("docs/adr/README.md", f"# Records\n{PARTS}"),
        ("docs/adr/0000-template.md", f"# Q\nStatus: accepted\n{PARTS}"),
        ("docs/adr/0000-start.md", f"# {{short title}}\n{PARTS}"),
        ("docs/adr/writing.md", "# How to write\n\nKeep it short."),
        ("docs/01-install.md", "# 1. Install\n\n## Background\n\nx\n\n## Options\n\n- a\n- b"),
        ("specs/001-login.md", "# Login\n\nStatus: approved\n\n## Context\n\nx\n\n## Decisions\n\n- a"),
        ("_posts/2026-03-01-queues.md", f"---\ndate: 2026-03-01\n---\n# Queues\n{PARTS}"),
        ("docs/making-decisions.md", "# Deciding\n\n## 1. Discuss\n\nTalk.\n\n## 2. Vote\n\nCount."),
        ("docs/decisions.md", "# Deciding\n\n## Voting\n\nCount.\n\n## Appeals\n\nAsk."),
        ("docs/decisions.md", "# Index\n\n| ID | Title |\n|-|-|\n| [1](adr/1.md) | Use Kafka |"),
        ("docs/decisions.md", "# Index\n\n- [ADR-1: Use Kafka](adr/1.md)\n- [ADR-2: No Redis](adr/2.md)"),
    ],
)
def test_not_a_record(file, text):
    assert read_adrs(file, text, dict) == []


@pytest.mark.parametrize(
    "file",
    ["ops/007-queue.md", "adr/0007-use-a-template-engine.md", "adr/0007-queue/README.md", "decisions.md"],
)
def test_a_record_in_an_unusual_place(file):
    assert classify(file)
    assert adr(f"# Q\n\nStatus: accepted\n\n{PARTS}", file).title == "Q"


@pytest.mark.parametrize(
    "text",
    [
        "## 2026-03-01 — Use Kafka\n\nJobs get lost.\n\n## 2026-03-02: Keep cron\n\nIt works.",
        "## Queues\n\n### ADR-1: Use Kafka\n\nDate: 2026-03-01\n\n#### Rationale\n\nJobs get lost.\n\n"
        "### ADR-2: Keep cron\n\nIt works.\n\n## Template\n\n### ADR-N: Title\n\n**Decision:** x",
        "## D1 (2026-03-01)\n- Decision: Use Kafka\n- Why: Jobs get lost.\n## D2\n- Decision: Keep cron",
        "| Date | Decision | Why |\n|-|-|-|\n| 2026-03-01 | Use Kafka | Jobs get lost. |\n| | Keep cron | |",
        "## Decision 1: Use Kafka\n**Date**: 2026-03-01\n**Why**: Jobs get lost.\n## Decision: Keep cron\nIt works.",
        "- 2026-03-01: **Use Kafka** — Jobs get lost.\n- 2026-03-02: Keep cron",
        "## 2026-03-01\n\n- **Use Kafka**: Jobs get lost.\n- Keep cron\n\n## Open questions\n\n- Use Go?",
        "## Decision\n\n*\n\n## Decision\n\n[2026-03-01 10:00:00] - Use Kafka\n\n## Rationale\n\nJobs get lost.\n\n"
        "[2026-03-02 10:00:00] - Keep cron\n\n## Decision\n\nLeave it.",
    ],
)
def test_logs_in_any_shape(text):
    first, second = log(f"# Decisions\n\nWhat we chose.\n\n{text}")
    assert (first.title, first.created, first.why) == ("Use Kafka", "2026-03-01", "Jobs get lost.")
    assert (first.id, second.title) == (derived_id("DECISIONS.md", "Use Kafka"), "Keep cron")


def test_entries_keep_their_own_status_line_and_id():
    old, new = log("# Log\n## D-1: Queue\nStatus: superseded by D-2\n\nRedis.\n## D-2: Queue\nKafka.\n")
    assert (old.status, old.superseded_by, new.status) == ("superseded", (new.id,), "accepted")
    assert (new.body, new.extra) == ("Kafka.", {"line": "6"})
    assert old.id != new.id


FRAGMENTS = [
    "\n", "\n\n", "# ", "## ", "### ", "- ", "  - ", "> ", "**", "~~", "|", "\n|-|-|\n", "---\n", "```", ": ", "[",
    "](", ")", "Status", "Decision", "Options", "Alternatives", "Option 1", "Cons", "Date", "05/02/2018", "2026-03-01",
    "ADR-1", "Superseded by ", "Chosen option: ", "x.md", PARTS, "\n## Options\n", "\n| a | b |\n|-|-|\n| ",
]  # fmt: skip


@settings(deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4), max_size=40), st.sampled_from([FILE, "adr.md"]))
def test_any_text_is_read(parts, file):
    records = read_adrs(file, "".join(parts), dict)
    assert len({record.id for record in records}) == len(records)
    for record in records:
        assert record.title and "\n" not in record.title + record.why
        assert record.status in ("accepted", "proposed", "rejected", "superseded", "deprecated")


@pytest.mark.parametrize("file", [FILE, "DECISIONS.md"])
@pytest.mark.parametrize("unit", ["[", "*a ", " ", "1", "> ", "## Decision\n", "Status: x\n", "- a\n", "<!--", "\n"])
def test_repetitive_text_is_quick(file, unit):
    started = time.process_time()
    read_adrs(file, f"# Q\n\n{PARTS}\n## Options\n\n" + unit * (60_000 // len(unit)), dict)
    assert time.process_time() - started < 5


@pytest.mark.parametrize(
    ("decision", "lost"),
    [("We will use C#.", ["C", "C++"]), ('Chosen option: "C++"', ["C", "C#"]), ("We will use C.", ["C++", "C#"])],
)
@pytest.mark.parametrize("detail", ["", ": known here"])
def test_signs_tell_options_apart(decision, lost, detail):
    record = adr(f"# Q\n\n## Options\n\n- C{detail}\n- C++{detail}\n- C#{detail}\n\n## Decision\n\n{decision}")
    assert [option.option for option in record.ruled_out] == lost


@pytest.mark.parametrize("options", ["", "## Options\n\n- MongoDB\n- Postgres\n- Redis"])
@pytest.mark.parametrize(
    ("decision", "lost"),
    [
        ("We will not use MongoDB.", [("MongoDB", "")]),
        ("We won't adopt MongoDB because we need joins.", [("MongoDB", "we need joins")]),
        ("We decided against MongoDB or Redis.", [("MongoDB", ""), ("Redis", "")]),
        ("Do not use MongoDB for billing.", [("MongoDB for billing", "")]),
        ("We won't use MongoDB unless we must.", []),
        ("We will not use it.", []),
    ],
)
def test_a_refusal_rules_out(options, decision, lost):
    assert list(adr(f"# Q\n\n{options}\n\n## Decision\n\n{decision}").ruled_out) == lost


@pytest.mark.parametrize("rest", ["## Decision\n\nUse GraphQL.", "## Decision\n\nAccepted", ""])
def test_a_status_or_a_list_of_options_is_no_reason(rest):
    assert adr(f"# Use GraphQL\n\n## Status\n\nAccepted\n\n## Options\n\n- GraphQL\n- REST\n\n{rest}").why == ""
