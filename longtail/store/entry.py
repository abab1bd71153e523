"""The files of one cache entry: a readable record and two safetensors files."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.numpy

from longtail.predictions import Array
from longtail.store.keys import key_of

FORMAT, FORMAT_VERSION = "longtail-run", 1
RECORD, WEIGHTS, SCORES = FILES = ("record.json", "weights.safetensors", "scores.safetensors")


class DamagedEntryError(Exception):
    """The entry cannot be trusted, and should be trained again."""


class NewerEntryError(Exception):
    """The entry is in a later format, and must be left alone."""


@dataclass(frozen=True, eq=False)
class Entry:
    """One stored run: its record, its weights and its scores."""

    record: dict[str, Any]
    weights: dict[str, Array]
    scores: dict[str, Array]
    """`<part>.logits`, `<part>.truth` and maybe `<part>.groups`; `history.steps` and `.recall`.

    The parts are `train`, `test` and, except under folds, `validation`. A network's entry may have
    `history.loss` too.
    """


def weights_of(fold: int, whole: dict[str, Array]) -> dict[str, Array]:
    """One fold's network, from the weights of a cross-validated run."""
    prefix = f"fold{fold}."
    return {name.removeprefix(prefix): whole[name] for name in whole if name.startswith(prefix)}


def write_entry(folder: Path, entry: Entry) -> None:
    """Write an entry's files into a folder, and flush them to the disk."""
    files = {
        WEIGHTS: safetensors.numpy.save(entry.weights),
        SCORES: safetensors.numpy.save(entry.scores),
    }
    record = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        **entry.record,
        "sha256": {name: hashlib.sha256(data).hexdigest() for name, data in files.items()},
    }
    files[RECORD] = json.dumps(record, indent=1, ensure_ascii=False).encode()
    for name, data in files.items():
        with (folder / name).open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())


def read_record(folder: Path) -> dict[str, Any]:
    """An entry's record, checked against its format and its folder's name."""
    try:
        record = json.loads((folder / RECORD).read_bytes())
        if record["format"] != FORMAT:
            raise DamagedEntryError("its record is not Longtail's")
        if record["format_version"] > FORMAT_VERSION:
            raise NewerEntryError(
                f"it is in format {record['format_version']}, from a newer Longtail"
            )
        if key_of(record["definition"]) != folder.name:
            raise DamagedEntryError("it holds a different run")
        if len(record["classes"]) != len(record["definition"]["counts"]):
            raise DamagedEntryError("its class names are incomplete")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise DamagedEntryError(f"{RECORD} is missing or unreadable") from error
    return dict(record)


def read_entry(folder: Path, with_weights: bool = True) -> Entry:
    """An entry, checked against its checksums. Few pages need the weights, which are most of it."""
    record = read_record(folder)
    weights = _read_arrays(folder, WEIGHTS, record) if with_weights else {}
    return Entry(record, weights, _read_arrays(folder, SCORES, record))


def _read_arrays(folder: Path, name: str, record: dict[str, Any]) -> dict[str, Array]:
    try:
        data = (folder / name).read_bytes()
        intact = hashlib.sha256(data).hexdigest() == record["sha256"][name]
    except (OSError, KeyError, TypeError) as error:
        raise DamagedEntryError(f"{name} is missing or unreadable") from error
    if not intact:
        raise DamagedEntryError(f"{name} does not match its checksum")
    return safetensors.numpy.load(data)
