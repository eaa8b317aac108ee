"""How likely it is that a name which matches nothing was meant as a path in this repository."""

import posixpath
import re

from teamlore.checkup.references import names
from teamlore.checkup.references.mention import Belief, Mention, Missing
from teamlore.checkup.references.tree import join
from teamlore.checkup.references.viewpoint import Viewpoint

# Other hidden folders hold a tool's state, which comes and goes.
_KEPT_HIDDEN = re.compile(
    r"(?:^|/)\.(?:github/|husky/|circleci/|(?:claude|cursor|agents)/(?:(?:rules|skills|commands|agents)/|.*\.mdc?$))"
)
_SKILL_FOLDERS = ("references", "reference", "scripts", "assets", "templates", "rules")
_SYSTEM_FOLDERS = ("app", "api", "bin", "lib", "etc", "data")  # After a slash: a route, or a path on a server.
_BRANCHES = ("bugfix", "chore", "feat", "feature", "fix", "hotfix", "refactor", "release")
# Files that a project keeps, where another argument may be the reader's own.
_BUILD_INPUT = r"requirements[\w.-]*\.txt|(?:docker-)?compose[\w.-]*\.ya?ml|Dockerfile"
_POINTS = re.compile(r"(?i)\b(?:see|read|refer to|consult|follow|in|from|check|update|edit)\W*$")


def judged(view: Viewpoint, mention: Mention) -> Missing | None:
    path = posixpath.normpath(mention.name)
    if mention.folder and not any(join(base, mention.folder) in view.tree.folders for base in view.bases):
        return None
    places = view.places(mention)
    if names.is_pattern(path):
        return _judged_pattern(view, mention, places)
    belief = _belief(view, mention, path) if "/" in path else _belief_in_name(view, mention, path)
    if names.is_made_up(path) or names.is_made(path):
        belief = "possible"
    if view.document.type == "skill" and belief != "possible":
        # Skills travel between repositories, so only their own files and deep paths are taken at their word.
        own = path.partition("/")[0] in _SKILL_FOLDERS and join(view.own, path.partition("/")[0]) in view.tree.files
        belief = _likely_if("/" in path and names.ending(path) and (own or view.anchor(mention) > 1))
    return Missing(mention, tuple(places), belief)


def _judged_pattern(view: Viewpoint, mention: Mention, places: list[str]) -> Missing | None:
    belief = _likely_if(_is_empty_pattern(view, mention))
    folder = names.fixed_folder(mention.name)
    # Git remembers no pattern, but it may remember the folder that one starts in.
    folders = view.places(mention._replace(name=folder)) if folder.strip("./") else []
    if folders and not any(map(view.tree.has, folders)) and not view.tree.ending_in(folder):
        return Missing(mention, (*folders, *places), belief)
    return Missing(mention, tuple(places), belief) if belief == "likely" else None


def _is_empty_pattern(view: Viewpoint, mention: Mention) -> bool:
    """Only a pattern for source files, under folders that are here, says that such files exist."""
    path = mention.name
    if names.is_made(path) or names.is_made_up(path) or view.document.type == "skill" or mention.form == "word":
        return False
    if names.VARIABLE.search(path.rpartition("/")[2]) or names.ending(path) not in names.SOURCE:
        return False
    return view.anchor(mention) > 0 and "**" not in path


def _belief(view: Viewpoint, mention: Mention, path: str) -> Belief:
    """For a path of several names."""
    end, anchor = names.ending(path), view.anchor(mention)
    first, _, rest = re.sub(r"^(?:\.{0,2}/)+", "", path).partition("/")
    if re.search(r"(?:^|/)\.\w[^/]*/", f"{path}/") and not (anchor and _KEPT_HIDDEN.search(path)):
        is_read = mention.form == "argument" and end in names.PROSE
        return _likely_if(anchor and (end in names.SOURCE or is_read))
    if path[0] == "/" and not (anchor and end and first not in _SYSTEM_FOLDERS):
        return "possible"
    if not end and not mention.name.endswith("/"):
        # Branches, packages, routes and plain words are all written with slashes.
        deep = anchor > 1 or (anchor and first in names.CODE_FOLDERS)
        return _likely_if(mention.form != "word" and deep and "." not in posixpath.basename(path))
    if anchor:
        return _belief_in_anchored(mention, anchor, first, end)
    return _belief_in_unanchored(view, mention, path, first, rest)


def _belief_in_anchored(mention: Mention, anchor: int, first: str, end: str) -> Belief:
    """Its first folder is here."""
    if end in names.DATA:
        return _likely_if(first in names.USUAL_FOLDERS or mention.subject or anchor > 1)
    if mention.form == "word":
        return _likely_if(end)
    return "sure"


def _belief_in_unanchored(view: Viewpoint, mention: Mention, path: str, first: str, rest: str) -> Belief:
    tree, end = view.tree, names.ending(path)
    if mention.form == "word" and not mention.subject:
        return "possible"
    if first in names.USUAL_FOLDERS and not path.startswith("../"):
        return "sure" if end in names.SOURCE | names.PROSE and not tree.named(first) else "likely"
    if end in names.DATA or (end and end not in tree.endings):
        return "possible"
    # It starts in some folder further down, or its top folder has been renamed.
    near = tree.named(first) or ("/" in rest and tree.ending_in(rest)) or view.folders_nearby(mention)
    signs = (near, end, mention.subject)
    return _likely_if(sum(map(bool, signs)) >= 2)


def _likely_if(sign: object) -> Belief:
    return "likely" if sign else "possible"


def _belief_in_name(view: Viewpoint, mention: Mention, name: str) -> Belief:
    """For a file or a folder that is named with no path."""
    end = names.ending(name)
    if mention.form == "word" and not (mention.subject and end in names.SOURCE):
        return "possible"
    if mention.form == "argument" and re.match(_BUILD_INPUT, name):
        return "likely"
    if end in names.DATA:
        return _likely_if(_is_one_of_a_family(view, name))
    if name.lower() in names.CONVENTIONS or name[0] == ".":
        return "possible"
    if not end:
        called_a_folder = re.match(r" (?:director|folder)", mention.after) or name in names.USUAL_FOLDERS
        placed = mention.subject or called_a_folder or view.folders_nearby(mention._replace(headings=()))
        return _likely_if(placed and mention.name.endswith("/") and name not in _BRANCHES)
    if end not in view.tree.endings:
        return "possible"
    pointed_at = mention.subject or mention.form == "argument" or _POINTS.search(mention.before)
    return _likely_if(pointed_at or (end in names.SOURCE and re.search(r"\w[_-]\w", name)))


def _is_one_of_a_family(view: Viewpoint, name: str) -> bool:
    """Settings are often the user's own, but `compose.test.yml` beside `compose.dev.yml` is the team's."""
    first, *middle, end = name.split(".")
    kin = view.tree.ending_in(f"{first}.*.{end}") if first and middle else ()
    return any(posixpath.dirname(each) in view.bases for each in kin)
