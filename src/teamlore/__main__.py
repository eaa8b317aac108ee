"""The `teamlore` command. Each way in imports only what it needs."""

import gc
import sys

from teamlore import quick_import


def main() -> None:
    # A command makes few cycles and ends soon, so looking for them often would only cost time.
    usual, _, _ = gc.get_threshold()
    gc.set_threshold(200_000)
    sys.meta_path.insert(0, quick_import.Finder())
    args = sys.argv[1:]
    folder = None
    if len(args) > 2 and args[0] == "-C":
        folder, args = args[1], args[2:]
    if args[:1] == ["hook"] and args[1:] not in (["--help"], ["-h"]):
        from teamlore.hooks.entry import run

        run(args[1:], folder)
    elif args == ["mcp"]:
        from teamlore.mcp.server import serve

        gc.set_threshold(usual)
        serve(folder)
    else:
        from teamlore.cli import start

        try:
            start.main()
        finally:
            gc.freeze()


if __name__ == "__main__":
    main()
