"""Memory for coding agents, kept as Markdown in your git repository.

`Lore`, `LoreError` and `Result` are the public Python interface. Every submodule is internal.
"""

from teamlore.version import __version__ as __version__

__all__ = ["Lore", "LoreError", "Result"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from teamlore.api import Lore, LoreError, Result


def __getattr__(name: str) -> object:
    # Hooks import this package on every prompt, and must not pay for the whole API.
    if name in __all__:
        from teamlore import api

        return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
