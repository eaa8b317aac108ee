import sys

import click

from teamlore.checkup import change_summary
from teamlore.checkup import check as checking
from teamlore.checkup import report_formats as formats
from teamlore.checkup.codes import CODES
from teamlore.cli.common import examples, folder, json_option
from teamlore.cli.output import paint, print_json, say
from teamlore.records.finding import Finding
from teamlore.text.plain import one_line

_COLOURS = {"error": "red", "warning": "yellow", "note": "blue"}
_EVIDENCE_BYTES = 240


@click.command(
    epilog=examples(
        "teamlore check",
        "teamlore check --select stale-reference --format github",
        "teamlore check --diff origin/main",
        "teamlore check --diff origin/main --format markdown",
    )
)
@click.option("--diff", metavar="REF", help="Check the changes since REF against the team's decisions instead.")
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "github", "sarif", "markdown"]),
    default="text",
    help="How to print.",
)
@click.option("--host-memory", is_flag=True, help="Also read each agent's private memory, and your private notes.")
@click.option("--select", multiple=True, metavar="CODE", help="Report only this code. Repeatable.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@json_option
def check(
    diff: str | None, style: str, host_memory: bool, select: tuple[str, ...], strict: bool, as_json: bool
) -> None:
    """Find stale, conflicting or misplaced memory.

    It reads instruction files, rules, skills, ADRs and the store, and needs no `init`. It exits 1 when it finds an
    error. A warning is a guess, and fails only with --strict.
    """
    if style == "markdown" and diff is None:
        raise click.UsageError("--format markdown sums up a change, so it needs --diff REF.")
    codes = [code.strip() for each in select for code in each.split(",")]
    findings = checking.check(folder(), diff=diff, host_memory=host_memory, select=codes)
    if style == "sarif":
        summaries = {name: code.summary for name, code in CODES.items()}
        print_json(formats.sarif(findings, summaries, checking.prefix(folder())))
    elif as_json or style == "json":
        print_json([finding.to_json() for finding in findings])
    elif style == "markdown" and diff is not None:
        if summary := change_summary.markdown(folder(), diff, findings, checking.prefix(folder())):
            click.echo(summary)
    elif style == "github":
        prefix = checking.prefix(folder())
        for finding in findings:
            say(formats.github(finding, prefix))
    else:
        _print_all(findings, is_whole=diff is None and not codes)
    failing = ("error", "warning") if strict else ("error",)
    sys.exit(1 if any(finding.severity in failing for finding in findings) else 0)


def _print_all(findings: list[Finding], *, is_whole: bool) -> None:
    for finding in findings:
        _print(finding)
    if is_whole and (loaded := checking.tokens_at_start(folder())):
        say("Tokens loaded at the start: " + ", ".join(f"{host} about {loaded[host]:,}" for host in loaded) + ".")
    say(formats.summary(findings))


def _print(finding: Finding) -> None:
    place = paint(f"{one_line(finding.file)}:{finding.line}:", bold=True)
    label = paint(f"{finding.severity}[{finding.code}]", _COLOURS[finding.severity], bold=True)
    click.echo(f"{place} {label} {one_line(finding.message)}")
    for line in filter(str.strip, finding.evidence.split("\n")):
        click.echo(f"  {paint('|', dim=True)} {one_line(line, _EVIDENCE_BYTES)}")
    if finding.fix:
        click.echo(f"  {paint('fix:', 'cyan')} {one_line(finding.fix)}")
    click.echo()
