"""Catch forbidden lines that reached a file through the shell, where no hook could refuse them."""

from contextlib import suppress
from zlib import crc32

from teamlore.errors import LoreError
from teamlore.hooks.exchange import Exchange
from teamlore.hooks.tool import changes_of_mind
from teamlore.recall.wording import aside, flat, quoted
from teamlore.records.finding import Finding
from teamlore.store.index import Index
from teamlore.system import git
from teamlore.text.plain import count

_SHOWN = 5


def note_start(exchange: Exchange) -> None:
    """What is in the working tree when a session begins is not the agent's doing."""
    store, state = exchange.store, exchange.state
    if not state.base and store.read(Index.has_bans):
        state.base = (git.run(store.place.root, "rev-parse", "--verify", "-q", "HEAD") or b"HEAD").decode().strip()
        state.reported = [_key(finding) for finding in _found(exchange) if finding.code == "forbidden-line"]


def sends_back(exchange: Exchange) -> bool:
    """Give the agent another turn to mend the forbidden lines that it has added. Each is pointed out once."""
    state = exchange.state
    found = _found(exchange) if exchange.store.read(Index.has_bans) else []
    new = [finding for finding in found if _key(finding) not in state.reported]
    state.reported += map(_key, new)
    for each in new:
        if each.code != "forbidden-line":
            exchange.notify(flat(each.message, 400))
    if not (new := [each for each in new if each.code == "forbidden-line"]):
        return False
    lines = ["Lines were added that a rule forbids:"]
    for each in new[:_SHOWN]:
        text = f" {quoted(each.evidence, 120)}" if each.evidence else ""
        lines.append(f"- {flat(each.file, 200)}:{each.line}{text}: {flat(each.message, 300)}")
    if len(new) > _SHOWN:
        lines.append(f"- and {len(new) - _SHOWN} more: see `teamlore check --diff HEAD`")
    lines += changes_of_mind(exchange, lines)
    exchange.refuse(aside([*lines, "If you added them, change them now. If not, leave them and tell the person."]))
    exchange.notify(f"sent the agent back to {count(len(new), 'forbidden line')}, the first in {new[0].file}")
    return True


def _found(exchange: Exchange) -> list[Finding]:
    from teamlore.bans.changed_lines import forbidden_since

    with suppress(LoreError):  # Outside git there is no diff.
        return forbidden_since(exchange.store, exchange.state.base or "HEAD")
    return []


def _key(finding: Finding) -> str:
    return f"{crc32(ascii((finding.file, finding.evidence, finding.message)).encode()):x}"
