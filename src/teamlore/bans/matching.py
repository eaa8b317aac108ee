"""What a ban matches. A ban is a word or phrase, matched whole in any letter case, or a /regular expression/."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from teamlore.text.ban_expressions import expression
from teamlore.text.ids import SHORTEST_PREFIX
from teamlore.text.shell import Command, program

_WAIVER = rf"(?i)lore:allow[ (:]+([\w.-]{{{SHORTEST_PREFIX},}})"
_LONG_FLAGS = {"f": "--force", "g": "--global", "r": "--recursive", "v": "--volumes"}


def may_match(ban: str, text: str) -> bool:
    """A quick look, which spares most bans from being compiled."""
    return expression(ban) is not None or all(word in text.lower() for word in ban.lower().split())


def pattern(ban: str) -> str:
    phrase = r"\s+".join(map(re.escape, ban.split()))
    # Scripts without spaces have no word edges, so only Latin letters and digits make one.
    before, after = (char.isascii() and (char.isalnum() or char == "_") for char in (ban[0], ban[-1]))
    return expression(ban) or "(?i)" + r"(?<![a-z0-9_])" * before + phrase + r"(?![a-z0-9_])" * after


def waives(line: str, rule: str) -> bool:
    return "lore:allow" in line.lower() and any(
        rule.lower().startswith(name.lower()) for name in re.findall(_WAIVER, line)
    )


def without_waived(text: str, rule: str) -> str:
    return "\n".join(line for line in text.split("\n") if not waives(line, rule)) if "lore:" in text.lower() else text


def newly_found(new: str, in_new: Sequence[str], old: str, in_old: Sequence[str]) -> str | None:
    """A match that an edit adds. One on a line that has only moved or been touched up is not added."""
    if len(in_new) > len(in_old):
        return next(iter(Counter(in_new) - Counter(in_old)))
    for found in dict.fromkeys(in_new):
        now, before = (
            {line.strip() for line in text.split("\n") if found.lower() in line.lower()} for text in (new, old)
        )
        gone = [set(re.findall(r"\w+", line)) for line in before - now]
        for words in (set(re.findall(r"\w+", line)) for line in now - before):
            if not any(2 * len(words & other) >= len(words | other) for other in gone):
                return found
    return None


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
        steps = steps[1:] if _is(steps[0], command.words) else steps
    return not steps


def _is(ban: list[str], words: Sequence[str]) -> bool:
    """Whether a command has the ban's program, its subcommands in order, and its flags anywhere."""
    name, *wanted = ["docker", "compose", *ban[1:]] if ban[0] == "docker-compose" else ban
    if program(words[0]) != program(name) and not name.startswith("-"):
        return False
    words = [word for before, word in pairwise(["", *words]) if before not in ("-m", "--message")]
    if "--help" in words or not all(_has_flag(words, flag) for flag in (name, *wanted) if flag.startswith("-")):
        return False
    plain = [word for word in wanted if not word.startswith("-")]
    # The value of an earlier flag may stand before the subcommand, as in `git -C web push`.
    given = [(word, before) for before, word in pairwise(words) if not word.startswith("-")]
    while given and plain and given[0][0] != plain[0] and given[0][1].startswith("-"):
        given.pop(0)
    remaining = (word for word, _ in given)
    return not plain or (bool(given) and given[0][0] == plain[0] and all(word in remaining for word in plain))


def _has_flag(words: Sequence[str], flag: str) -> bool:
    names = {word.partition("=")[0] for word in words} | set(words)
    letters = "".join(word[1:] for word in words if word[:1] == "-" and word[1:].isalpha()).replace("R", "r")
    if flag.startswith("--"):
        return flag in names or any(long == flag and short in letters for short, long in _LONG_FLAGS.items())
    short = flag[1:].replace("R", "r")
    return flag in names or (
        short.isalpha() and all(each in letters or _LONG_FLAGS.get(each) in names for each in short)
    )
