"""Record ids: ten lower-case Crockford base-32 characters."""

import os

ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
LENGTH = 10
SHORTEST_PREFIX = 4


def new_id() -> str:
    return _spell(os.urandom(LENGTH))


def derived_id(*parts: str) -> str:
    """The same id on every machine, for something that has none of its own."""
    from teamlore.text.hashes import sha256

    return _spell(sha256("\0".join(parts).encode("utf-8", "replace")).digest())


def is_id(text: str) -> bool:
    """People type ids by hand too, so this allows more than teamlore itself writes."""
    plain = text.replace("-", "").replace("_", "").replace(".", "")
    return len(text) <= 64 and plain.isascii() and plain.isalnum() and text[0].isalnum()


def _spell(data: bytes) -> str:
    return "".join(ALPHABET[byte % 32] for byte in data[:LENGTH])
