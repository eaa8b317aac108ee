"""What the ties cost in a repository of 20,000 files: the first build, one more commit, and no change.

Run `python benchmarks/ties.py`. Each time is the median CPU time of five runs, with git's.
"""

import os
import random
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import Folder, Invalid, Sample

FILES, ADRS, RUNS = 20_000, 200, 5
TEAMLORE = str(Path(sys.executable).with_name("teamlore"))
_WORDS = ("invoice", "account", "parameters", "request", "handler", "payment", "session", "message", "storage")


def source_file(number: int) -> str:
    """About 5 KB, with twelve definitions. One file in ten cites an ADR."""
    dice = random.Random(number)
    lines = [f"# As ADR-{number // 10 % ADRS + 1} says."] if number % 10 == 0 else []
    for part in range(12):
        lines.append(f"def {'_'.join(dice.sample(_WORDS, 2))}_{number}_{part}(self, value):")
        lines += ["    {} = self.{}.{}(value, {}=None)".format(*dice.sample(_WORDS, 4)) for _ in range(6)]
    return "\n".join(lines) + "\n"


def adr(number: int) -> str:
    context = " ".join(random.Random(number).choices(_WORDS, k=400))
    symbol = source_file(number * 20 + 1).removeprefix("def ").partition("(")[0]
    decision = f"It is done in `src/part{number}/file{number * 20}.py`, and by `{symbol}`."
    return f"# Choice {number}\n\n## Status\n\nAccepted\n\n## Context\n\n{context}.\n\n## Decision\n\n{decision}\n"


def commit(repository: Folder, files: dict[str, str]) -> None:
    for name, text in files.items():
        (repository.path / name).parent.mkdir(parents=True, exist_ok=True)
        (repository.path / name).write_text(text)
    repository.run("git", "add", "-A")
    repository.run(
        "git", "-c", "gc.auto=0", "-c", "user.name=Dev", "-c", "user.email=dev@example.com", "commit", "-qm."
    )


def report(name: str, trial: Callable[[int], Sample]) -> float:
    samples = [trial(run) for run in range(RUNS)]
    cpu = statistics.median(each.cpu for each in samples)
    print(f"{name:<24}{cpu * 1000:6.0f} ms{max(each.peak for each in samples) / 1e6:6.0f} MB")
    return cpu


def measure(repository: Folder) -> None:
    def why(file: str) -> Sample:
        sample = repository.run(TEAMLORE, "why", file, "--json")
        if f"{file} cites ADR-" not in sample.output:
            raise Invalid(f"{file} was not tied to its ADR.")
        return sample

    def first_build(_: int) -> Sample:
        (repository.path / ".lore/local/ties.db").unlink(missing_ok=True)
        return why("src/part0/file0.py")

    def one_more_commit(run: int) -> Sample:
        commit(repository, {f"src/new/file{run}.py": source_file(FILES + 10 * run)})
        return why(f"src/new/file{run}.py")

    search = report("git grep, a pattern", lambda _: repository.run("git", "grep", "-IiE", "adr[- ]?[0-9]+"))
    plain = report("git grep, plain text", lambda _: repository.run("git", "grep", "-I", "ADR-"))
    start = report("our start (list)", lambda _: repository.run(TEAMLORE, "list", "--kind", "note"))
    first = report("why, first build", first_build)
    report("why, one more commit", one_more_commit)
    report("why, no change", lambda _: why("src/part0/file0.py"))
    print(f"The first build, less our start: {(first - start) / search:.1f} times the search for a pattern,")
    print(f"and {(first - start) / plain:.1f} times the search for plain text.")


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        repository = Folder(Path(home, "repository"), {"PATH": os.environ["PATH"], "HOME": home})
        repository.path.mkdir()
        repository.run("git", "init", "-q")
        repository.run(TEAMLORE, "init", "--agents", "none")
        code = {f"src/part{number // 20}/file{number}.py": source_file(number) for number in range(FILES)}
        commit(repository, code | {f"docs/adr/{number:04}-choice.md": adr(number) for number in range(1, ADRS + 1)})
        measure(repository)


if __name__ == "__main__":
    main()
