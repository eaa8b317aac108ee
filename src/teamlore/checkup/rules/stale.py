"""The `stale-reference` rule.

An error needs proof: git saw the thing go and the line does not know of that, or a host tries to import it.
"""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import cache

from teamlore.checkup.references import history, names
from teamlore.checkup.references.history import UNCOMMITTED, History
from teamlore.checkup.references.mentions import MAY_NAME, mentions
from teamlore.checkup.references.paths import Missing, Viewpoint
from teamlore.checkup.references.scripts import Scripts
from teamlore.checkup.references.tree import Tree
from teamlore.checkup.rules import imports
from teamlore.checkup.rules.prose import quote
from teamlore.checkup.survey import Document, Survey
from teamlore.records.finding import Finding, Severity
from teamlore.text import front_matter


def stale_references(survey: Survey) -> Iterator[Finding]:
    past = History(survey)
    suspects = list(_suspects(survey, past))
    ignored = history.ignored(survey.root, {place for _, each in suspects for place in each.places})
    proved = [(document, each) for document, each in suspects if each.commit and not os.path.isabs(document.file)]
    earlier = past.texts(
        {(commit, document.file) for document, each in proved for commit in (each.commit, UNCOMMITTED)}
    )
    imported = cache(lambda: set(imports.attempted(survey)))
    for document, missing in suspects:
        # Beside a guide that git ignores, everything is ignored, which says nothing about this path.
        own = "" if document.file in survey.files else posixpath.dirname(document.file)
        if any(place in ignored and not place.startswith(f"{own}/") for place in missing.places):
            continue
        now = past.moved_to(missing.was) if missing.was else None
        unaware = bool(missing.commit) and _is_unaware(document, missing, now, earlier)
        fails_to_load = missing.mention.form == "import" and (document.file, missing.mention.name) in imported()
        if unaware or not missing.mention.wording:
            yield _finding(document, missing, now, is_error=(unaware or fails_to_load) and _binds(document, missing))


def _suspects(survey: Survey, past: History) -> Iterator[tuple[Document, Missing]]:
    tree = Tree(survey)
    scripts = Scripts(survey, tree, past)
    for document in filter(_is_current, survey.documents):
        for missing in _missing(Viewpoint(tree, past, document), scripts):
            # What git has seen go was real, so only plain words can excuse it.
            if missing.mention.wording != "absent" if missing.commit else not missing.mention.wording:
                yield document, missing


def _is_current(document: Document) -> bool:
    record = document.record
    if document.type == "record":
        is_live = record and record.is_live and record.kind in ("decision", "note")
        return bool(is_live and MAY_NAME.search(document.text, len(front_matter.of(document.text))))
    return bool(record) or document.type != "adr"


def _missing(view: Viewpoint, scripts: Scripts) -> Iterator[Missing]:
    document = view.document
    for passage in document.passages:
        found = [each for each in mentions(passage) if each.form == "link" or document.type != "adr"]
        if os.path.isabs(document.file):  # A host's memory links to its other files, which lie beside it.
            found = [each for each in found if not os.path.exists(f"{os.path.dirname(document.file)}/{each.name}")]
        yield from view.missing([each for each in found if each.form != "script"])
        runs = (missing for each in found if each.form == "script" for missing in scripts.missing(each))
        yield from (each for each in runs if each.commit or document.type != "skill")


def _is_unaware(document: Document, missing: Missing, now: str | None, earlier: Mapping[tuple[str, str], str]) -> bool:
    """A line that was written after the thing went may be telling of that, in any words and any language."""
    line = document.rows[missing.mention.line - 1].strip()
    if line in earlier.get((missing.commit, document.file), ""):
        return True
    is_undated = (UNCOMMITTED, document.file) not in earlier
    ignores_the_move = now and posixpath.basename(now) not in document.text
    return bool(is_undated or ignores_the_move) and not missing.mention.wording


def _binds(document: Document, missing: Missing) -> bool:
    """History, what is private to one person, and what comes and goes must not fail the team's check."""
    is_history = document.type == "adr" or re.search(r"(?:^|/)[._]?archived?s?/", document.file)
    record = document.record
    is_a_plan = record and (record.kind == "decision" or record.type in ("pending", "done"))
    comes_and_goes = missing.mention.wording == "elsewhere" or names.is_made(missing.was)
    return not (is_history or is_a_plan or comes_and_goes or os.path.isabs(document.file))


def _finding(document: Document, missing: Missing, now: str | None, *, is_error: bool) -> Finding:
    mention, line = missing.mention, document.rows[missing.mention.line - 1]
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
    severity: Severity = "error" if is_error else "warning"
    return Finding("stale-reference", severity, document.file, mention.line, message, quote(line), fix, mended)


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
