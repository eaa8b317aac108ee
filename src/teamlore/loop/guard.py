"""Put back what an agent may not change in a worktree. Git knows most of it. Files are named from the store's root."""

import os
import shutil
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from typing import NamedTuple

from teamlore.loop import forgery, progress, state
from teamlore.loop.checkout import Checkout, in_store
from teamlore.records.record import Record
from teamlore.store import files, modes, run_watch
from teamlore.store.place import Place
from teamlore.system import clock, git
from teamlore.text import globs


class Watch(NamedTuple):
    task: str = ""
    named: Sequence[str] = ()  # Check scripts, ADRs and the like.
    protect: Sequence[str] = ()  # The globs of `[run] protect`.
    to_write: Sequence[str] = ()  # What the task has to create, even where a glob covers it.
    plans: Sequence[str] = ()  # The files that plans came from.


class Change(NamedTuple):
    file: str
    old: bytes | None
    new: bytes | None
    ruling: forgery.Ruling
    record: Record | None  # As the agent left it.


class Guard:
    def __init__(self, checkout: Checkout, folder: str, slot: int) -> None:
        self.checkout, self.place, self.folder = checkout, Place(checkout.root), folder
        self.displaced = os.path.join(folder, "displaced")
        self._file, self._journal = f"guard-{slot}.json", os.path.join(folder, f"witnessed-{slot}")
        saved = progress.load(folder, self._file)
        self.watch = Watch(*saved["watch"]) if saved else None
        kept = saved.get("kept", {})
        # The guarded files that are rightly not as they were committed.
        self._kept = {file: None if text is None else text.encode("latin-1") for file, text in kept.items()}

    def begin(self, watch: Watch) -> None:
        with self.place.lock():
            self.save(watch, {file: content(self.place.path(file)) for file in self._uncommitted(watch)})

    def enforce(self, is_excused: Callable[[str], bool], hear: Callable[[Change], bool]) -> None:
        """Rule on each change since the last look. `hear` is told of it first, and says whether it stays."""
        if not (watch := self.watch):
            return
        if os.path.islink(self.place.lore) and not files.inside(self.place.root, self.place.lore):
            os.remove(self.place.lore)
            self.checkout.look_again()
        modes.make_folder(self.place.lore)
        with self.place.lock():
            vouched = {file: data for file, data in run_watch.written(self._journal).items() if in_store(file)}
            if vouched.keys() - self._kept.keys():
                self.checkout.look_again()  # The journal is emptied below, so what it names must be seen now.
            kept, changed, undone = dict(self._kept), self._uncommitted(watch), {}
            for file in sorted({*changed, *kept}):
                new = content(self.place.path(file))
                if (file in kept and new == vouched.get(file, kept[file])) or is_excused(file):
                    kept |= {file: new} if file in kept else {}
                    continue
                old = kept[file] if file in kept else None if changed[file] == "??" else self.checkout.committed(file)
                ruling, record = self._judge(file, vouched.get(file, old), new, watch)
                if file in vouched and new == vouched[file]:
                    ruling, record = "vouched", None
                if hear(Change(file, old, new, ruling, record)):
                    kept[file] = new
                    continue
                if ruling not in ("allowed", "vouched"):
                    self.displace(file)
                    kept |= {file: vouched[file]} if file in vouched else {}
                undone[file] = changed.get(file, "??")
            self.checkout.revert({self.checkout.from_top(file): undone[file] for file in undone if file not in kept})
            self.save(watch, kept)
            self.put_back(undone)

    def put_back(self, only: Container[str] | None = None) -> None:
        """Make the files that git does not have as they were when the guard began."""
        for file, data in self._kept.items():
            if only is None or file in only:
                self.write(file, data)

    def end(self) -> None:
        with suppress(FileNotFoundError):
            os.remove(os.path.join(self.folder, self._file))
        run_watch.stop(self.place.root)
        self.watch, self._kept = None, {}

    def displace(self, file: str) -> None:
        """Nothing is just overwritten."""
        kept = os.path.join(self.displaced, clock.stamp().replace(":", ""), file.replace("../", ""))
        if os.path.lexists(self.place.path(file)):
            modes.make_folder(os.path.dirname(kept))
            with suppress(OSError):
                shutil.copy2(self.place.path(file), kept, follow_symlinks=False)
            modes.close_all(os.path.dirname(kept))

    def write(self, file: str, data: bytes | None) -> None:
        self.checkout.look_again()
        path = folder = self.place.path(file)
        if os.path.isdir(path) and not os.path.islink(path):
            shutil.rmtree(path)
        # It, or a folder on the way, may have been swapped for a file or a link.
        while len(folder) > len(self.place.root):
            if os.path.isfile(folder) or (os.path.islink(folder) and not files.inside(self.place.root, folder)):
                os.remove(folder)
            folder = os.path.dirname(folder)
        if data is not None:
            files.replace(path, data, expect=files.read(path), scratch=self.place.local())
            os.chmod(path, os.stat(path).st_mode | 0o100 * data.startswith(b"#!"))

    def _judge(self, file: str, old: bytes | None, new: bytes | None, watch: Watch) -> forgery.Verdict:
        def exists(name: str) -> bool:
            known = (*self._kept, *git.names(self.place.root, "ls-files", "-z", "--", f".lore/*-{name}.md"))
            return any(each.endswith(f"-{name}.md") and self._kept.get(each, True) for each in known)

        if file in watch.plans and file not in watch.named and not _is_protected(watch, file):
            return forgery.judge_plan(file, old, new)
        return forgery.judge(file, old, new, watch.task, exists, is_record=in_store(file) and file not in watch.named)

    def _uncommitted(self, watch: Watch) -> dict[str, str]:
        """The guarded files that are not as HEAD has them, each with git's letters for how."""
        checkout, named = self.checkout, {*watch.named, *watch.plans}
        # A plain name counts even where git ignores it, as it does `.env`.
        plain = [name for glob in watch.protect if _is_protected(watch, name := glob.lstrip("/"))]
        changed = {checkout.from_root(file): how for file, how in checkout.status().changed.items()}
        found = {file: how for file, how in changed.items() if file in named or _is_protected(watch, file)}
        return found | checkout.records() | checkout.ignored_among([*named, *plain])

    def save(self, watch: Watch, kept: dict[str, bytes | None]) -> None:
        if (watch, kept) != (self.watch, self._kept):
            texts = {file: None if data is None else data.decode("latin-1") for file, data in kept.items()}
            state.write(self.folder, self._file, {"watch": watch, "kept": texts})
        self.watch, self._kept = watch, kept
        run_watch.forget(self._journal)
        run_watch.watch(self.place.root, self._journal)


def content(path: str) -> bytes | None:
    return files.read(path) if os.path.isfile(path) else None


def _is_protected(watch: Watch, file: str) -> bool:
    return bool(watch.protect) and file not in watch.to_write and globs.matches(watch.protect, file)
