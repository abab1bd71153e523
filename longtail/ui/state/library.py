"""A visitor's uploaded files. They stay in that visitor's session, and never touch the disk."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from longtail.errors import AmbiguityError, Answer, InputError
from longtail.names import ClassFinder
from longtail.notes import Note
from longtail.predictions import Comparison
from longtail.readers.combine import combine
from longtail.readers.details import has_columns
from longtail.readers.files import ReadFile, read_file
from longtail.readers.formats.containers import RawFile, read_table
from longtail.readers.formats.decoding import EncodingError
from longtail.readers.formats.table import Table
from longtail.readers.limits import MAX_MODELS
from longtail.readers.options import Options
from longtail.readers.predicted.checks import check_readings
from longtail.readers.reading import Preview, following, preview
from longtail.sources import with_positive
from longtail.text import quoted
from longtail.ui.state import budget
from longtail.ui.state.trained_table import TrainedTable

MAX_FILES = 3 * MAX_MODELS


def helpers_of(options: Options) -> list[str | None]:
    """The uploads that give a file its labels, its validation rows and their labels."""
    named = options.labels, options.validation, options.validation_labels
    return [names[-1] if names else None for names in named]


@dataclass(eq=False)
class Upload:
    """One uploaded file, and how its last reading went."""

    name: str
    table: Table | None = None
    memory: int = 0
    data: bytes | None = None
    """Kept only if another encoding would read it differently."""
    encoding: str | None = None
    """The one that the visitor last chose."""
    encoding_error: str | None = None
    """Why that one does not fit. The table stays as it was, so that the menus do too."""
    error: str | None = None
    answers: tuple[Answer, ...] = ()
    """To `error`, if that is a question."""
    clash: str | None = None
    """Why it does not go with the files before it, though it reads well."""
    read: ReadFile | None = None
    read_with: object = None
    """What `read` was made from, so that it is made again only when that changes."""

    @property
    def problem(self) -> str | None:
        return self.encoding_error or self.error or self.clash

    @property
    def all_memory(self) -> int:
        read = self.read
        return self.memory + (budget.memory_for_counts(read) if read else 0)

    @property
    def can_be_decoded_again(self) -> bool:
        return self.data is not None


class Library:
    """One visitor's uploads, the comparison that they make, and any table that is trained on."""

    def __init__(self) -> None:
        self.files: dict[str, Upload] = {}
        self.comparison: Comparison | None = None
        self.trained: TrainedTable | None = None
        self._corrections: Mapping[str, Options] = {}
        self._made_from: object = None

    @property
    def memory(self) -> int:
        # Other visitors ask too, from their own threads, so the files are listed at one go.
        files, trained = list(self.files.values()), self.trained
        return sum(upload.all_memory for upload in files) + (trained.memory if trained else 0)

    def clear(self) -> None:
        """Drop every file, and all that was made from them."""
        self.files, self.comparison, self._made_from = {}, None, None
        self.hold(None)

    def hold(self, trained: TrainedTable | None) -> None:
        """Make this the one table to train on, and stop any training on the last."""
        if self.trained:
            self.trained.close()
        self.trained = trained

    def add(self, name: str, data: bytes) -> str:
        """Parse and keep a file, and return the name that it is held under.

        Files from other folders often share a name, so a second is numbered.
        """
        stem, dot, ending = name.partition(".")
        copy = 1
        while name in self.files and self.files[name].problem is None:
            copy += 1
            name = f"{stem} ({copy}){dot}{ending}"
        upload = self.files[name] = Upload(name)
        try:
            if sum(other.table is not None for other in self.files.values()) >= MAX_FILES:
                raise InputError(f"{name} is past the limit of {MAX_FILES} uploads. Remove some.")
            self._parse(upload, data)
        except InputError as error:
            upload.error = error.message
            if isinstance(error, EncodingError):
                self._keep_undecoded(upload, data)
        return name

    def _keep_undecoded(self, upload: Upload, data: bytes) -> None:
        """If there is room, so that the visitor can name its encoding."""
        with suppress(InputError), budget.turn_to_read():
            budget.make_room(self, upload.name, len(data))
            upload.data, upload.memory = data, len(data)

    def _parse(self, upload: Upload, data: bytes) -> None:
        with budget.turn_to_read():
            table = read_table(RawFile(upload.name, data), upload.encoding)
            kept = data if table.encoding or upload.encoding else None
            memory = budget.memory_for(table) + len(kept or b"")
            budget.make_room(self, upload.name, memory - upload.memory)
            upload.table, upload.data, upload.memory = table, kept, memory
            upload.error = None

    def _decode_again(self, upload: Upload, encoding: str | None) -> None:
        if upload.data is None or encoding == upload.encoding:
            return
        upload.encoding, upload.encoding_error = encoding, None
        try:
            self._parse(upload, upload.data)
        except InputError as error:
            upload.encoding_error = error.message

    def serving(self, name: str) -> list[str]:
        """The files that this one gives true classes or validation rows to."""
        return [
            other
            for other, corrections in self._corrections.items()
            if name in helpers_of(corrections)
        ]

    def first_rows(self, upload: Upload) -> Preview | None:
        """An upload's first rows, with its columns' roles if the reading got that far."""
        if upload.read:
            return upload.read.preview
        readings = (other.read for other in self.files.values() if other.read)
        as_helper = (each for read in readings for each in read.helper_previews)
        marked = next((each for each in as_helper if each.file == upload.name), None)
        return marked or (preview(upload.table, {}) if upload.table else None)

    @property
    def usable(self) -> list[str]:
        return [
            name
            for name, upload in self.files.items()
            if upload.table is not None and (self.serving(name) or not upload.problem)
        ]

    def read(self, corrections: Mapping[str, Options]) -> None:
        """Read what changed, in this order. A file that fails keeps its message."""
        uploads = [self.files[name] for name in corrections if name in self.files]
        made_from = uploads, dict(corrections)
        if made_from == self._made_from:
            return
        self._corrections = corrections
        for upload in uploads:
            self._decode_again(upload, corrections[upload.name].encoding)
        good: list[ReadFile] = []
        comparison = None
        for upload in uploads:
            upload.clash = None
            if upload.table is None or self.serving(upload.name):
                upload.read, upload.read_with, upload.answers = None, None, ()
                continue
            self._read_one(upload, upload.table, good[0] if good else None)
            if upload.read:
                try:
                    comparison = combine([*good, upload.read])
                    good.append(upload.read)
                except InputError as error:
                    upload.clash = error.message
        if comparison:
            positive = corrections[uploads[0].name].positive
            fits = len(comparison.classes) == 2 and ClassFinder(comparison.classes)(positive or "")
            comparison = with_positive(comparison, [positive] if positive and fits else [])
            if asking := [upload.name for upload in uploads if upload.answers]:
                text = f"Not compared yet: {quoted(asking)}. Answer the question under Your models."
                notes = (Note("unanswered", text, "warning"), *comparison.notes)
                comparison = replace(comparison, notes=notes)
        self.comparison, self._made_from = comparison, made_from

    def _read_one(self, upload: Upload, table: Table, first: ReadFile | None) -> None:
        options = following(self._corrections[upload.name], first.test if first else None)
        helpers = [self.files.get(name or "") for name in helpers_of(options)]
        undecoded = [each for each in (upload, *helpers) if each and each.encoding_error]
        if undecoded:
            upload.read, upload.read_with, upload.error = None, None, undecoded[0].encoding_error
            return
        partners = [each.table if each else None for each in helpers]
        inputs = table, replace(options, describing=()), partners
        # Naming a column for prices or segments matters only if it had another role.
        cases = upload.read.test.models[0].predictions.cases if upload.read else None
        if upload.read_with == inputs and cases and has_columns(cases, options.describing):
            return
        upload.read, upload.read_with, upload.answers = None, inputs, ()
        try:
            with budget.turn_to_read():
                read = read_file(table, options, *partners)
                check_readings([read.test], options)
                if needed := budget.memory_for_counts(read):
                    budget.make_room(self, upload.name, needed)
                upload.read, upload.error = read, None
        except AmbiguityError as question:
            upload.error, upload.answers = question.message, question.answers
        except InputError as error:
            upload.error = error.message
