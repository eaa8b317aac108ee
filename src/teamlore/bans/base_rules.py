"""The rules as the branch that a change is meant for has them, so that no change can lift a ban that it breaks."""

import os
from contextlib import suppress

from teamlore.bans import changed_lines
from teamlore.errors import Unreadable
from teamlore.records import settings_file as config_format
from teamlore.records.finding import Finding
from teamlore.records.settings import Settings
from teamlore.store import config, linked, private, scratch
from teamlore.store.index import Index, Where
from teamlore.store.place import ARCHIVE, FOLDERS
from teamlore.store.store import Store
from teamlore.system import git

_LIVE = f".lore/{FOLDERS['decision']}"
_ARCHIVED = f".lore/{ARCHIVE}/{FOLDERS['decision']}"
_WATCHED = (_LIVE, _ARCHIVED, config.FILE)
_STILL_HOLDS = "The base branch has this rule, and here only a successor that a person accepts can lift it."


def forbidden(store: Store, ref: str) -> tuple[list[Finding], Settings]:
    """The added lines that the rules of `ref` forbid, and its settings. Nothing if the checkout has the same."""
    root = store.place.root
    commit = git.run(root, "rev-parse", "--verify", "-q", "--end-of-options", f"{ref}^{{commit}}")
    if not commit or not _differs(root, tip := commit.decode().strip()):
        return [], Settings()
    settings, added = _settings(root, tip), changed_lines.changes_since(store, ref)
    with scratch.store_of(_unlinked(store, settings) | scratch.committed(root, tip, is_decision), store) as base:
        replaced = _replaced(store, base)
        found = base.read(lambda index: list(changed_lines.forbidden(base, index, added, lifted=replaced)))
    return [each._replace(fix=f"{each.fix} {_STILL_HOLDS}") for each in found], settings


def is_decision(file: str) -> bool:
    return file.startswith((f"{_LIVE}/", f"{_ARCHIVED}/"))


def _differs(root: str, commit: str) -> bool:
    is_changed = git.run(root, "diff", "--quiet", commit, "--", *_WATCHED) is None
    return is_changed or bool(git.names(root, "ls-files", "-z", "--others", "--", *_WATCHED))


def _settings(root: str, commit: str) -> Settings:
    # The change may be the one that mends them.
    with suppress(Unreadable):
        return config_format.read(git.run(root, "cat-file", "blob", f"{commit}:./{config.FILE}") or b"")
    return Settings()


def _unlinked(store: Store, settings: Settings) -> dict[str, bytes]:
    """The fetched decisions of the linked stores that the change drops."""
    dropped = [url for url in settings.links_urls if url not in store.settings.links_urls]
    texts = []
    for path in linked.snapshots(private.find(store.place), dropped):
        with suppress(Unreadable):
            texts += [(file, text) for file, text in linked.read(path).files.items() if file.startswith(_LIVE)]
    return {f"{_LIVE}/{at}/{os.path.basename(file)}": text.encode() for at, (file, text) in enumerate(texts)}


def _replaced(store: Store, base: Store) -> set[str]:
    """The decisions for which the change holds a successor that a person accepted."""
    accepted = Where(kinds=("decision",), statuses=("accepted", "superseded"))
    # An old rule that has come to supersede another was edited, whatever its stamp says.
    old = {each.id for each in base.with_archive().read(lambda index: index.select(accepted))}

    def look(index: Index) -> set[str]:
        new = (each for each in index.select(accepted) if each.id not in old and not each.edited)
        # What another worktree holds is no part of this change.
        held = (each for each in new if each.source != "worktree")
        return {replaced for each in held for replaced in index.replaced_by(each.id)}

    return store.with_archive().read(look)
