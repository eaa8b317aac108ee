"""The command group."""

from importlib import import_module

import click

from teamlore.cli.opening import warn_of_unknown_settings
from teamlore.version import __version__

# Each command's module is imported only when it is needed.
SECTIONS = {
    "Start here": {
        "init": "setup",
        "learn": "learn",
        "decide": "add",
        "inbox": "inbox",
        "search": "find",
        "why": "why",
        "check": "check",
        "doctor": "doctor",
    },
    "Read": {
        "brief": "brief",
        "list": "find",
        "show": "find",
        "log": "log",
        "context": "context",
        "ui": "ui",
    },
    "Change": {
        "note": "add",
        "answer": "questions",
        "accept": "verdicts",
        "reject": "verdicts",
        "edit": "edit",
        "mute": "verdicts",
        "forget": "edit",
        "promote": "promote",
    },
    "Build": {"task": "task", "plan": "plan", "run": "run", "land": "land"},
    "Keep it sound": {
        "review": "review",
        "home": "home",
        "tidy": "tidy",
        "backup": "backup",
        "restore": "backup",
        "schedule": "schedule",
    },
    "Share": {"link": "links", "sync": "links", "export": "transfer", "import": "transfer"},
    "For agents": {"ask": "questions", "handoff": "handoff"},
    "Other": {
        "demo": "demo",
        "semantic": "semantic",
        "completion": "completion",
        "uninstall": "setup",
        "mcp": "for_hosts",
        "hook": "for_hosts",
    },
}
COMMANDS = {name: module for section in SECTIONS.values() for name, module in section.items()}
# What other tools call them. These are only suggested, so that each command has one name.
_ELSEWHERE = {
    "add": "`decide`, `note` or `task add`",
    "remember": "`decide` or `note`",
    "status": "`inbox`, `task` or `doctor`",
    "approve": "`accept`",
    "supersede": "`decide --supersedes ID`",
    "version": "`--version`",
    **dict.fromkeys(("delete", "remove", "rm"), "`forget` or `reject`"),
    **dict.fromkeys(("find", "recall"), "`search`"),
    **dict.fromkeys(("web", "serve", "open"), "`ui`"),
    **dict.fromkeys(("install", "setup"), "`init`"),
}


class _Group(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"teamlore.cli.commands.{COMMANDS[cmd_name]}")
        return next(each for each in vars(module).values() if isinstance(each, click.Command) and each.name == cmd_name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        asks_for_help = args[:1] == ["help"] and not ctx.resilient_parsing
        return super().parse_args(ctx, [*args[1:], "--help"] if asks_for_help else args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            takes_text = error.ctx and any(isinstance(each, click.Argument) for each in error.ctx.command.params)
            if takes_text and error.message.startswith("Got unexpected extra argument"):
                advice = "Put quotes around text of several words, and around a glob."
                raise click.UsageError(f"{error.message}. {advice}", error.ctx) from None
            raise

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            from difflib import get_close_matches

            guess = _ELSEWHERE.get(args[0]) or "".join(f"`{name}`" for name in get_close_matches(args[0], COMMANDS, 1))
            ctx.fail(f"There is no command {args[0]!r}." + (f" Did you mean {guess}?" if guess else ""))
        return super().resolve_command(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """A newcomer needs the first few commands. The rest are only named, so that it all fits on one screen."""
        first, *others = SECTIONS
        self.describe(ctx, formatter, first)
        with formatter.section("More"):
            formatter.write_dl([(heading, ", ".join(SECTIONS[heading])) for heading in others])
        click.Command.format_options(self, ctx, formatter)

    def describe(self, ctx: click.Context, formatter: click.HelpFormatter, heading: str) -> None:
        width = max(map(len, COMMANDS))
        commands = ((name, self.get_command(ctx, name)) for name in SECTIONS[heading])
        with formatter.section(heading):
            formatter.write_dl([(name.ljust(width), each.get_short_help_str(80)) for name, each in commands if each])


def _describe_all(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and isinstance(ctx.command, _Group):
        formatter = ctx.make_formatter()
        for heading in SECTIONS:
            ctx.command.describe(ctx, formatter, heading)
        click.echo(formatter.getvalue().rstrip())
        ctx.exit()


@click.group(
    cls=_Group,
    invoke_without_command=True,
    subcommand_metavar="COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Run `teamlore COMMAND --help` for examples.",
)
@click.option("-C", "folder", default=".", metavar="DIR", type=click.Path(file_okay=False), help="Run in DIR.")
@click.option("--json", "as_json", is_flag=True, hidden=True)
@click.option(
    "--commands", is_flag=True, expose_value=False, callback=_describe_all, help="Say what every command does."
)
@click.version_option(__version__, prog_name="teamlore", message="%(prog)s %(version)s")
@click.pass_context
def cli(ctx: click.Context, folder: str, as_json: bool) -> None:
    """Memory for coding agents, kept as Markdown in your git repository."""
    if ctx.invoked_subcommand is None:
        click.echo(ctx.get_help())
    elif ctx.invoked_subcommand != "doctor":
        warn_of_unknown_settings(folder)
