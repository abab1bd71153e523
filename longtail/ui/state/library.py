"""A visitor's uploaded files. They stay in that visitor's session, and never touch the disk."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from longtail.errors import InputError
from longtail.predictions import Comparison
from longtail.readers.combine import combine
from longtail.readers.files import ReadFile, read_file
from longtail.readers.formats.containers import RawFile, read_table
from longtail.readers.formats.table import Table
from longtail.readers.limits import MAX_BYTES, MAX_MODELS
from longtail.readers.models import Options
from longtail.sources import with_positive


@dataclass(frozen=True)
class Corrections:
    """How to read one file. `labels` and `validation` name other uploads."""

    options: Options = field(default_factory=Options)
    labels: str | None = None
    validation: str | None = None


@dataclass(eq=False)
class Upload:
    name: str
    size: int
    table: Table | None
    error: str | None = None
    clash: str | None = None
    """Why it does not go with the files before it, though it reads well."""
    read: ReadFile | None = None
    read_with: object = None
    """What `read` was made from, so that it is made again only when that changes."""

    @property
    def problem(self) -> str | None:
        return self.error or self.clash


class Library:
    def __init__(self) -> None:
        self.files: dict[str, Upload] = {}
        self.comparison: Comparison | None = None
        self._corrections: Mapping[str, Corrections] = {}
        self._made_from: object = None

    def add(self, name: str, data: bytes) -> None:
        """Files from different folders often share a name, so a second one is numbered."""
        stem, dot, ending = name.partition(".")
        copy = 1
        while name in self.files and self.files[name].problem is None:
            copy += 1
            name = f"{stem} ({copy}){dot}{ending}"
        try:
            held = sum(upload.size for upload in self.files.values())
            if len(self.files) >= 3 * MAX_MODELS or held + len(data) > MAX_BYTES:
                raise InputError(
                    f"{name} would take your uploads past their limit. Remove some first."
                )
            self.files[name] = Upload(name, len(data), read_table(RawFile(name, data)))
        except InputError as error:
            self.files[name] = Upload(name, 0, None, error.message)

    def serving(self, name: str) -> list[str]:
        """The files that this one gives true classes or validation rows to."""
        return [
            other
            for other, corrections in self._corrections.items()
            if name in (corrections.labels, corrections.validation)
        ]

    @property
    def usable(self) -> list[str]:
        return [
            name
            for name, upload in self.files.items()
            if upload.table is not None and (self.serving(name) or not upload.problem)
        ]

    def read(self, corrections: Mapping[str, Corrections]) -> None:
        """Read what changed, in this order. A file that fails keeps its message."""
        uploads = [self.files[name] for name in corrections if name in self.files]
        made_from = uploads, dict(corrections)
        if made_from == self._made_from:
            return
        self._corrections = corrections
        good: list[ReadFile] = []
        comparison = None
        for upload in uploads:
            upload.clash = None
            if upload.table is None or self.serving(upload.name):
                continue
            self._read_one(upload, upload.table, good[0] if good else None)
            if upload.read:
                try:
                    comparison = combine([*good, upload.read])
                    good.append(upload.read)
                except InputError as error:
                    upload.clash = error.message
        if comparison:
            positive = corrections[uploads[0].name].options.positive
            fits = len(comparison.classes) == 2 and positive in comparison.classes
            comparison = with_positive(comparison, [positive] if positive and fits else [])
        self.comparison, self._made_from = comparison, made_from

    def _read_one(self, upload: Upload, table: Table, first: ReadFile | None) -> None:
        corrections = self._corrections[upload.name]
        helpers = (
            self.files.get(name or "") for name in (corrections.labels, corrections.validation)
        )
        labels, validation = (helper.table if helper else None for helper in helpers)
        options = corrections.options.following(first.test if first else None)
        if upload.read_with == (options, labels, validation):
            return
        try:
            upload.read, upload.error = read_file(table, options, labels, validation), None
        except InputError as error:
            upload.read, upload.error = None, error.message
        upload.read_with = (options, labels, validation)
