"""The commands that hosts run. `__main__` usually starts them before click is imported."""

import click

from teamlore.cli.common import examples


@click.command(epilog=examples("teamlore mcp", "teamlore -C ~/shop mcp"))
@click.pass_context
def mcp(ctx: click.Context) -> None:
    """Serve the MCP tools on stdio (agents run this)."""
    from teamlore.mcp.server import serve

    serve(_chosen_folder(ctx))


@click.command(
    epilog=examples("""echo '{"prompt": "fix the invites"}' | teamlore hook claude UserPromptSubmit"""),
    context_settings={"ignore_unknown_options": True},
)
@click.argument("args", metavar="HOST EVENT", nargs=-1)
@click.pass_context
def hook(ctx: click.Context, args: tuple[str, ...]) -> None:
    """Answer a host's hook (agents run this).

    It reads the host's JSON on stdin, and always exits 0. `teamlore doctor` shows any fault.
    """
    from teamlore.hooks.entry import run

    run(list(args), _chosen_folder(ctx))


def _chosen_folder(ctx: click.Context) -> str | None:
    folder: str = ctx.find_root().params["folder"]
    return None if folder == "." else folder
