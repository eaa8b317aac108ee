"""Whether a command is a banned one, however it is spelled."""

from collections.abc import Sequence

from teamlore.text.shell import Command, program
from teamlore.tuples import NamedTuple

# `f=force` says that -f is --force, and a colon that the option takes a value. With `?`, only one that is joined to it.
# Subcommands add to their program's.
_USUAL = "f=force g=global r=recursive R=recursive v=volumes y=yes m=message:"
_OPTIONS = {
    "git": "C: c: git-dir: work-tree: namespace: P=no-pager f=force m=message: q=quiet v=verbose",
    "git commit": "n=no-verify a=all F=file: C=reuse-message: S=gpg-sign? u=untracked-files? s=signoff author: date:",
    "git push": "d=delete n=dry-run u=set-upstream o=push-option:",
    "git branch": "d=delete D=delete+force m=move M=move+force",
    "git tag": "d=delete a=annotate",
    "git add": "A=all u=update",
    "git clean": "n=dry-run e=exclude:",
    "git rebase": "i=interactive",
    "git pull": "r=rebase",
    "git stash": "u=include-untracked a=all",
    "npm": "g=global f=force D=save-dev y=yes w=workspace: C=prefix:",
    "pnpm": "g=global r=recursive D=save-dev F=filter: C=dir:",
    "pip": "U=upgrade e=editable: r=requirement: i=index-url:",
    "docker": "H=host: context: f=force a=all v=volumes",
    "docker run": "v=volume: e=env: p=publish: u=user: d=detach",
    "docker compose": "f=file: p=project-name: profile: env-file: d=detach",
    "kubectl": "n=namespace: context: kubeconfig: f=filename: A=all-namespaces l=selector:",
    "helm": "n=namespace: kube-context: f=values:",
    "gh": "R=repo:",
    "curl": "k=insecure X=request: o=output: H=header: d=data: L=location s=silent",
    "mvn": "pl=projects: rf=resume-from: f=file: P=activate-profiles: s=settings:",
    "gradle": "x=exclude-task: p=project-dir: P=project-prop: D=system-prop: m=dry-run tests: task:",
    "make": "C=directory: f=file: n=dry-run",
    "sed": "i=in-place? e=expression:",
}
_ONE_DASH = ("terraform", "tofu", "find", "go", "java", "mvn")  # Their long options have one dash, so none is bundled.
_SUBCOMMANDS = {
    "npm i": "install", "npm add": "install", "npm un": "uninstall", "npm rm": "uninstall", "npm remove": "uninstall",
    "npm t": "test", "npm up": "update", "npm clean-install": "ci", "pnpm i": "install", "pnpm rm": "remove",
    "pnpm up": "update", "bun i": "install", "bun a": "add", "bun rm": "remove",
}  # fmt: skip
# How many words a subcommand has, where that is not one. A task runner has none: it runs every task that is named.
_LEVELS = {"gh": 2, "glab": 2, "aws": 2, "az": 2, "docker compose": 2, "mvn": 0, "gradle": 0, "make": 0, "rake": 0}
_LAUNCHERS = {"mvnw": "mvn", "gradlew": "gradle", "gradlew.bat": "gradle"}
_SHELLS = {"sh", "bash", "zsh"}
_INTERPRETERS = ("python", "py", "node", "ruby", *_SHELLS)
_DOCKER_LONG_FORMS = ("image push", "image pull", "image build", "container run", "container exec", "container rm")
_REFSPECS = {"+": "force", ":": "delete"}


class _Call(NamedTuple):
    options: set[str]  # By their long names. One with a value is there as `name=value` too.
    operands: list[tuple[str, bool]]  # Each with whether it may be the value of an option that the table lacks.


def running(ban: str, run: Sequence[Command]) -> list[Command]:
    """The commands that are the banned one. A ban such as `curl | sh` names the steps of a pipeline."""
    steps = [step.split() for step in ban.split("|") if step.strip()]
    return [
        run[at]
        for at in range(len(run) - len(steps) + 1)
        if steps and _is(steps[0], run[at].words) and _piped_into(steps[1:], run[at + 1 :])
    ]


def _piped_into(steps: list[list[str]], following: Sequence[Command]) -> bool:
    for command in following:
        if not steps or not command.piped:
            break
        is_any_shell = {" ".join(steps[0]), program(command.words[0])} <= _SHELLS
        steps = steps[1:] if is_any_shell or _is(steps[0], command.words) else steps
    return not steps


def _is(ban: list[str], words: Sequence[str]) -> bool:
    """Whether a command has the ban's program, its subcommands in order, and its options anywhere."""
    name = program(words[0])
    if name in _INTERPRETERS and words[1:] and program(words[1]) == program(ban[0]):
        name, words = program(words[1]), words[1:]
    if ban[0] == "docker-compose":
        ban = ["docker", "compose", *ban[1:]]
    elif ban[0].startswith("-"):
        ban = [name, *ban]
    # A ban on `gradle` alone may well mean "use ./gradlew".
    if program(ban[0]) not in (name, _LAUNCHERS.get(name) if ban[1:] else None):
        return False
    name = _LAUNCHERS.get(name, name)
    banned, given = _read(name, ban[1:]), _read(name, words[1:])
    if "help" in given.options or not banned.options <= given.options:
        return False
    if len(ban) > 1 and "dry-run" in given.options - banned.options and "dry-run=none" not in given.options:
        return False
    wanted, operands = [word for word, _ in banned.operands], iter(given.operands)
    levels = _LEVELS.get(" ".join([name, *wanted[:1]]), _LEVELS.get(name, 1))
    for subcommand in wanted[:levels]:
        if next((word for word, in_doubt in operands if word == subcommand or not in_doubt), None) != subcommand:
            return False
    remaining = (word for word, _ in operands)
    return all(word in remaining for word in wanted[levels:])


def _read(name: str, arguments: Sequence[str]) -> _Call:
    call, table = _Call(set(), []), _table(_OPTIONS.get(name, _USUAL))
    is_long_form = name == "docker" and " ".join(arguments[:2]) in _DOCKER_LONG_FORMS
    rest, in_doubt = list(reversed(arguments[1:] if is_long_form else arguments)), False
    while rest:
        word = rest.pop()
        if word == "--":
            call.operands.extend((each, False) for each in (word, *reversed(rest)))
            # A runner such as `npm run lint -- --fix` hands these on as options.
            rest = rest if name not in ("git", "rm") else []
        elif word.startswith("-") and word != "-":
            in_doubt = _read_option(call, table, f"-{word}" if name in _ONE_DASH else word, rest)
        else:
            if all(doubtful for _, doubtful in call.operands):
                word = _SUBCOMMANDS.get(f"{name} {word}", word)
                table |= _table(_OPTIONS.get(f"{name} {word}", ""))
            elif (name, call.operands[0][0]) == ("git", "push"):
                call.options.add(_REFSPECS.get(word[:1], ""))
                word = word.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/")
            word = word.removeprefix("0") if name == "chmod" else word
            call.operands.append((word, in_doubt or word.startswith("+")))  # As in `cargo +nightly`.
            in_doubt = False
    return call


def _read_option(call: _Call, table: dict[str, str], word: str, rest: list[str]) -> bool:
    """Takes its value from `rest` where it needs one. True if the table cannot tell whether it does."""
    if word.startswith("--"):
        spelled = [word.lstrip("-").partition("=")[::2]]
    else:
        spelled = [(letter, word[at + 2 :].lstrip("=")) for at, letter in enumerate(word[1:].partition("=")[0])]
    for option, value in spelled:
        meaning = table.get(option, option)
        long = meaning.rstrip(":?")
        call.options.update(long.split("+") if value != "false" else ())
        if meaning.endswith(":") or (value and (word.startswith("--") or meaning.endswith("?"))):
            call.options.update(f"{long}={each}" for each in ([value] if value else [rest.pop()] if rest else []))
            return False
    return bool(spelled) and spelled[-1][0] not in table


def _table(options: str) -> dict[str, str]:
    """What each spelling means."""
    table: dict[str, str] = {}
    for option in options.split():
        short, _, long = option.rpartition("=")
        table |= {short: long, long.rstrip(":?"): long}
    return table
