"""Which of the paths, links and imports in a document lead nowhere."""

import posixpath
import re
from collections.abc import Sequence
from itertools import groupby

from teamlore.checkup.references import names
from teamlore.checkup.references.belief import judged
from teamlore.checkup.references.layouts import missing_entries
from teamlore.checkup.references.mention import Mention, Missing
from teamlore.checkup.references.tree import join
from teamlore.checkup.references.viewpoint import Viewpoint

# A file of the same name in one of these is a leftover or a sample, not the one that was meant.
_ASIDE = re.compile(r"(?:^|/)[._]?(?:archived?|archives|attic|deprecated|legacy|old|backups?)/")
_MOST_NAMESAKES = 50


def missing_paths(view: Viewpoint, mentions: Sequence[Mention]) -> list[Missing]:
    written = [each for each in mentions if each.form in ("code", "word", "argument")]
    describes_home = bool(view.home) and any(_is_at_home(view, each) for each in written)
    absent = [each for each in written if not _exists(view, each, describes_home)]
    found = [missing for each in absent if (missing := judged(view, each))]
    if _is_about_another_project(view, written, absent):
        found = [each._replace(belief="possible") for each in found]
    found += filter(None, (_broken(view, each) for each in mentions if each.form in ("link", "import")))
    for _, entries in groupby((each for each in mentions if each.form == "entry"), lambda each: each.drawing):
        found += missing_entries(view, list(entries))
    return found


def _is_at_home(view: Viewpoint, mention: Mention) -> bool:
    name = posixpath.normpath(mention.name)
    return name.lower() not in names.CONVENTIONS and name[0] != "." and join(view.home, name) in view.tree.files


def _is_about_another_project(view: Viewpoint, written: list[Mention], absent: list[Mention]) -> bool:
    """A borrowed rule or a template names many paths, and hardly any of them is here."""
    if view.document.type in ("instructions", "record") and not view.home:
        return False
    named = {each.name for each in written if "/" in each.name and names.ending(each.name)}
    gone = named & {each.name for each in absent if view.anchor(each) < 2}
    return len(named) >= 4 and len(gone) > len(named) * 0.9


def _broken(view: Viewpoint, mention: Mention) -> Missing | None:
    tree, name = view.tree, mention.name
    places = tuple(view.readings(name, [""] if name[0] == "/" else [view.own, *view.bases]))
    # A documentation site leaves endings off, or changes them.
    spellings = (each for place in places for each in (place, f"{place.removesuffix('.html')}.md", f"{place}.mdx"))
    if name[0] == "~" or any(map(tree.has, spellings)) or re.search(r"[*{<$]", name):
        return None
    rooted = any(tree.deepest(place) for place in (join(view.home, name), join("", name)))
    if (name[0] == "/" and not rooted) or re.match(r"[\w-]+(?:\.[\w-]+)*\.(?:com|org|io|dev|net)(?:/|$)", name):
        return None
    if mention.form == "import":
        if view.document.type not in ("instructions", "rule", "skill"):
            return None
        if view.document.type != "instructions" and tree.ending_in(name):
            return None
        # `@scope/package.js` looks the same.
        if not rooted and name[0] != "." and names.ending(name) not in names.PROSE and "/" in name:
            return Missing(mention, places, "possible")
    is_file = names.ending(name) or re.search(r"(?:file|LICENSE|README)$", name)
    if names.is_made_up(name) or not (is_file or rooted or name[0] == "." or name[-1] == "/"):
        return Missing(mention, places, "possible")
    return Missing(mention, places, "sure")


def _exists(view: Viewpoint, mention: Mention, describes_home: bool) -> bool:
    tree, path = view.tree, mention.name
    if _has_changed_shape(view, mention):
        return False
    spellings = {path, join(mention.folder, path), join(mention.maybe_in or mention.folder, path)}
    places = [place for name in spellings for place in view.readings(name, view.bases)]
    if any(tree.has(place) or _has_template(view, place) for place in places):
        return True
    tail = re.sub(r"^(?:\.{0,2}/)+", "", posixpath.normpath(path))
    found = tree.ending_in(tail)
    if not found and (symbol := re.fullmatch(r"(.*/.*\w)\.(?:[A-Z]\w+|\w+_\w+|m?js)", tail)):
        found = tree.ending_in(symbol[1])  # `pkg/log.Logger`, or TypeScript imported as `.js`
    if not _ASIDE.search(view.document.file):
        found = [each for each in found if not _ASIDE.search(each[: -len(tail)])]
    if not found or names.is_pattern(tail):
        return bool(found)
    if "/" not in tail:
        return not describes_home or _is_within_reach(view, mention, found)
    # Its first folder is here, so it starts here, unless the document speaks of the place that has it.
    if view.anchor(mention) and names.ending(tail) and not mention.folder:
        holders = (each[: -len(tail)].rstrip("/").rpartition("/")[2] for each in found)
        return any(holder.lower() in view.document.text.lower() for holder in holders)
    return True


def _has_changed_shape(view: Viewpoint, mention: Mention) -> bool:
    """In the folder under discussion, a listed module has become a package or has another ending."""
    name, files = mention.name, view.tree.files
    if not mention.subject or "/" in name or names.ending(name) not in names.SOURCE:
        return False
    nearby, stem = view.folders_nearby(mention), name.rpartition(".")[0]
    if any(join(folder, name) in files for folder in (view.home, "", *nearby)):
        return False
    shapes = ("/__init__.py", "/mod.rs", "/index.ts", "/index.js", ".ts", ".tsx", ".json")
    return any(join(folder, stem + shape) in files for folder in nearby for shape in shapes)


def _has_template(view: Viewpoint, place: str) -> bool:
    """Each person makes their own `config.yml` from `config.example.yml`."""
    stem, end = posixpath.splitext(place)
    marks = (".example", ".sample", ".template", ".dist", ".in")
    return any(each in view.tree.files for mark in marks for each in (place + mark, stem + mark + end))


def _is_within_reach(view: Viewpoint, mention: Mention, found: list[str]) -> bool:
    """A guide that lists its own folder's files does not mean a namesake on the far side of the repository."""
    if not mention.subject or view.document.type != "instructions":
        return True
    name = mention.name.strip("/")
    nearby = view.folders_nearby(mention)
    if any(each.startswith(f"{folder}/") for each in found for folder in (view.home, *nearby)):
        return True
    if nearby:
        return False
    # A test has its subject's name, and lives apart from it.
    spelled_out = any(each in view.document.text for each in found[:_MOST_NAMESAKES])
    return spelled_out or bool(re.search(r"test|spec", name)) or (len(found) == 1 and names.ending(name) != "md")
