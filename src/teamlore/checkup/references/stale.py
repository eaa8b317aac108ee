"""The `stale-reference` rule.

An error needs proof: git saw the thing go and the line does not know of that, or a host tries to import it.
"""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from teamlore.checkup import imports, names
from teamlore.checkup.document import Document
from teamlore.checkup.references.history import UNCOMMITTED, History
from teamlore.checkup.references.mention import Missing
from teamlore.checkup.references.mentions import MAY_NAME, mentions
from teamlore.checkup.references.paths import Viewpoint
from teamlore.checkup.references.scripts import Scripts
from teamlore.checkup.survey import Survey
from teamlore.records.finding import Finding, Severity

_MANY_REMOVALS = 10  # After so many commits that removed files, it says something if git never saw one.


def stale_references(survey: Survey) -> Iterator[Finding]:
    past = History(survey.tree)
    suspects = list(_suspects(survey, past))
    ignored = survey.tree.ignored({place for _, each in suspects for place in each.places})
    proved = ((each.commit, document.file) for document, each in suspects if not os.path.isabs(document.file))
    earlier = past.texts({(commit, file) for last, file in proved if last for commit in (last, UNCOMMITTED)})
    imported = cache(lambda: [names for _, names in imports.followed(survey)])
    for document, missing in suspects:
        # Beside a guide that git ignores, everything is ignored, which says nothing about this path.
        own = "" if document.file in survey.tree.files else posixpath.dirname(document.file)
        if any(place in ignored and not place.startswith(f"{own}/") for place in missing.places):
            continue
        now = past.moved_to(missing.was) if missing.was else None
        support = _support(document, missing, past, earlier)
        is_import = missing.mention.form == "import"
        fails_to_load = is_import and any(missing.mention.name in each.get(document.file, ()) for each in imported())
        is_error = (support == "proof" or fails_to_load) and _binds(document, missing, () if now else past.removals)
        if support:
            yield _finding(document, missing, now, "error" if is_error else "warning")


def _suspects(survey: Survey, past: History) -> Iterator[tuple[Document, Missing]]:
    scripts, kinds = Scripts(survey.tree, past), ("instructions", "rule", "skill", "host-memory")
    adrs = (each for each in survey.of_type("adr") if each.record)
    current = [*survey.of_type(*kinds), *adrs, *survey.documents_of(survey.own("decision", "note"))]
    for document, _ in survey.sifted("references", current, _may_name_things):
        for missing in _missing(Viewpoint(survey.tree, past, document), scripts):
            # What git has seen go was real, so only plain words can excuse it.
            if missing.mention.wording != "absent" if missing.commit else not missing.mention.wording:
                yield document, missing


def _may_name_things(document: Document) -> bool:
    if not document.record or document.type != "record":
        return True
    said = f"{document.record.title} {document.record.body}"
    return bool(MAY_NAME.search(said)) and any(map(mentions, document.passages))


def _missing(view: Viewpoint, scripts: Scripts) -> Iterator[Missing]:
    document = view.document
    for passage in document.passages:
        found = [each for each in mentions(passage) if each.form == "link" or document.type != "adr"]
        if os.path.isabs(document.file):  # A host's memory links to its other files, which lie beside it.
            found = [each for each in found if not os.path.exists(f"{os.path.dirname(document.file)}/{each.name}")]
        yield from view.missing([each for each in found if each.form != "script"])
        runs = (missing for each in found if each.form == "script" for missing in scripts.missing(each))
        yield from (each for each in runs if each.commit or not document.travels)


def _support(document: Document, missing: Missing, past: History, earlier: Mapping[tuple[str, str], str]) -> str:
    """`proof`, `likely` or nothing. A line written after the thing went may be telling of that, in any words."""
    mention, then = missing.mention, earlier.get((missing.commit, document.file), "")
    is_undated = (UNCOMMITTED, document.file) not in earlier and not mention.wording
    if missing.commit and (is_undated or document.rows[mention.line - 1].strip() in then):
        return "proof"
    # A sentence may speak of a plan or of another project, unless git shows that it named a real file.
    was_real = mention.name in then if missing.commit else missing.was and "/" in mention.name
    is_hearsay = mention.is_in_words and not was_real and len(set(past.removals.values())) >= _MANY_REMOVALS
    return "" if mention.wording or is_hearsay else "likely"


def _binds(document: Document, missing: Missing, deleted: Iterable[str]) -> bool:
    """History, what is private to one person, and what comes and goes must not fail the team's check."""
    is_history = document.type == "adr" or re.search(r"(?:^|/)[._]?archived?s?/", document.file)
    record = document.record
    is_a_plan = record and (record.kind == "decision" or record.type in ("pending", "done"))
    # Git cannot keep an empty folder, and one for plans or notes fills up again.
    held = {names.ending(each) for each in deleted if each.startswith(f"{missing.was}/")} - {""}
    comes_and_goes = missing.mention.wording == "elsewhere" or names.is_made(missing.was) or held == {"md"}
    return not (is_history or is_a_plan or comes_and_goes or os.path.isabs(document.file))


def _finding(document: Document, missing: Missing, now: str | None, severity: Severity) -> Finding:
    mention = missing.mention
    state = f"was renamed to `{now}`" if now else "was deleted" if missing.was else "does not exist"
    message, fix = f"`{mention.name}` {state}", f"Refer to `{now}`." if now else "Correct the path, or remove it."
    if mention.form == "link":
        message = f"The link to `{mention.name}` is broken: its target {state}"
    elif mention.form == "import":
        message = f"The import `@{mention.name}` is broken: its target {state}"
    elif mention.form == "script":
        message = f"`{mention.tool} {mention.name}` is {'no longer' if missing.commit else 'not'} defined"
        fix = "Name the command that does this now, or remove the line."
    mended = _mended(document, missing, now) if now and missing.commit else None
    return document.at(mention.line).finding("stale-reference", message, fix, mended, severity)


def _mended(document: Document, missing: Missing, now: str) -> str | None:
    """The line with the new path, spelled from the same folder as the old one."""
    mention = missing.mention
    old = posixpath.normpath(mention.name).lstrip("/")
    if document.type == "adr" or mention.form == "entry" or re.search(r"[\s()]", now):
        return None
    base = posixpath.dirname(document.file) if old.startswith("../") else missing.was.removesuffix(old).rstrip("/")
    new = posixpath.relpath(f"/{now}", f"/{base}")
    if new.startswith("../"):
        new = new if mention.form in ("link", "import") else now
    elif lead := re.match(r"\.?/", mention.name):
        new = lead[0] + new
    whole = rf"(?<![\w./-]){re.escape(mention.name)}(?![\w/-]|\.\w)"
    line, changes = re.subn(whole, lambda _: new + "/" * mention.name.endswith("/"), document.rows[mention.line - 1])
    return line if changes else None
