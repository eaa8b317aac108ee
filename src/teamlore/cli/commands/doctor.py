import sys
import textwrap
from collections import Counter

import click

from teamlore.cli.common import examples, json_option, open_store
from teamlore.cli.output import heading, hint, paint, print_json, say
from teamlore.setup import diagnosis
from teamlore.text.plain import count

_STATES = {
    "working": ("memory reaches it", "green"),
    "waiting": ("wired, but its hooks have not run here yet", "yellow"),
    "blocked": ("memory does not fully reach it", "red"),
}
_SHOWN_FAULTS = 5


@click.command(epilog=examples("teamlore doctor", "teamlore doctor --json"))
@json_option
def doctor(as_json: bool) -> None:
    """Check that memory reaches each agent.

    It also names the store in use, and any file that needs mending. It exits 1 when something is wrong.
    """
    report = diagnosis.doctor(open_store())
    if as_json:
        print_json(report.to_json())
    else:
        _print_store(report)
        _print_hosts(report)
    sys.exit(0 if report.ok else 1)


def _advise(advice: str) -> None:
    say(textwrap.fill(advice, 100, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False))


def _print_store(report: diagnosis.Diagnosis) -> None:
    click.echo(f"{paint('Store', bold=True)}  {paint(report.root)}")
    if found := report.counts:
        names = (("rules", "rule"), ("notes", "note"), ("adrs", "ADR"), ("guides", "guide"))
        say(f"  {', '.join(count(found[key], noun) for key, noun in names)}; {found['waiting']:,} in the inbox")
        for line in diagnosis.adr_lines(report.adr_folders):
            say(f"  {line}")
        say(f"  {report.semantic.advice or f'Recall is by keywords and by meaning, with {report.semantic.model}.'}")
    if report.private:
        hint(f"  Private folder: {report.private}")
    for problem in report.problems:
        click.echo(f"  {paint('Mend:', 'red')} {paint(str(problem))}")
    for line in report.schedule:
        say(f"  {line}")
    for warning in report.warnings:
        click.echo(f"  {paint('Note:', 'yellow')} {paint(warning)}")


def _print_hosts(report: diagnosis.Diagnosis) -> None:
    wired = [host for host in report.hosts if host.state != "off"]
    needed = Counter(advice for host in wired for advice in host.advice)
    for host in wired:
        click.echo(f"{paint(host.title, bold=True)}  {paint(*_STATES[host.state])}")
        if host.last_runs:
            hint("  Last ran: " + ", ".join(f"{event} {when}" for event, when in host.last_runs.items()))
        if host.launched:
            hint(f"  {count(len(host.launched), 'hook')} answered when launched as {host.title} launches them.")
        for advice in host.advice:
            if needed[advice] == 1:
                _advise(advice)
    for advice, times in needed.items():
        if times > 1:
            heading(f"For {', '.join(host.title for host in wired if advice in host.advice)}")
            _advise(advice)
    if off := [host.name for host in report.hosts if host.state == "off"]:
        hint(f"Not wired: {', '.join(off)}. `teamlore init --agents {off[0]}` connects one.")
    if report.faults:
        heading("Latest hook faults")
        for fault in report.faults[-_SHOWN_FAULTS:]:
            say(f"  {fault}")
