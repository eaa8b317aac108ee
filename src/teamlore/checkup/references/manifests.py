"""The scripts that a package.json, a makefile or a justfile defines."""

import json
import re
from typing import NamedTuple

_VARIABLE = re.compile(r"\$(?:\([^()]*+\)|\{[^{}]*+\})")
_RULE = re.compile(r"(?m)^ *+((?:[^\s:=#\\]|\\.)(?:[^\n:=#\\]|\\.)*+)&?::?(?![:=])(.*)")
_ASSIGNMENT = re.compile(r"(?m)^ *+(?:export +)?([\w.-]++) *+[:?+]{0,2}= *+(.*)")


class Manifest(NamedTuple):
    scripts: frozenset[str] = frozenset()  # In a makefile, `%` stands for any text.
    includes: tuple[str, ...] = ()  # Other files whose scripts count. `*` stands for any text.
    programs: frozenset[str] = frozenset()  # What its dependencies may bring, going by their names.

    def defines(self, script: str) -> bool:
        patterns = (each.split("%") for each in self.scripts if "%" in each)
        return script in self.scripts or any(script.startswith(p[0]) and script.endswith(p[-1]) for p in patterns)


ANYTHING = Manifest(frozenset("%"))


def package(text: str) -> Manifest:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return ANYTHING
    if not isinstance(data, dict):
        return ANYTHING

    def keys(*tables: str) -> frozenset[str]:
        return frozenset(key for table in tables if isinstance(data.get(table), dict) for key in data[table])

    programs = (part for name in keys("dependencies", "devDependencies", "bin") for part in re.split("[@/]", name))
    return Manifest(keys("scripts"), (), frozenset(programs))


def makefile(text: str) -> Manifest:
    text = text.replace("\\\n", " ")
    values: dict[str, str] = {}
    for name, value in _ASSIGNMENT.findall(text):
        values[name] = f"{values.get(name, '')} {value.partition('#')[0]}".strip()

    def known(variable: re.Match[str]) -> str:
        value = values.get(variable[0][2:-1], "%")
        return "%" if "$" in value else value

    def words(text: str) -> list[str]:
        for _ in range(4):  # Functions nest.
            text = _VARIABLE.sub(known, text)
        return text.replace("\\", "").split()

    targets = set[str]()
    for line in text.split("\n"):
        if ":" in line and line[0] != "\t" and (rule := _RULE.match(" ".join(words(line.replace("\\:", "\0"))))):
            # `%: ; @:` only swallows a command's arguments, but what it swallows cannot be told from a target.
            targets.update((rule[2] if rule[1].strip() == ".PHONY" else rule[1]).replace("\0", ":").split())
    if re.search(r"(?m)^\.DEFAULT *:", text):
        targets.add("%")
    included = re.findall(r"(?m)^ *+[-s]?include +([^#\n]*)", text)
    names = (word for line in included for word in words(re.sub(r"\$\(wildcard ([^()]*)\)", r"\1", line)))
    return Manifest(frozenset(targets), tuple(name.replace("%", "*") for name in names))


def justfile(text: str) -> Manifest:
    recipes = re.findall(r"(?m)^@?([A-Za-z_][\w-]*+)(?:[^\n:\"']|\"[^\"\n]*+\"|'[^'\n]*+')*+:(?!=)", text)
    others = re.findall(r"(?m)^(?:alias|mod\??) +([\w-]+)", text)
    imports = re.findall(r"(?m)^import\?? +['\"]([^'\"\n]+)", text)
    return Manifest(frozenset((*recipes, *others)), tuple(imports))


READERS = {"package.json": package, "Makefile": makefile, "GNUmakefile": makefile, "makefile": makefile}
READERS |= dict.fromkeys(("justfile", "Justfile", ".justfile"), justfile)
