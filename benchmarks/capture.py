"""Measure what a hook pays to capture one more turn of a 100 MB transcript, and of a small one.

Run this with the Python that has teamlore installed, on Linux or macOS. It prints a Markdown table. It exits 1 when
a target is missed, and 2 when a hook did not capture its turn.
"""

import compileall
import json
import platform
import sys
import tempfile
from pathlib import Path

import corpus
from measure import Folder, Invalid, Sample, clean_env, expect, interleaved

import teamlore

MEGABYTE = 1_000_000
ROUNDS = 21
MOST_RATIO, MOST_MEMORY = 1.25, 100 * MEGABYTE


class Session:
    """A Claude Code session whose every turn is a prompt, a file read and a reply."""

    def __init__(self, scratch: Path, name: str, size: int) -> None:
        self.home, self.transcript, self.turns = scratch / f"{name}-home", scratch / f"{name}.jsonl", 0
        self.folder = Folder(scratch / name, clean_env(self.home, [Path(sys.executable).parent]))
        self.folder.path.mkdir()
        self.folder.run("git", "init", "-q")
        self.folder.run("teamlore", "init", "--agents", "none")
        self.speak()
        while self.transcript.stat().st_size < size:
            self.speak()

    def speak(self) -> None:
        self.turns += 1
        corpus.append_turn(self.transcript, self.turns)

    def stop(self) -> Sample:
        payload = {"session_id": "s1", "cwd": str(self.folder.path), "transcript_path": str(self.transcript)}
        return self.folder.run("teamlore", "hook", "claude", "Stop", stdin=json.dumps(payload))

    def is_captured(self) -> bool:
        kept = b"".join(file.read_bytes() for file in self.home.glob("**/sessions/*.md"))
        return kept.count(b"\n## ") == 3 * self.turns and kept.endswith(f"turn {self.turns}.\n".encode())

    def catch_up(self) -> list[Sample]:
        """A hook stops at its deadline, so a first capture may take several."""
        samples = []
        while not self.is_captured():
            expect(len(samples) < 30, "30 hooks did not capture the transcript")
            samples.append(self.stop())
        return samples

    def one_more_turn(self) -> Sample:
        self.speak()
        sample = self.stop()
        expect(self.is_captured(), "the hook did not capture the new turn exactly once")
        return sample


def main() -> int:
    compileall.compile_dir(Path(teamlore.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Session(Path(scratch), "small", 0), Session(Path(scratch), "large", 100 * MEGABYTE)
        small.catch_up()
        first = large.catch_up()
        samples = interleaved({"small": small.one_more_turn, "100 MB": large.one_more_turn}, ROUNDS)
    peak = max(sample.peak for sample in first)
    print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}, median of {ROUNDS} runs\n")
    print("| Capture | CPU time | Peak memory |\n|---|---|---|")
    for name, sample in samples.items():
        print(
            f"| One more turn of a {name} transcript | {sample.cpu * 1000:.0f} ms | {sample.peak / MEGABYTE:.0f} MB |"
        )
    name = f"All {3 * large.turns:,} turns of the 100 MB transcript (hooks: {len(first)})"
    print(f"| {name} | {sum(sample.cpu for sample in first):.1f} s | {peak / MEGABYTE:.0f} MB |")
    ratio = samples["100 MB"].cpu / samples["small"].cpu
    print(f"\nThe large transcript costs {ratio:.2f} times the small one. The target is at most {MOST_RATIO}.")
    return int(ratio > MOST_RATIO or max(peak, samples["100 MB"].peak) >= MOST_MEMORY)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Invalid as error:
        print(error, file=sys.stderr)
        sys.exit(2)
