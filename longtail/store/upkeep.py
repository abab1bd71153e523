"""Listing and pruning the cache. Only what Longtail itself wrote is ever touched."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from longtail.store.entry import FILES, DamagedEntryError, NewerEntryError, read_entry
from longtail.store.keys import RECIPE_VERSION
from longtail.store.location import EMBEDDINGS, THUMBNAILS
from longtail.store.row_cache import SHARD_PATTERN
from longtail.store.runs import Store

State = Literal["ok", "outdated", "damaged", "unfinished", "newer"]
_OUR_NAME = re.compile(r"(?:\.(draft|damaged)-)?([0-9a-f]{24})(?(1)-[0-9a-f]{8})")


@dataclass(frozen=True)
class Item:
    """One of the cache's folders, and the state of the run in it."""

    path: Path
    key: str
    state: State
    size: int
    record: dict[str, Any]


def list_items(store: Store) -> list[Item]:
    """Every run, draft and damaged entry in the cache."""
    items = []
    for folder in store.folders:
        for path in sorted(folder.iterdir()) if folder.is_dir() else ():
            name = _OUR_NAME.fullmatch(path.name)
            if not name or path.is_symlink() or not path.is_dir():
                continue
            ours = [path / file for file in FILES if (path / file).is_file()]
            if ours or (name[1] and not any(path.iterdir())):
                state, record = _examine(path, name[1])
                items.append(
                    Item(path, name[2], state, sum(f.stat().st_size for f in ours), record)
                )
    return items


def _examine(path: Path, prefix: str | None) -> tuple[State, dict[str, Any]]:
    if prefix:
        return "unfinished" if prefix == "draft" else "damaged", {}
    try:
        record = read_entry(path).record
    except DamagedEntryError:
        return "damaged", {}
    except NewerEntryError:
        return "newer", {}
    current = record["definition"]["recipe_version"] >= RECIPE_VERSION
    return "ok" if current else "outdated", record


def prunable(store: Store, everything: bool) -> list[Item]:
    """What `cache prune` would remove. An entry in a newer format is always spared."""
    spared = ("newer",) if everything else ("newer", "ok")
    return [item for item in list_items(store) if item.state not in spared]


def remove(store: Store, item: Item) -> bool:
    """Delete an item's own files, unless its run is being trained or has just been repaired."""
    lock = store.try_lock(item.key)
    if lock is None:
        return False
    try:
        if item.path.name == item.key and _examine(item.path, None)[0] != item.state:
            return False
        for file in FILES:
            (item.path / file).unlink(missing_ok=True)
        with suppress(OSError):  # anything else in there is somebody's own
            item.path.rmdir()
        return True
    finally:
        lock.release()


def derived_files(store: Store) -> list[Path]:
    """The embeddings and thumbnails. They are worked out again when they are next needed."""
    patterns = f"{EMBEDDINGS}/*/{SHARD_PATTERN}", f"{THUMBNAILS}/{SHARD_PATTERN}"
    return [file for folder in store.folders for each in patterns for file in folder.glob(each)]
