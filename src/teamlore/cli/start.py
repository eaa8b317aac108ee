"""Run a command. This is the one place where errors become exit codes."""

import os
import sys

from teamlore.cli import opening, output
from teamlore.cli.output import warn
from teamlore.errors import BadUsage, LoreError
from teamlore.system import console
from teamlore.version import __version__


def main() -> None:
    console.prepare()
    try:
        _require_text(sys.argv[1:])
        _run(sys.argv[1:])
    except LoreError as error:
        warn(str(error), "Error")
        sys.exit(2 if isinstance(error, BadUsage) else 1)
    except KeyboardInterrupt:
        sys.exit("\nAborted!")
    except BrokenPipeError:
        os._exit(1)  # An ordinary exit would try to flush the output again, and complain.
    except OSError as error:
        cause = f"{error.filename or 'A file'}: {error.strerror or error}"
        warn(f"{cause}. Mend that, and run the command again.", "Error")
        sys.exit(1)
    except Exception as error:
        warn(f"teamlore has a bug ({type(error).__name__}). Please report it, with {_crash_log()}", "Error")
        sys.exit(3)


def _run(args: list[str]) -> None:
    """Loading click takes longer than a search does, so one with no option to parse goes without it."""
    words = [word for word in args[1:] if word != "--json"]
    if args[:1] == ["search"] and words and not any(word.startswith("-") for word in words):
        from teamlore.memory import find

        opening.warn_of_unknown_settings(".")
        output.print_hits(find.search(opening.store_at(".", warn=True), " ".join(words)), as_json="--json" in args)
    else:
        from teamlore.cli.main import cli

        # Windows leaves globs to the program, but ours are scopes and must stay as typed.
        cli(windows_expand_args=False)


def _require_text(args: list[str]) -> None:
    """Bytes of another encoding would be dropped from a record. A file may be named in any."""
    for arg in args:
        if arg.encode(errors="replace").decode() != arg and not os.path.exists(arg):
            raise BadUsage(f"The argument {arg!a} is not UTF-8. Convert its text, or type it in a UTF-8 terminal.")


def _crash_log() -> str:
    import tempfile
    import traceback

    from teamlore.text.secrets import mask

    details = mask(f"teamlore {__version__}, Python {sys.version}\n{traceback.format_exc()}")
    try:
        descriptor, path = tempfile.mkstemp(prefix="teamlore-", suffix=".log")
        with os.fdopen(descriptor, "w", encoding="utf-8", errors="replace") as file:
            file.write(details)
    except OSError:
        return f"this:\n{details}"
    return f"the details in {path}"
