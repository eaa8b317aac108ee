"""What was typed and not sent. A browser's own storage is by port, so the private folder has a copy."""

import json
import os
import time
from threading import Lock
from typing import Any

from teamlore.errors import BadUsage
from teamlore.store import known_secrets, private, state_files
from teamlore.store.store import Store
from teamlore.text import private_words, secret_answers

_FILE = "unsent"
_LOCK = Lock()
_MONTH = 30 * 24 * 3600 * 1000  # In milliseconds, as a browser counts.

# By the name of a form: its `fields`, and `at`, when they last changed. The later of two copies counts.
Drafts = dict[str, dict[str, Any]]


def kept(store: Store) -> Drafts:
    """An agent that starts the page is not shown what a person has not sent."""
    folder = None if store.actor.agent else private.find(store.place)
    return (state_files.load(os.path.join(folder, _FILE), _checked) or {}) if folder else {}


def keep(store: Store, sent: str) -> None:
    """A draft with no fields is kept for a month, or an older copy in a browser would bring its text back."""
    try:
        given = _checked(json.loads(sent))
        _leave_out_secrets(store, given)
    except (ValueError, TypeError, LookupError, AttributeError):
        raise BadUsage("That is not a draft. Load the page again.") from None
    with _LOCK:
        drafts = kept(store)
        drafts |= {name: each for name, each in given.items() if name not in drafts or each["at"] > drafts[name]["at"]}
        recent = time.time() * 1000 - _MONTH
        drafts = {name: each for name, each in drafts.items() if each["fields"] or each["at"] > recent}
        state_files.save(os.path.join(private.required(store.place, "Drafts"), _FILE), drafts)


def _checked(drafts: Any) -> Drafts:
    return {name: {"at": int(each["at"]), "fields": {**each["fields"]}} for name, each in drafts.items()}


def _leave_out_secrets(store: Store, drafts: Drafts) -> None:
    """A field that may hold one stays in the browser alone."""
    values = known_secrets.env_values_beside(store.place.root)

    def is_secret(field: dict[str, Any]) -> bool:
        text = str(field["typed"])
        without = known_secrets.mask(store.place.root, private_words.split(text)[0], values)
        return without != text or secret_answers.asks_for_secret(field["about"])

    for draft in drafts.values():
        draft["fields"] = {name: field for name, field in draft["fields"].items() if not is_secret(field)}
