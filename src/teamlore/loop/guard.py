"""Keep the files that an agent may not change, and put back any that it did. Files are named from the store's root."""

import os
import shutil
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from teamlore.loop import forgery, progress, scripts, state
from teamlore.loop.copies import ABSENT, Copies
from teamlore.records.record import Record
from teamlore.store import files, modes, run_watch, worktrees
from teamlore.store.place import Place
from teamlore.system import clock, git
from teamlore.text import globs

_FILE = "guard.json"
_SHARED = tuple(f".lore/{kind}s/" for kind in worktrees.SHARED_KINDS)


class Watch(NamedTuple):
    task: str
    named: list[str]  # Check scripts, ADRs and the like.
    protect: list[str]  # The globs of `[run] protect`.
    to_write: list[str]  # What the task has to create, even where a glob covers it.
    versions: dict[str, str]


class Findings(NamedTuple):
    tampered: list[str]
    written: list[Record]  # What the agent added to memory.
    own_task: Record | None  # As the agent left it, if it moved it.


class Guard:
    def __init__(self, place: Place, folder: str, on_put: Callable[[], None]) -> None:
        self.place, self.folder = place, folder
        self.copies = Copies(os.path.join(folder, "copies"), on_put)
        self.displaced = os.path.join(folder, "displaced")
        self._journal = os.path.join(folder, "witnessed")
        saved = progress.load(folder, _FILE)
        self.watch = Watch(**saved) if saved else None

    def begin(self, task: str, named: Iterable[str], protect: Sequence[str], to_write: Sequence[str]) -> None:
        watch = Watch(task, sorted(named), list(protect), list(to_write), {})
        with self.place.lock():
            run_watch.forget(self._journal)
            self._save(watch._replace(versions=self._survey(watch)))

    def enforce(self, is_excused: Callable[[str], bool]) -> Findings:
        """Undo each forbidden change since the last look. What is undone is kept in `displaced`."""
        tampered, written, own_task = list[str](), list[Record](), None
        if not (watch := self.watch):
            return Findings([], [], None)
        if os.path.islink(self.place.lore) and not files.inside(self.place.root, self.place.lore):
            os.remove(self.place.lore)
        modes.make_folder(self.place.lore)
        with self.place.lock():
            vouched = {file: self.copies.add(data) for file, data in run_watch.written(self._journal).items()}
            before = watch.versions | {file: each for file, each in vouched.items() if _in_store(file)}
            now = self._survey(watch)
            for file in sorted(file for file in {*before, *now} if before.get(file, ABSENT) != now.get(file, ABSENT)):
                old, new = before.get(file, ABSENT), now.get(file, ABSENT)
                if (file in vouched and self.copies.data(old) == self.copies.data(new)) or is_excused(file):
                    continue
                ruling, record = self._judge(file, old, new, watch, before)
                if ruling == "allowed":
                    written += [record] if record and not old else []
                    continue
                tampered += [file] if ruling == "tampering" else []
                own_task = record or own_task
                self.put_back(file, old)
                now[file] = old
            self._save(watch._replace(versions={file: each for file, each in now.items() if each}))
            run_watch.forget(self._journal)
        return Findings(tampered, written, own_task)

    def end(self) -> None:
        with suppress(FileNotFoundError):
            os.remove(os.path.join(self.folder, _FILE))
        run_watch.stop(self.place.root)
        self.watch = None

    def put_back(self, file: str, version: str) -> None:
        self.displace(file)
        path = self.place.path(file)
        # A folder on the way may have been swapped for a file or a link.
        folder = os.path.dirname(path)
        while len(folder) > len(self.place.root):
            if os.path.isfile(folder) or (os.path.islink(folder) and not files.inside(self.place.root, folder)):
                os.remove(folder)
            folder = os.path.dirname(folder)
        self.copies.put(path, version)
        if file.startswith(_SHARED):
            worktrees.keep_copy(self.place, file, self.copies.data(version) if version else None)

    def displace(self, file: str) -> None:
        """It may be a person's edit, so it is never just overwritten."""
        kept = self.place_for(file)
        if os.path.lexists(self.place.path(file)):
            modes.make_folder(os.path.dirname(kept))
            with suppress(OSError):
                shutil.copy2(self.place.path(file), kept, follow_symlinks=False)
            modes.close_all(os.path.dirname(kept))

    def place_for(self, file: str) -> str:
        return os.path.join(self.displaced, clock.stamp().replace(":", ""), file.replace("../", ""))

    def _judge(self, file: str, old: str, new: str, watch: Watch, before: dict[str, str]) -> forgery.Verdict:
        was, is_now = (self.copies.data(each) if each else None for each in (old, new))

        def exists(name: str) -> bool:
            return any(each.endswith(f"-{name}.md") for each in before)

        is_record = _in_store(file) and file not in watch.named
        verdict = forgery.judge(file, was, is_now, watch.task, exists) if is_record else forgery.Verdict("tampering")
        # A formatter that is run on the whole tree means no harm.
        if verdict.ruling == "tampering" and was and is_now and scripts.is_reformatted(was, is_now):
            return forgery.Verdict("slip")
        return verdict

    def _survey(self, watch: Watch) -> dict[str, str]:
        names = {*self._store_files(), *watch.named, *watch.versions}
        if watch.protect:
            listed = git.names(self.place.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
            # A plain name counts even where git ignores it, as it does `.env`.
            listed += [glob.lstrip("/") for glob in watch.protect]
            names |= {file for file in listed if globs.matches(watch.protect, file)} - set(watch.to_write)
        return {file: version for file in names if (version := self.copies.take(f"{self.place.root}/{file}"))}

    def _store_files(self) -> list[str]:
        found = []
        for folder, inner, names in os.walk(self.place.lore):
            if folder == self.place.lore:
                inner[:] = [name for name in inner if name != "local"]
            prefix = folder[len(self.place.root) :].replace(os.sep, "/").lstrip("/")
            found += [f"{prefix}/{name}" for name in names]
        return found

    def _save(self, watch: Watch) -> None:
        if watch != self.watch:
            state.write(self.folder, _FILE, watch._asdict())
        self.watch = watch
        self.place.local()
        run_watch.watch(self.place.root, self._journal)


def _in_store(file: str) -> bool:
    return file.startswith(".lore/") and not file.startswith(".lore/local/")
