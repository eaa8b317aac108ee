import sys
from collections.abc import Collection

import click

from teamlore.cli.common import examples, json_option, open_store
from teamlore.cli.output import hint, is_interactive, paint, print_columns, print_json, say, warn
from teamlore.errors import BadUsage
from teamlore.links import git_urls, linking, proposals
from teamlore.store.store import Store
from teamlore.text.plain import one_line

_STATES = {
    "updated": ("updated", "green"),
    "current": ("synced {day}", None),
    "unfetched": ("not fetched", "yellow"),
    "failed": ("failed", "red"),
}
_COMMIT = "  Commit .lore/config.toml to share this."


@click.command(
    epilog=examples(
        "teamlore link git@example.com:acme/handbook.git",
        "teamlore link",
        "teamlore link --remove handbook",
        "teamlore link --propose k3f9",
    )
)
@click.argument("url", required=False, metavar="[URL]")
@click.option("--remove", is_flag=True, help="Remove the link with this URL or name.")
@click.option("--propose", metavar="ID", help="Push this decision to the linked store, as a branch for review.")
@json_option
def link(url: str | None, remove: bool, propose: str | None, as_json: bool) -> None:
    """Use another repository's decisions and notes.

    It fetches the store at a git URL or path, and names it in .lore/config.toml. Its records apply here, read-only.
    With no URL, it lists the links. Only a person can add, remove or propose.
    """
    if remove and (url is None or propose is not None):
        raise BadUsage("--remove takes the URL or name of one link, and no --propose. `teamlore link` lists them.")
    store = open_store()
    if propose is not None:
        _propose(store, propose, url or "", as_json)
    elif url is None:
        _report(linking.listed(store), as_json, "Warning")
    elif remove:
        gone = linking.unlink(store, url)
        if as_json:
            print_json(linking.Links([gone]).to_json())
        else:
            say(f"Removed the link to {gone.name}. Its records no longer apply here.")
            hint(_COMMIT)
    else:
        before = store.settings.links_urls
        report = linking.link(store, url, prompts=is_interactive())
        added = set(store.settings.links_urls) - set(before)
        _report(report, as_json, "Warning", added)
        if added and not as_json:
            hint(f"{_COMMIT} Each teammate then runs `teamlore sync`.")


@click.command(epilog=examples("teamlore sync", "teamlore sync --force"))
@click.option("--force", is_flag=True, help="Take a history that was rewritten. A person only.")
@json_option
def sync(force: bool, as_json: bool) -> None:
    """Fetch the linked stores.

    A link that fails keeps its last good copy, and the others are still fetched. It then exits 1.
    Your own store travels by `git pull` and `git push`, which this does not run.
    """
    report = linking.sync(open_store(), force=force, prompts=is_interactive())
    _report(report, as_json, "Error")
    sys.exit(0 if report.ok else 1)


def _report(report: linking.Links, as_json: bool, severity: str, added: Collection[str] = ()) -> None:
    shown = [each for each in report.links if each.state in _STATES]
    if as_json:
        print_json(report.to_json())
    elif not report.links:
        hint("No store is linked in this branch's .lore/config.toml. Add one with `teamlore link URL`.")
    for each in () if as_json else shown:
        words, colour = ("linked", "green") if each.url in added else _STATES[each.state]
        state = paint(words.format(day=each.synced[:10]), colour)
        name = each.name.ljust(max(len(other.name) for other in shown))
        marks = (git_urls.shown(each.url), each.via and f"through {each.via}")
        print_columns(paint(name, "cyan"), state, each.commit and each.holds, marks=marks)
    for each in report.links:
        if each.problem:
            warn(f"{each.problem} {linking.standing(each)}", severity)
        for warning in each.warnings:
            warn(warning)
    if not as_json and any(each.state == "unfetched" for each in shown):
        hint("Run `teamlore sync` to fetch.")


def _propose(store: Store, name: str, to: str, as_json: bool) -> None:
    proposal = proposals.propose(store, name, to=to, prompts=is_interactive())
    if as_json:
        print_json(proposal.to_json())
        return
    verb = "Proposed" if proposal.pushed else "Already proposed"
    click.echo(f"{paint(verb, 'green')} {paint(proposal.id, 'cyan')}  {one_line(proposal.title, 160)}")
    hint(f"  It is on the branch {proposal.branch} of {git_urls.shown(proposal.url)}.")
    hint("  Open a pull request there. Once it is merged, `teamlore sync` brings it to every repository.")
