"""Prompts are templates. A file `.lore/prompts/NAME.md` takes the place of the built-in one."""

from importlib.resources import files
from string import Template

from teamlore.errors import LoreError, Unreadable
from teamlore.store.place import Place
from teamlore.text.plain import decode

FOLDER = ".lore/prompts"


def render(place: Place, name: str, /, **values: object) -> str:
    """The template with each `$name` filled in. Any other `$`, as in `$HOME`, stays as typed, and so do the values."""
    return Template(source(place, name)).safe_substitute(values)


def source(place: Place, name: str) -> str:
    """The text of the template in force."""
    file = f"{FOLDER}/{name}.md"
    data = place.read(file)
    if data is None:
        return files("teamlore").joinpath("templates", "prompts", f"{name}.md").read_text("utf-8")
    try:
        text = decode(data).text
    except Unreadable as error:
        raise error.at(file) from None
    if not text.strip():
        raise LoreError(f"{file} is empty. Write the prompt in it, or delete it to use the built-in one.")
    return text
