"""Every code that a finding can have. Codes are public: add to them, and never rename one."""

from typing import NamedTuple


class Code(NamedTuple):
    summary: str


CODES: dict[str, Code] = {
    "stale-reference": Code("A path, link, import or script that is gone"),
    "wrong-version": Code("A stated version that the repository's own files contradict"),
    "wrong-package-manager": Code("A package manager that the repository does not use"),
    "empty-scope": Code("A record or rule whose paths match no file"),
    "missing-code": Code("A note that cites code which is gone"),
    "revisit-due": Code("A decision whose day to think again has come"),
    "task-in-rules": Code("Task notes, deadlines, priorities or customer quotes in a rules file"),
    "finished-task": Code("A pending note whose task is finished"),
    "contradiction": Code("Two memories that disagree"),
    "duplicate": Code("Two memories that say the same"),
    "overruled-line": Code("A rules line that orders what was superseded or ruled out"),
    "two-successors": Code("Two live decisions that replace the same one"),
    "wrong-home": Code("A decision in a rules file, or a standing rule in a note"),
    "no-reason": Code("A decision that does not say why"),
    "nothing-ruled-out": Code("A decision that does not say what was rejected"),
    "unread-guess": Code("An agent's guess that no person has confirmed"),
    "too-long": Code("An instruction file of more than 200 lines"),
    "cut-off": Code("Instructions beyond the 32 KiB that Codex reads"),
    "never-loaded": Code("A guide that a host in use does not load"),
    "secret": Code("A password, key or token"),
    "invisible-character": Code("Text that an agent reads and a person cannot see"),
    "conflict-marker": Code("An unfinished merge"),
    "unreadable": Code("A record or guide that cannot be read"),
    "repeated-id": Code("Two records with one id"),
    "forbidden-line": Code("An added line that a decision forbids (with --diff)"),
    "governed-file": Code("A decision that governs a changed file (with --diff)"),
}
