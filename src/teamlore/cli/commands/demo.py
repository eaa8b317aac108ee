import textwrap

import click

from teamlore.cli.common import examples
from teamlore.cli.demo_story import play
from teamlore.cli.output import paint, say


@click.command(epilog=examples("teamlore demo"))
def demo() -> None:
    """Watch a decision travel from one agent to the next.

    It plays in a scratch repository, through the real hooks and MCP server. It needs no agent, key or network,
    and touches nothing of yours.
    """
    for scene in play():
        click.echo(f"\n{paint(scene.heading, bold=True)}")
        for speaker, text in scene.lines:
            first, _, rest = text.partition("\n")
            click.echo(f"  {paint(speaker.ljust(11), 'cyan')} {paint(first)}")
            if rest:
                say(textwrap.indent(rest, " " * 14))
