"""The `*** Begin Patch` format in which several hosts edit files."""

from teamlore.hosts.events import Edit

END = "*** End Patch"
_HEADINGS = ("*** Add File", "*** Update File", "*** Delete File")


def read_patch(patch: str) -> tuple[Edit, ...]:
    """One edit for each hunk, with its context. A file that is deleted, or moved away, is written empty."""
    sections: list[tuple[str, str, list[str]]] = []
    for line in patch.replace("\r\n", "\n").split("\n"):
        # Within an update, a line that starts with a space is the file's own text.
        updating = bool(sections) and sections[-1][0] == "*** Update File"
        heading, _, path = (line if updating else line.lstrip()).partition(":")
        if heading in _HEADINGS and path.strip():
            sections.append((heading, path.strip(), []))
        elif line.rstrip() == END:
            sections.append((END, "", []))
        elif sections:
            sections[-1][2].append(line)
    return tuple(edit for heading, path, lines in sections if path for edit in _edits(heading, path, lines))


def _edits(heading: str, path: str, lines: list[str]) -> list[Edit]:
    if heading != "*** Update File":
        return [Edit(path, _side(lines, "+"))]
    hunks: list[list[str]] = [[]]
    for line in lines:
        if line.startswith("@@"):
            hunks.append([])
        elif not line.startswith("***"):
            hunks[-1].append(line or " ")
    edits = [Edit(path, _side(hunk, "+ "), _side(hunk, "- ")) for hunk in hunks if hunk] or [Edit(path, "", "")]
    target = next((line.partition(":")[2].strip() for line in lines if line.startswith("*** Move to:")), "")
    if target and target != path:
        return [Edit(path), *(edit._replace(path=target, source=path) for edit in edits)]
    return edits


def _side(lines: list[str], signs: str) -> str:
    return "".join(f"{line[1:]}\n" for line in lines if line.startswith(tuple(signs)))
