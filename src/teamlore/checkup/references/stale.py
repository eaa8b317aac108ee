"""The `stale-reference` rule: gather what is missing, let git explain it, and word the findings."""

import os
import posixpath
import re
from collections.abc import Iterator

from teamlore.checkup.references import history, names
from teamlore.checkup.references.history import History
from teamlore.checkup.references.mention import Mention, Missing
from teamlore.checkup.references.mentions import mentions
from teamlore.checkup.references.paths import missing_paths
from teamlore.checkup.references.scripts import Scripts
from teamlore.checkup.references.tree import Tree
from teamlore.checkup.references.viewpoint import Viewpoint
from teamlore.checkup.survey import Document, Survey
from teamlore.records.finding import Finding
from teamlore.text.plain import one_line
from teamlore.text.secrets import mask

_FIXTURE = re.compile(r"(?:^|/)_*(?:fixtures?|testdata|test-data|snapshots)_*/")
_ARCHIVE = re.compile(r"(?:^|/)[._]?archived?s?/")
_EVIDENCE_BYTES = 200


def stale_references(survey: Survey) -> Iterator[Finding]:
    tree = Tree(survey)
    past = History(tree)
    scripts = Scripts(survey, tree, past)
    suspects = [(document, each) for document in survey.documents for each in _missing(document, tree, scripts, past)]
    suspects = [each for each in suspects if each[1].belief != "possible" or any(map(past.had, each[1].places))]
    if not suspects:
        return
    places = {place for _, each in suspects if each.mention.form != "script" for place in each.places}
    ignored = history.ignored(survey.root, [place for place in places if not _is_behind_a_file(place, tree)])
    on_disk = {place for place in places if os.path.lexists(os.path.join(survey.root, place))}
    ignored_names = _ignored_names(survey, tree)
    for document, missing in suspects:
        if missing.mention.form == "script":
            if not _excuse(document, missing.mention):
                yield _script_finding(document, missing)
        elif on_disk.isdisjoint(missing.places) and not _is_ignored(document, missing, ignored, tree):
            yield from _unexcused(document, missing, tree, past, ignored_names)


def _unexcused(
    document: Document, missing: Missing, tree: Tree, past: History, ignored_names: set[str]
) -> Iterator[Finding]:
    excuse = _excuse(document, missing.mention)
    if was := next(filter(past.had, missing.places), None):
        # What git has seen go was real, so only plain words can excuse it.
        if excuse != "absent":
            sure = excuse != "doubt" and _is_proved(document, missing, was)
            yield _path_finding(document, missing, tree, sure, was, past.moved_to(was))
    elif not excuse and missing.mention.name.strip("/") not in ignored_names:
        yield _path_finding(document, missing, tree, missing.belief == "sure", None, None)


def _is_proved(document: Document, missing: Missing, was: str) -> bool:
    """Whether the path that git saw go is surely the one that was meant."""
    name = missing.mention.name
    if missing.belief != "possible":
        return True
    # Many folders have had a `config.json`.
    is_common = was != name and "/" not in name and was == missing.traced and re.fullmatch(r"[a-z]+\.\w+", name)
    return not (is_common or document.type == "skill" or names.is_made(was))


def _traced(missing: Missing, view: Viewpoint, past: History) -> Missing:
    """A name without its folders may be that of a file which git saw go from further down."""
    mention, name = missing.mention, missing.mention.name
    if mention.form not in ("code", "word") or view.document.type == "skill" or any(map(past.had, missing.places)):
        return missing
    if name.lower() in names.CONVENTIONS or names.is_made_up(name) or not (names.ending(name) or name[0] == "."):
        return missing
    if re.match(r" (?:over|instead of|rather than) ", mention.after):
        return missing  # A way to name files.
    was = past.only_one_ending_in(name, view.home)
    if not was or _FIXTURE.search(was) or names.is_made(was):
        return missing
    return missing._replace(places=(*missing.places, was), traced=was)


def _excuse(document: Document, mention: Mention) -> str:
    # Its patterns take longer to compile than a sound repository takes to check.
    from teamlore.checkup.references.wording import excuse

    is_planned = document.record and document.record.type == "pending"
    return excuse(mention) or ("doubt" if is_planned else "")


def _missing(document: Document, tree: Tree, scripts: Scripts, past: History) -> Iterator[Missing]:
    record = document.record
    if document.type == "record" and not (record and record.is_live and record.kind in ("decision", "note")):
        return
    if _FIXTURE.search(document.file) and not os.path.isabs(document.file):
        return
    if document.type == "adr" and not record:
        return
    found = list(mentions(document.lines))
    if document.type == "adr":
        found = [each for each in found if each.form == "link"]
    if os.path.isabs(document.file):
        # A host's memory links to its other files, which lie beside it.
        beside = os.path.dirname(document.file)
        found = [each for each in found if not os.path.exists(os.path.join(beside, each.name))]
    view = Viewpoint(tree, document)
    runs = (scripts.missing(each, document, view.home) for each in found if each.form == "script")
    yield from (_traced(each, view, past) for each in missing_paths(view, found))
    yield from filter(None, runs)


def _is_ignored(document: Document, missing: Missing, ignored: set[str], tree: Tree) -> bool:
    # Beside a guide that git ignores, everything is ignored, which says nothing about this path.
    own = "" if document.file in tree.files else posixpath.dirname(document.file)
    return any(place in ignored and not place.startswith(f"{own}/") for place in missing.places)


def _is_behind_a_file(place: str, tree: Tree) -> bool:
    """Git refuses all of a batch for one path that is outside the repository, or that passes through a link."""
    parent = tree.deepest(place)
    behind = bool(parent) and parent not in tree.folders
    top = os.path.join(tree.root, parent, place[len(parent) :].lstrip("/").partition("/")[0])
    return behind or place.startswith("..") or os.path.islink(top)


def _ignored_names(survey: Survey, tree: Tree) -> set[str]:
    """Each way to shorten an ignored path: `state.md` may well mean the ignored `.agent/state.md`."""
    lines = (line.strip() for file in tree.named(".gitignore") for line in (survey.read(file) or "").split("\n"))
    paths = (line.strip("/*").split("/") for line in lines if line[:1] not in "#!")
    return {"/".join(parts[at:]) for parts in paths for at in range(len(parts))}


def _script_finding(document: Document, missing: Missing) -> Finding:
    mention, file = missing.mention, missing.places[0]
    start, _, end = mention.written.rpartition(mention.name)
    # Where a command names several targets, the finding says which.
    is_one_of_many = mention.tool in ("make", "turbo run") and not start.endswith(f"{mention.tool} ")
    which = f": `{mention.name}`" if is_one_of_many and "cannot run" not in missing.why else ""
    message = f"`{mention.written}`{which} {missing.why or f'is not defined in {file}'}"
    fix = f"Did you mean `{start}{missing.similar}{end}`?" if missing.similar else ""
    fix = fix or "Name the command that does this now, or remove the line."
    return _finding(document, mention, missing.belief == "sure", message, fix)


def _path_finding(
    document: Document, missing: Missing, tree: Tree, sure: bool, was: str | None, now: str | None
) -> Finding:
    mention = missing.mention
    shown = _slashed_like(mention, missing.places[0]) if mention.form == "entry" else mention.name
    subject = {"link": f"The link to `{shown}`", "import": f"The import `@{shown}`"}.get(mention.form)
    if was and mention.form not in ("link", "import") and names.is_pattern(shown) and not names.is_pattern(was):
        fate = f"was renamed to `{now}/`" if now else "was deleted"
        message = f"`{shown}` matches no file: `{was}/` {fate}"
        return _finding(document, mention, sure, message, "Correct the path, or remove the reference.")
    if was and now:
        state, fix = f"was renamed to `{now}`", f"Refer to `{now}`."
    else:
        state = "matches no file" if names.is_pattern(shown) else "does not exist"
        if was:
            state = "was deleted"
        namesakes = tree.named(posixpath.basename(mention.name.rstrip("/")))
        fix = "Correct the path, or remove the reference."
        if len(namesakes) == 1:
            fix = f"Did you mean `{namesakes[0]}`? Nothing else has that name."
    message = f"{subject} is broken: its target {state}" if subject else f"`{shown}` {state}"
    finding = _finding(document, mention, sure, message, fix)
    return finding._replace(replacement=_mended(document, mention, was, now)) if was and now else finding


def _finding(document: Document, mention: Mention, sure: bool, message: str, fix: str) -> Finding:
    # History, and what is private to one person, must not fail the team's check.
    binding = sure and not (document.type == "adr" or _ARCHIVE.search(document.file) or os.path.isabs(document.file))
    # Masked before it is cut: half a secret no longer looks like one.
    line = mask(_line(document, mention))
    start = line.find(mention.name) - _EVIDENCE_BYTES // 2
    if len(line) > _EVIDENCE_BYTES and start > 0:
        line = f"…{line[start:]}"
    evidence = one_line(line, _EVIDENCE_BYTES)
    return Finding(
        "stale-reference", "error" if binding else "warning", document.file, mention.line, message, evidence, fix
    )


def _slashed_like(mention: Mention, path: str) -> str:
    return f"{path}/" if mention.name.endswith("/") else path


def _line(document: Document, mention: Mention) -> str:
    return document.text.split("\n", mention.line)[mention.line - 1]


def _mended(document: Document, mention: Mention, was: str, now: str) -> str | None:
    """The line with the new path, spelled from the same folder as the old one."""
    old = posixpath.normpath(mention.name).lstrip("/")
    if document.type == "adr" or mention.form == "entry" or mention.folder or re.search(r"[\s()]", now):
        return None
    base = posixpath.dirname(document.file) if old.startswith("../") else was.removesuffix(old).rstrip("/")
    new = posixpath.relpath(f"/{now}", f"/{base}")
    if new.startswith("../"):
        new = new if mention.form in ("link", "import") else now
    elif lead := re.match(r"\.?/", mention.name):
        new = lead[0] + new
    whole = rf"(?<![\w./-]){re.escape(mention.name)}(?![\w/-]|\.\w)"
    line, changes = re.subn(whole, lambda _: _slashed_like(mention, new), _line(document, mention))
    return line if changes else None
