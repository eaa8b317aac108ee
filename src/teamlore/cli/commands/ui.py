import os
import sys
import threading
import webbrowser

import click

from teamlore.cli.common import examples, folder, has_page
from teamlore.cli.output import warn
from teamlore.errors import LoreError
from teamlore.hosts.environment import actor_in
from teamlore.store.store import Store


@click.command(epilog=examples("teamlore ui", "teamlore ui --port 8080 --no-open"))
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="The port. By default, or with 0, a free one."
)
@click.option("--no-open", is_flag=True, help="Print the address, and open no browser.")
def ui(port: int, no_open: bool) -> None:
    """Steer your agents from a local web page.

    Settle what needs you, look up decisions, rank tasks and see what an agent is given. The page is served to this
    machine alone, and only at the address that is printed, until you press Ctrl-C.
    """
    store = Store.open(folder(), actor_in(os.environ))
    if not has_page():
        raise LoreError(
            "The page needs the `ui` extra. From teamlore's folder, install it as you did before: "
            'pipx install --force ".[ui]", uv tool install --force ".[ui]" or pip install ".[ui]"'
        )
    from teamlore.web.server import serve

    def announce(url: str) -> None:
        click.echo(url)
        if store.actor.agent:
            warn("An agent started this, so the page only reads. To steer, run `teamlore ui` in your own terminal.")
        elif sys.stderr.isatty():
            click.echo("Whoever has that address acts in your name. Press Ctrl-C to stop.", err=True)
        if not no_open and _has_browser():
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    serve(store, port, announce)


def _has_browser() -> bool:
    """With no display, a text browser would take over the terminal."""
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
