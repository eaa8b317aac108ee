"""What must not be committed, whatever the checks say: a secret, or a line that a rule forbids."""

import os
from collections.abc import Collection, Iterable

from teamlore.bans import changed_lines
from teamlore.loop.guard import Guard
from teamlore.loop.run_context import Run, few
from teamlore.loop.state import Try
from teamlore.store import files, known_secrets
from teamlore.store.index import Index
from teamlore.text import env_files, secrets
from teamlore.text.plain import one_line

_LARGEST_FILE = 32 << 20
_SHOWN = 20


def objection(run: Run) -> Try | None:
    """Judge all of the task's work, as a check would. The agent's own commits must have been taken back."""
    leaks, forbidden = leave_out_local_files(run), _forbidden(run) if run.glance.read(Index.has_bans) else []
    whys = []
    if leaks:
        whys.append(
            f"A secret is in {few(list(leaks))}, so nothing was committed. Read it from the environment instead; "
            "a test can build a made-up one when it runs."
        )
    if forbidden:
        whys.append(f"It added what a rule forbids: {forbidden[0]}")
    lines = [*(f"{file} holds {what}." for file, what in leaks.items()), *forbidden]
    return Try(run.masked(" ".join(whys)), run.masked("\n".join(lines[:_SHOWN]))) if whys else None


def leave_out_local_files(run: Run) -> dict[str, str]:
    """Keep new env files out of every commit if they hold a secret. Returns the other files that do."""
    run.learn_env_values()
    work = run.work()
    leaks = _leaks(run, run.checkout.top, work)
    local = [file for file in leaks if work[file] == "??" and env_files.is_env_file(file)]
    if local:
        run.job.foreign += local
        run.save()
        run.notice(f"These hold secrets, so they are in no commit: {few(local)}.")
    return {file: what for file, what in leaks.items() if file not in local}


def without_secrets(run: Run, guard: Guard, names: Collection[str]) -> list[str]:
    """The files that may go on a branch. The others are kept outside git."""
    leaks = _leaks(run, guard.checkout.top, names)
    for file in leaks:
        guard.displace(guard.checkout.from_root(file))
    if leaks:
        run.notice(f"These hold secrets, so they are on no branch: {few(list(leaks))}. See {guard.displaced}.")
    return [file for file in names if file not in leaks]


def is_safe(run: Run, path: str) -> bool:
    return not _leaks(run, "", [path])


def branches(run: Run) -> dict[str, str]:
    listed = run.checkout.ask("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads")
    return {ref: tip for ref, _, tip in (line.partition(" ") for line in listed.splitlines())}


def take_back_leaks(run: Run) -> None:
    """Put back any other branch on which the agent has committed a secret."""
    checkout, before, run.job.branches = run.checkout, run.job.branches, None
    if before is None or checkout.is_index_trusted:  # Every commit and every switch writes the index.
        return
    for ref, tip in branches(run).items():
        # A branch that this checkout never stood on was moved by someone else.
        if tip == before.get(ref) or tip not in checkout.ask("rev-list", "-g", "HEAD"):
            continue
        earlier = "".join(f"^{each}\n" for each in before.values()).encode()
        patch = checkout.git("log", "-p", "--text", "--format=%B", "--stdin", tip, stdin=earlier)
        run.learn_env_values()
        if _secret_in(run, known_secrets.searchable(os.fsencode(patch))):
            checkout.git("update-ref", *([ref, before[ref]] if ref in before else ["-d", ref]))
            name = ref.removeprefix("refs/heads/")
            run.notice(f"The agent committed a secret to {name}, so that was undone. Its commit was {tip[:12]}.")


def _leaks(run: Run, top: str, names: Iterable[str]) -> dict[str, str]:
    """What each file that holds a secret, in its text or its name, holds."""
    paths = {file: os.path.join(top, file) for file in names}
    return {
        file: what
        for file, path in paths.items()
        if os.path.isfile(path) and not os.path.islink(path)
        if (what := _secret_in(run, f"{file}\n{known_secrets.searchable(files.read(path, _LARGEST_FILE) or b'')}"))
    }


def _secret_in(run: Run, text: str) -> str:
    top, base = run.checkout.top, run.job.base
    if names := known_secrets.leaked(top, text, run.whole.env_values, base):
        return f"the value of {few(names)}, from an env file"
    found = {max(text[each.start : each.end].split("\n"), key=len): each.what for each in secrets.find(text)}
    # Honest tests are full of `password = "hunter2"`, so what is known only by its name must also look random.
    sure = {value: what for value, what in found.items() if what not in secrets.BY_NAME or env_files.is_random(value)}
    new = known_secrets.uncommitted(top, (value for value in sure if "EXAMPLE" not in value), base)
    return sure[min(new)] if new else ""


def _forbidden(run: Run) -> list[str]:
    """An agent can write a waiver as easily as the line, so work that carries one waits for a person."""
    work = run.work()
    new = [run.checkout.from_root(file) for file, how in work.items() if how == "??"]
    found = changed_lines.breaches(run.site, run.job.id, run.job.base, new)
    if unchecked := [each.message for each in found if each.code == changed_lines.UNCHECKED]:
        run.job.doubt = f"not every ban could be checked. {unchecked[0].removesuffix('.')}"
    found = [
        each for each in found if each.code != changed_lines.UNCHECKED and run.checkout.from_top(each.file) in work
    ]
    if waived := [each.file for each in found if each.severity != "error"]:
        run.job.doubt = f"it waives a rule in {few(waived)}"
    errors = (each for each in found if each.severity == "error")
    return [f"{one_line(each.file)}:{each.line}: {each.message}" for each in errors]
