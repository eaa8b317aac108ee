"""Finding, adding and removing one part of the wiring in a file's text."""

from importlib.resources import files as package_files
from typing import Any, NamedTuple

from teamlore.errors import Unreadable
from teamlore.hosts import config, hook_settings, payloads
from teamlore.hosts.settings import Companion, File, Hook, Item, Server, Setting
from teamlore.text import jsonc, marked_block, toml_edit

# A whole file is ours for as long as it says so.
_MARK = "Written by `teamlore init`"


class Block(NamedTuple):
    file: str
    body: str
    style: marked_block.Style = marked_block.MARKDOWN
    known: tuple[str, ...] = ()  # Every body that we may have written there.


Part = Setting | Block


def packaged(path: str) -> str:
    return package_files("teamlore").joinpath(path).read_text("utf-8")


def present(text: str, setting: Setting) -> bool:
    if isinstance(setting, File):
        return "teamlore" in text
    if isinstance(setting, Companion):
        return _value(text, setting) is not None
    if not isinstance(setting, Server):
        return bool(_paths(text, setting) or _blanket(text, setting))
    entry = config.table(_value(text, setting))
    # An entry that can start a server is the user's to tune: `uvx teamlore mcp`, say.
    return "command" in entry and ("args" in entry or entry["command"] != "teamlore")


def command(text: str, hook: Hook) -> str:
    """The command of a hook that is `present`, as the file has it."""
    return payloads.text(_under(jsonc.loads(text), _paths(text, hook)[0]), "command")


def is_outdated(text: str, setting: Setting) -> bool:
    return add(text, setting, "\n") != text


def applies(text: str, setting: Setting) -> bool:
    return not (isinstance(setting, Item) and setting.optional) or isinstance(_value(text, setting), list)


def add(text: str, part: Part, newline: str) -> str:
    """`text` with `part` in it exactly once."""
    if isinstance(part, Block):
        return marked_block.put(text, part.body, part.style, newline, part.known)
    if isinstance(part, File):
        return _with_file(text, part, newline)
    if isinstance(part, Companion):
        wanted = not present(text, part) and (part.required or jsonc.loads(text) == {})
        return jsonc.add(text, part.at, part.value, newline) if wanted else text
    if isinstance(part, Server):
        return text if present(text, part) else _with_server(text, part, newline)
    paths = _paths(text, part)
    if not paths:
        return _with_element(text, part, newline)
    for path in reversed(paths[1:]):
        text = _remove_element(text, part, path, ())
    return _renewed(text, part, paths[0], newline) if isinstance(part, Hook) else text


def _with_server(text: str, server: Server, newline: str) -> str:
    value = {**server.value, **config.table(_value(text, server))}
    add_to = toml_edit.add if _is_toml(server) else jsonc.add
    return add_to(remove(text, server), server.at, value, newline)


def _with_element(text: str, part: Hook | Item, newline: str) -> str:
    text = _without_blanket(text, part, ())
    if isinstance(part, Item) and _value(text, part) is None:
        # An empty list is filled one item to a line, which is how a formatter wants one as long as ours.
        text = jsonc.add(text, part.at, [], newline)
    # Last in the list, since a host may file its review of each hook by position.
    return jsonc.add(text, (*part.at, -1), part.value, newline)


def _renewed(text: str, hook: Hook, path: jsonc.Path, newline: str) -> str:
    """Our hook at `path` as this release writes it, and otherwise as the user has tuned it."""
    written = command(text, hook)
    if (renewed := hook_settings.brought_up_to_date(written, hook.command)) != written:
        text = jsonc.replace(text, (*path, "command"), renewed)
    at = path[: len(hook.at) + 1]
    entry = _under(jsonc.loads(text), at)
    matcher, wanted = payloads.text(entry, "matcher"), hook.value.get("matcher", "")
    misses_tools = matcher and set(matcher.split("|")) < set(wanted.split("|"))
    if not misses_tools:
        return text
    if len(payloads.items(entry, "hooks")) > 1:  # Someone else's hook shares the matcher.
        return add(_remove_element(text, hook, path, ()), hook, newline)
    return jsonc.replace(text, (*at, "matcher"), wanted)


def remove(text: str, part: Part, original: str = "") -> str:
    """`text` without `part`. A container that `original` had stays, even if it is left empty."""
    if isinstance(part, Block):
        return marked_block.remove(text, (part.body, *part.known))
    if isinstance(part, File):
        return "" if _MARK in text else text
    if isinstance(part, Server) and _is_toml(part):
        return toml_edit.remove(text, part.at)
    had = jsonc.loads(original) if original.strip() else None
    keep = tuple(part.at[:n] for n in range(len(part.at) + 1) if _under(had, part.at[:n]) is not None)
    if isinstance(part, Companion):
        alone = jsonc.loads(text) == {part.at[0]: part.value}
        return jsonc.remove(text, part.at, keep) if alone and part.at not in keep else text
    if isinstance(part, Server):
        return jsonc.remove(text, part.at, keep)
    if isinstance(part, Item) and part.optional:
        keep = (*keep, part.at)
    for path in reversed(_paths(text, part)):
        text = _remove_element(text, part, path, keep)
    return _without_blanket(text, part, keep)


def _without_blanket(text: str, part: Hook | Item, keep: tuple[jsonc.Path, ...]) -> str:
    path = _blanket(text, part)
    return jsonc.remove(text, path, keep) if path else text


def _blanket(text: str, part: Hook | Item) -> jsonc.Path:
    """Where the wider approval that `part` replaces stands, if it is there."""
    if isinstance(part, Hook) or not part.replaces:
        return ()
    at, value = part.replaces
    found = _under(jsonc.loads(text), at)
    if isinstance(found, list) and value in found:
        return (*at, found.index(value))
    return at if found == value else ()


def _with_file(text: str, part: File, newline: str) -> str:
    ours = packaged(part.template)
    if _MARK in text or not text.strip():
        # A formatter may have laid it out anew.
        return text if text.split() == ours.split() else ours.replace("\n", newline)
    if present(text, part):
        return text
    raise Unreadable("a file that is not ours has this name", 1)


def _remove_element(text: str, part: Hook | Item, path: jsonc.Path, keep: tuple[jsonc.Path, ...]) -> str:
    # A group whose only hook is ours goes too, with its matcher.
    alone = path[-2] == "hooks" and len(_value(text, part)[path[-3]]["hooks"]) == 1
    return jsonc.remove(text, path[:-2] if alone else path, keep)


def _paths(text: str, part: Hook | Item) -> list[jsonc.Path]:
    elements = _value(text, part)
    if not isinstance(elements, list):
        return []
    if isinstance(part, Hook) and "hooks" not in part.value:
        return [(*part.at, i) for i, element in enumerate(elements) if hook_settings.calls_us(element, part.host)]
    if isinstance(part, Hook):
        return [(*part.at, group, "hooks", i) for group, i in hook_settings.ours(elements, part.host)]
    return [(*part.at, i) for i, element in enumerate(elements) if element == part.value]


def _value(text: str, setting: Server | Hook | Item | Companion) -> Any:
    return _under(toml_edit.loads(text) if _is_toml(setting) else jsonc.loads(text), setting.at)


def _under(value: Any, keys: jsonc.Path) -> Any:
    for key in keys:
        if not isinstance(value, dict) and isinstance(key, str):
            return None
        value = value[key] if isinstance(key, int) else value.get(key)
    return value


def _is_toml(setting: Setting) -> bool:
    return setting.file.endswith(".toml")
