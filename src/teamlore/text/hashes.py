"""The hashes that hooks need. `hashlib` gives the same digests, but is slow to load, since it loads OpenSSL."""

from teamlore.hints import TYPE_CHECKING

__all__ = ["blake2b", "sha256"]

if TYPE_CHECKING:
    from hashlib import blake2b, sha256
else:
    import sys

    try:
        from _blake2 import blake2b

        sha256 = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
    except ImportError:  # Python can be built without them.
        from hashlib import blake2b, sha256
