"""Rows that are dear to work out, such as embeddings, kept on disk by what each was made from.

Rows are found one by one, so a larger training set or a grown folder needs only its new ones.
"""

import hashlib
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from longtail.predictions import Array

ID_BYTES = 16
SHARD_ROWS = 512
"""Rows are saved this many at a time, so an interruption loses no more."""
SHARD_PATTERN = "[0-9a-f]" * 2 * ID_BYTES + ".rows"
Progress = Callable[[int, int], object]
"""Called with the rows done and the rows to do. It may raise to stop."""


def row_id(source: bytes) -> bytes:
    """The id of the row that is made from these bytes."""
    return hashlib.sha256(source).digest()[:ID_BYTES]


class RowCache:
    """Rows on disk, by id. It reads all of `folders`, and writes to the first that allows it.

    A shard is a safetensors file of `ids` and `rows`, and its name is its checksum.
    """

    def __init__(self, *folders: Path) -> None:
        self.folders = folders

    def _known(self, ids: Sequence[bytes]) -> dict[bytes, Array]:
        wanted = set(ids)
        return dict(pair for shard in self._shards() for pair in _read(shard, wanted))

    def rows(
        self,
        ids: Sequence[bytes],
        make: Callable[[list[int], int, int], Array],
        worth_keeping: Callable[[Array], object] = lambda _: True,
    ) -> Array:
        """A row for each id.

        `make` gives the rows at some places in `ids`. It is also told how many missing rows
        have been made so far, and of how many.
        """
        found = {id_: row for id_, row in self._known(ids).items() if worth_keeping(row)}
        missing = list({id_: place for place, id_ in enumerate(ids) if id_ not in found}.values())
        for start in range(0, len(missing), SHARD_ROWS):
            places = missing[start : start + SHARD_ROWS]
            new_ids = [ids[place] for place in places]
            new_rows = make(places, start, len(missing))
            if kept := [place for place, row in enumerate(new_rows) if worth_keeping(row)]:
                self._save([new_ids[place] for place in kept], new_rows[kept])
            found.update(zip(new_ids, new_rows, strict=True))
        return np.stack([found[id_] for id_ in ids])

    def _shards(self) -> list[Path]:
        return sorted(shard for folder in self.folders for shard in folder.glob(SHARD_PATTERN))

    def _save(self, ids: list[bytes], rows: Array) -> None:
        id_bytes = np.frombuffer(b"".join(ids), np.uint8).reshape(-1, ID_BYTES)
        data = safetensors.numpy.save({"ids": id_bytes, "rows": np.ascontiguousarray(rows)})
        for folder in self.folders:
            draft = folder / f".draft-{secrets.token_hex(4)}"
            try:
                folder.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(data)
                draft.replace(folder / f"{row_id(data).hex()}.rows")
                return
            except OSError:
                with suppress(OSError):
                    draft.unlink()


def _read(shard: Path, wanted: set[bytes]) -> Iterator[tuple[bytes, Array]]:
    """A damaged shard gives nothing, so its rows are made again."""
    with suppress(OSError, SafetensorError):
        with safe_open(shard, "numpy") as file:
            ids = [row.tobytes() for row in file.get_tensor("ids")]
        if wanted.isdisjoint(ids):
            return
        data = shard.read_bytes()
        if row_id(data).hex() == shard.stem:
            rows = safetensors.numpy.load(data)["rows"]
            yield from ((id_, row) for id_, row in zip(ids, rows, strict=True) if id_ in wanted)
