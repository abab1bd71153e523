"""The cache on disk: one folder a run, written atomically and trained under a lock."""

import hashlib
import os
import secrets
import shutil
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import filelock
import platformdirs

from longtail.errors import InputError, TrainingError
from longtail.memo import Memo
from longtail.store.entry import (
    FILES,
    DamagedEntryError,
    Entry,
    NewerEntryError,
    read_entry,
    write_entry,
)

Stamp = tuple[tuple[int, int], ...]
RENAME_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)
"""Seconds."""


class RunStore(ABC):
    """Finished runs by key."""

    def __init__(self, warn: Callable[[str], object] = lambda _: None) -> None:
        self._warn = warn
        self._warned: set[str] = set()
        self.runs, self.comparisons = Memo(400), Memo(160)
        """What pages have made of its entries."""

    @abstractmethod
    def has(self, key: str) -> bool: ...

    def had(self, key: str) -> bool:
        """Whether a run is there, taking one that was there before to be there still."""
        return self.has(key)

    @abstractmethod
    def load(self, key: str, with_weights: bool = True) -> Entry | None: ...

    def warn(self, message: str) -> None:
        """Pass on a message once, however many workers come across its cause."""
        if message not in self._warned:
            self._warned.add(message)
            self._warn(message)


class Store(RunStore):
    """Runs on disk.

    When `root` is read-only or full, runs go to a spare folder, so that no finished run is lost.
    `warn` hears about that, and about each damaged entry, once.
    """

    def __init__(
        self, root: Path, warn: Callable[[str], object] = lambda _: None, spare: Path | None = None
    ) -> None:
        super().__init__(warn)
        tag = hashlib.sha256(os.fsencode(root)).hexdigest()[:12]
        self.root = root
        self.spare = spare or platformdirs.user_cache_path("longtail") / f"spare-{tag}"
        self._found: dict[str, bool] = {}
        self._verified: dict[Path, tuple[Stamp, bool]] = {}

    @property
    def folders(self) -> tuple[Path, Path]:
        return self.root, self.spare

    @property
    def location(self) -> str:
        """Where the runs are, in words."""
        spilled = any(self.spare.glob("[0-9a-f]*"))
        return f"{self.root} and {self.spare}" if spilled else str(self.root)

    def has(self, key: str) -> bool:
        """Whether a sound entry exists. Files are checksummed again only when they change."""
        self._found[key] = any(self._sound(folder / key) for folder in self.folders)
        return self._found[key]

    def had(self, key: str) -> bool:
        return self._found.get(key) or self.has(key)

    def load(self, key: str, with_weights: bool = True) -> Entry | None:
        entries = (self._read(folder / key, with_weights) for folder in self.folders)
        return next((entry for entry in entries if entry), None)

    def save(self, key: str, entry: Entry) -> None:
        """Write an entry atomically, to the spare folder if the cache cannot take it."""
        try:
            self._write(self.root, key, entry)
        except OSError as error:
            cause = f"The cache {self.root} cannot be written ({error.strerror or error})"
            try:
                self._write(self.spare, key, entry)
            except OSError as second:
                raise TrainingError(
                    f"{cause}, and nor can {self.spare}. Free some space, or set LONGTAIL_CACHE."
                ) from second
            self.warn(f"{cause}, so new runs are kept in {self.spare}.")

    @contextmanager
    def locked(
        self, keys: Iterable[str], waiting: Callable[[], object] = lambda: None
    ) -> Iterator[None]:
        """Keep other processes from training these runs. `waiting` may raise to give up."""
        with ExitStack() as held:
            for key in sorted(keys):  # one order everywhere, so no deadlock
                while (lock := self.try_lock(key)) is None:
                    waiting()
                held.callback(lock.release)
            yield

    def try_lock(self, key: str) -> filelock.BaseFileLock | None:
        """A run's lock, or None if another process has it."""
        cause: OSError | None = None
        for folder in self.folders:
            try:
                (folder / ".locks").mkdir(parents=True, exist_ok=True)
                lock = filelock.FileLock(folder / ".locks" / key)
                lock.acquire(timeout=0.2)
            except filelock.Timeout:
                return None
            except OSError as error:
                cause = cause or error
            else:
                return lock
        raise TrainingError(
            f"Neither the cache {self.root} nor {self.spare} can be written "
            f"({cause and cause.strerror}). Set LONGTAIL_CACHE to a writable folder."
        )

    def _sound(self, path: Path) -> bool:
        stamp = _stamp(path)
        if not stamp:
            return False
        known = self._verified.get(path)
        if known is None or known[0] != stamp:
            known = self._verified[path] = (stamp, self._read(path) is not None)
        return known[1]

    def _read(self, path: Path, with_weights: bool = True) -> Entry | None:
        if not _stamp(path):
            return None
        try:
            return read_entry(path, with_weights)
        except DamagedEntryError as error:
            self.warn(f"Cache entry {path.name} is damaged ({error}) and needs training again.")
            return None
        except NewerEntryError as error:
            raise InputError(
                f"Cache entry {path.name} cannot be opened: {error}. Upgrade Longtail, or set "
                f"LONGTAIL_CACHE to another folder."
            ) from error

    def _write(self, folder: Path, key: str, entry: Entry) -> None:
        draft = folder / f".draft-{key}-{secrets.token_hex(4)}"
        try:
            draft.mkdir(parents=True)
            write_entry(draft, entry)
            if (folder / key).exists():
                # Moved, not deleted: it may hold files that are not ours.
                _rename(folder / key, folder / f".damaged-{key}-{secrets.token_hex(4)}")
            _rename(draft, folder / key)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _rename(folder: Path, target: Path) -> None:
    """Windows refuses while a virus scanner has one of the folder's new files open."""
    for pause in RENAME_PAUSES:
        try:
            folder.rename(target)
            return
        except PermissionError:
            time.sleep(pause)
    folder.rename(target)


def _stamp(path: Path) -> Stamp:
    """Changes whenever an entry's files do, and is empty when there is no entry."""
    stamp = []
    for target in (path, *(path / name for name in FILES)):
        try:
            status = target.stat()
        except OSError:
            break
        stamp.append((status.st_mtime_ns, status.st_size))
    return tuple(stamp)
