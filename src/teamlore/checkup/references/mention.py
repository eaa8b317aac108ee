"""One thing that a document names, and what is found to be wrong with it."""

from typing import Literal, NamedTuple

# How it is written: in a code span, in plain words, as a link or an @import, as the argument of a command, as an
# entry in a drawing of folders, or as the name of a script.
Form = Literal["code", "word", "link", "import", "argument", "entry", "script"]
# `sure` and `likely` are reported as they stand. `possible` is reported only if git remembers the path.
Belief = Literal["sure", "likely", "possible"]


class Mention(NamedTuple):
    form: Form
    name: str
    line: int
    before: str = ""  # The words on either side of it.
    after: str = ""
    lead: str = ""  # What introduces its list or its fence.
    first_item: str = ""  # The item that opens its list.
    headings: tuple[str, ...] = ()
    subject: bool = False  # It is what a list item, a table row or a heading is about.
    folder: str = ""  # Where a command runs, if it says.
    maybe_in: str = ""  # Where it runs if an earlier `cd X && …` was meant to last.
    tool: str = ""  # For a script: the words that run it, such as `npm run`.
    written: str = ""  # For a script: the command as the document has it, up to the script's name.
    then: str = ""  # For a script: the next word, which is the recipe if this one is a module.
    package: str = ""  # For a script: the workspace that it names.
    drawing: int = 0  # For an entry: the line that opens its fence.


class Missing(NamedTuple):
    """A mention that the repository does not bear out."""

    mention: Mention
    places: tuple[str, ...]  # Where it would be, likeliest first.
    belief: Belief
    similar: str = ""  # For a script: one that is defined, and is nearly the same.
    why: str = ""  # For a script: what is wrong, if not just that the first of `places` lacks it.
    traced: str = ""  # One of `places` that only git's history suggests.
