"""Which of the paths and links in a document lead nowhere, and what git knows of each."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from teamlore.checkup import names
from teamlore.checkup.document import Document
from teamlore.checkup.references.history import History
from teamlore.checkup.references.mention import Mention, Missing
from teamlore.checkup.tree import Tree, folder_of, join, upwards

_MOST_NAMESAKES = 50


class Viewpoint:
    """The repository as one document sees it."""

    def __init__(self, tree: Tree, past: History, document: Document) -> None:
        self.tree, self.past, self.document = tree, past, document
        own = "" if posixpath.isabs(document.file) or ":" in document.file else posixpath.dirname(document.file)
        self.home = folder_of(f"{own}/")
        self.bases = list(dict.fromkeys([own, *upwards(self.home)]))

    def missing(self, mentions: list[Mention]) -> Iterator[Missing]:
        """`mentions` are those of one passage."""
        if mentions and mentions[0].form == "entry":
            mentions = self._drawn(mentions)
        for mention in mentions:
            readings = [join(base, mention.name) for base in self._bases_of(mention)]
            # It leads out of the repository only if it does so from the document itself.
            places = (readings[0], *(each for each in readings[1:] if not each.startswith("..")))
            if any(map(self.tree.has, places)) or self._is_elsewhere(mention, places):
                continue
            if was := next((place for place in places if place in self.past.removals), ""):
                # A bare name may be that of a file which the reader is to make, or has in another project.
                is_data = names.ending(was) in names.DATA and was[0] != "."
                is_open = "/" not in mention.name and (self.document.travels or (is_data and mention.is_in_words))
                yield Missing(mention, places, was, "" if is_open else self.past.removals[was])
            elif not names.is_made_up(mention.name) and not names.is_made(mention.name):
                yield from self._unproved(mention, places)

    def _bases_of(self, mention: Mention) -> list[str]:
        if self._is_listed_here(mention):
            return [self.home, ""]
        # A drawing starts wherever its top folder is.
        tops = self.tree.ending_in(mention.name.partition("/")[0]) if mention.form == "entry" else []
        return [*self.bases, *(posixpath.dirname(top) for top in tops[:_MOST_NAMESAKES])]

    def _unproved(self, mention: Mention, places: tuple[str, ...]) -> Iterator[Missing]:
        name, end = _tail(mention), names.ending(mention.name)
        is_a_kind = name.lower() in names.CONVENTIONS or name.startswith(".")  # Such as `.test.ts`.
        if is_a_kind and mention.form not in ("link", "import") and "/" not in mention.name:
            return
        is_plain = mention.form != "word" or mention.subject
        gone = [each for each in self.past.removed.named(name) if each.startswith(self.home)]
        if gone and not self.document.travels and is_plain and ("/" in name or (end and end not in names.DATA)):
            yield Missing(mention, (*places, gone[0]), gone[0] if len(gone) == 1 else "")
        elif (end or mention.name.endswith(("/", "file"))) and self._looks_like_ours(mention, name, end):
            yield Missing(mention, places)

    def _looks_like_ours(self, mention: Mention, name: str, end: str) -> bool:
        """Whether a path that git never saw was meant as one in this repository."""
        if mention.form in ("link", "import"):
            return not mention.name.startswith("/") and (not self.document.travels or mention.form == "link")
        if self.document.travels:  # It answers only for its own files.
            return "/" in name and join(self.bases[0], name.partition("/")[0]) in self.tree.folders
        # Settings and data are often the reader's own, unless a command gives one a particular name.
        is_particular = mention.form == "argument" and bool(re.search(r"\w[.-]\w", name.removesuffix(f".{end}")))
        is_state = (end in names.DATA or (name[0] == "." and not end)) and not is_particular
        if mention.form == "entry" or self._is_anchored(name):
            return not is_state or mention.subject
        # Where git has a history to tell, a name that it never saw and that starts nowhere is most often no path.
        is_named = mention.subject or mention.form == "argument" or (mention.form == "code" and end in names.SOURCE)
        if self.past.removals or not is_named or is_state or (mention.form, end) == ("word", "js"):
            return False
        return is_particular or (any(each.endswith(f".{end}") for each in self.tree.files) if end else mention.subject)

    def _is_listed_here(self, mention: Mention) -> bool:
        """A guide that lists its own folder's files does not mean a namesake in another. Tests may live apart."""
        return mention.subject and not re.search("/.|test|spec", mention.name) and self._lists_its_folder

    @cached_property
    def _lists_its_folder(self) -> bool:
        named = set(re.findall(r"`(\w[\w.-]*)[\w./-]*`", self.document.text))
        here = (name for name in named if join(self.home, name) in self.tree.files)
        return self.document.type == "instructions" and any(name.lower() not in names.CONVENTIONS for name in here)

    def _is_anchored(self, name: str) -> bool:
        return "/" in name and any(join(base, name.partition("/")[0]) in self.tree.folders for base in self.bases)

    def _is_elsewhere(self, mention: Mention, places: tuple[str, ...]) -> bool:
        """Documents leave off a path's first folders or its ending, and name what is copied from a template."""
        name = _tail(mention)
        stem, end = posixpath.splitext(name)
        spellings = [f"{name}.example", f"{stem}.example{end}", f"{name}.dist"]
        if end in ("", ".js", ".html"):
            spellings += [f"{stem}.{each}" for each in ("md", "ts", "tsx", "js", "py", "rs")]
        if any(map(self.tree.ending_in, spellings)):
            return True
        found = self.tree.ending_in(name)[:_MOST_NAMESAKES]
        found = [each for each in found if not re.search(r"(?:^|/)[._]?(?:archived?|legacy|old)/", each[: -len(name)])]
        if not found or mention.form == "link" or (mention.form == "import" and self.document.type == "instructions"):
            return False
        if "/" not in name:
            inside = (each for each in self.tree.ending_in(name) if not self.home or each.startswith(f"{self.home}/"))
            return not self._is_listed_here(mention) or any(inside)
        if mention.form == "entry" or not (self._is_anchored(name) or any(map(self.past.moved_to, places))):
            return True
        # It could start here, so it does, unless the document speaks of the place that has it.
        holders = (each[: -len(name)].rstrip("/").rpartition("/")[2] for each in found)
        return any(holder.lower() in self.document.text.lower() for holder in holders)

    def _drawn(self, entries: list[Mention]) -> list[Mention]:
        """The entries whose folder is there. A drawing of which little is here shows a plan, or some other place."""
        top = entries[0].name.partition("/")[0]
        if not self.tree.ending_in(top) and top not in self.past.removals:  # It stands for the repository.
            entries = [each._replace(name=each.name.removeprefix(f"{top}/")) for each in entries[1:]]
        folders = {each.name: posixpath.dirname(_tail(each)) for each in entries}
        reached = [each for each in entries if not folders[each.name] or self.tree.ending_in(folders[each.name])]
        there = sum(bool(self.tree.ending_in(_tail(each))) for each in reached)
        return [each for each in reached if each.name] if there >= max(2, len(reached) * 0.4) else []


def _tail(mention: Mention) -> str:
    return re.sub(r"^(?:\.{0,2}/)+", "", posixpath.normpath(mention.name))
