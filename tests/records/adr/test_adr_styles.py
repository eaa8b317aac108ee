"""Whole records in styles that the corpus lacks, AsciiDoc and reStructuredText among them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from teamlore.records.adr.names import classify
from teamlore.records.adr.read import read_adrs
from teamlore.text.ids import derived_id

ANTORA = """\
= ADR-7: Pick a queue
Ana Ruiz <ana@example.com>
:toc:
:revdate: 2026-03-01
:status: Superseded by xref:0015-next.adoc[the next one]
:broker: Kafka

// Status: accepted
[[context]]
== Context

Jobs get lost.

[source,yaml]
----
== Decision
----

== Considered options

. *Kafka*: durable
. *Redis*: loses jobs

== Decision

We will use https://kafka.example[{broker}].
"""
ARC42 = """\
== 7. Pick a queue

[cols="1h,3"]
|===
|Status
|[.line-through]#Accepted# Withdrawn

|Date
|01.03.2026
|===

=== Problem

Jobs get lost.

=== Alternatives

Redis:: loses jobs

=== Decision

We will use Kafka.
"""
SPHINX = """\
.. _queue:

#################
0007 Pick a queue
#################

:Date: 2026-03-01

Status
******

**Provisional**

Context
*******

Jobs get lost.

.. code-block:: text

   Status: accepted

Decision
********

We will use `Kafka <https://kafka.example>`_.

Rejected Alternatives
*********************

Redis
=====

loses jobs
"""
WIKI_EXPORT = """\
<h1>Pick a queue</h1>
<table>
  <tbody>
    <tr><th>Status</th><td><span class="lozenge">DECIDED</span></td></tr>
    <tr><th>Date</th><td><p>1 Mar 2026</p></td></tr>
  </tbody>
</table>

## Background

Jobs get lost.

## Options considered

| | Option 1: Kafka | Option 2: Redis |
|-|-|-|
| Pros | durable | simple |
| Cons | heavy | loses jobs |

## Outcome

We will use Kafka.
"""
CHANGELOG_FIRST = """\
# ADR 007: Pick a queue

## Changelog

- 2026-03-01: First draft

## Status

ABANDONED Not Implemented

## Context

Jobs get lost.

## Alternatives

Redis
: loses jobs

## Decision

We will use Kafka.
"""
MKDOCS = """\
---
date: 2026-03-01
---
# Pick a queue

!!! warning

    This decision is no longer valid.

## Context

Jobs get lost.

## Options

- :white_check_mark: Kafka
- :x: Redis: loses jobs

## Decision

We will use Kafka.
"""


def adr(text, ending):
    file = f"docs/adr/0007-queue.{ending}"
    assert classify(file)
    [record] = read_adrs(file, text, dict)
    return record


@pytest.mark.parametrize(
    ("text", "ending", "status", "date"),
    [
        (ANTORA, "adoc", "superseded", "2026-03-01"),
        (ARC42, "asciidoc", "rejected", "2026-03-01"),
        (SPHINX, "rst", "proposed", "2026-03-01"),
        (WIKI_EXPORT, "md", "accepted", "2026-03-01"),
        (CHANGELOG_FIRST, "md", "rejected", ""),
        (MKDOCS, "md", "deprecated", "2026-03-01"),
    ],
    ids=["antora", "arc42", "sphinx", "wiki", "changelog", "mkdocs"],
)
def test_a_style(text, ending, status, date):
    record = adr(text, ending)
    assert (record.title, record.status, record.created) == ("Pick a queue", status, date)
    assert record.why == "We will use Kafka. Context: Jobs get lost."
    assert record.ruled_out == (("Redis", "loses jobs"),)


@pytest.mark.parametrize(
    "header",
    [
        ":status: rejected", "Status:: Rejected", "Status::\n  Rejected", "*Status:* Rejected", ".Status\nRejected",
        "|===\n|Status |Rejected\n|===", "WARNING: This ADR was rejected.", "[WARNING]\n====\nRejected.\n====",
        "Status\n------\nRejected", "== Status\n* [ ] Accepted\n* [*] Rejected",
    ],
)  # fmt: skip
def test_an_asciidoc_status(header):
    assert adr(f"= Q\n\n{header}\n\n== Decision\n\nUse Kafka.", "adoc").status == "rejected"


@pytest.mark.parametrize(
    "header",
    [
        ":Status: Rejected", ":Status:\n    Rejected", "Status\n    Rejected", ".. warning:: This ADR was rejected.",
        ".. note::\n\n    This ADR was rejected.", ".. decision:: Q\n   :id: q\n   :status: rejected",
        "+--------+----------+\n| Status | Rejected |\n+--------+----------+",
        "====== ========\nStatus Rejected\n====== ========",
        ".. list-table::\n   :widths: 1 3\n\n   * - Status\n     - Rejected",
    ],
)  # fmt: skip
def test_a_restructuredtext_status(header):
    assert adr(f"Queue\n=====\n\n{header}\n\nDecision\n--------\n\nUse Kafka.", "rst").status == "rejected"


@pytest.mark.parametrize(
    ("ending", "link"),
    [
        ("adoc", "link:0015-next.adoc[next]"),
        ("adoc", "<<0015-next.adoc#,next>>"),
        ("rst", ":doc:`0015-next`"),
        ("rst", "`next <0015-next.rst>`_"),
        ("rst", "`the next`_\n\n.. _the next: 0015-next.rst"),
    ],
)
def test_a_link_to_a_successor(ending, link):
    title = "= Queue" if ending == "adoc" else "Queue\n====="
    record = adr(f"{title}\n\n:status: Superseded by {link}\n", ending)
    assert record.superseded_by == (derived_id(f"docs/adr/0015-next.{ending}"),)


def test_a_converted_log_keeps_its_line_numbers():
    text = "Decisions\n=========\n\n.. a comment\n\nD-1: Use Kafka\n--------------\n\nJobs get lost.\n"
    assert [entry.extra for entry in read_adrs("DECISIONS.rst", text, dict)] == [{"line": "6"}]


FRAGMENTS = [
    "\n", "\n\n", "= ", "====", "----", "|===", "|", "::", ".. ", ".. list-table::", "   * - ", "+-+", "== ==", "`",
    ":status: ", "Status", "Decision", '[cols="0"]', "<table>", "<tr>", "<td>", "</table>", "   ", "D-1: x",
]  # fmt: skip


@settings(deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=30), st.sampled_from(["adr/0001-q", "DECISIONS"]))
def test_any_markup_is_read(parts, name):
    for ending in ("adoc", "rst", "md"):
        assert all(record.title for record in read_adrs(f"{name}.{ending}", "".join(parts), dict))
