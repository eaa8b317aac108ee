"""The folders from which one document's paths may start."""

import posixpath
import re
from collections.abc import Sequence

from teamlore.checkup.references.mention import Mention
from teamlore.checkup.references.tree import Tree, join
from teamlore.checkup.survey import Document, folder_of, upwards


class Viewpoint:
    def __init__(self, tree: Tree, document: Document) -> None:
        self.tree, self.document = tree, document
        self.own = "" if posixpath.isabs(document.file) or ":" in document.file else posixpath.dirname(document.file)
        self.home = folder_of(f"{self.own}/")
        self.bases = list(dict.fromkeys([self.home, *upwards(self.home), self.own]))
        self._nearby: dict[str, list[str]] = {}

    def readings(self, name: str, bases: Sequence[str]) -> list[str]:
        """The path from each base. It leads out of the repository only if it does so from the document itself."""
        places = list(dict.fromkeys(join(base, name) for base in bases))
        leaves = join(self.own, name).startswith("..")
        return [place for place in places if leaves or not place.startswith("..")]

    def places(self, mention: Mention) -> list[str]:
        """Where the path would be, starting with the reading of which most exists."""
        name = posixpath.join(mention.folder, mention.name)
        bases = [""] if name[0] == "/" else [*self.bases, *self.folders_nearby(mention)]
        depths = {join(base, name): self._depth(base, join(base, name)) for base in bases}
        return sorted(self.readings(name, bases), key=lambda place: -depths[place])

    def anchor(self, mention: Mention) -> int:
        """How many folders at the start of the path exist."""
        name = posixpath.join(mention.folder, mention.name)
        if name.startswith("../"):
            return self._depth(join(self.own, re.sub(r"[^./].*", "", name)).strip("."), join(self.own, name))
        return max(self._depth(base, join(base, name)) for base in ([""] if name[0] == "/" else self.bases))

    def folders_nearby(self, mention: Mention) -> list[str]:
        """The folders that the sentence, the list or the headings have already named."""
        text = " ".join((*mention.headings[-2:], mention.first_item, mention.lead, mention.before))
        if text not in self._nearby:
            self._nearby[text] = self._folders_in(text)
        return self._nearby[text]

    def _folders_in(self, text: str) -> list[str]:
        words = reversed(re.findall(r"(?<![\w./-])[\w.-]++/[\w./-]*+", text))
        places = (join(base, word) for word in words for base in self.bases)
        return [place for place in places if place in self.tree.folders]

    def _depth(self, base: str, place: str) -> int:
        """How many of a path's own folders exist, read from `base`."""
        deepest = self.tree.deepest(place)
        return max(0, len(deepest.split("/")) - len(base.split("/")) + (not base)) if deepest else 0
