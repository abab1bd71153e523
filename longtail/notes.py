"""What the reader of a result should know beside its numbers."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from longtail.text import listing

Level = Literal["warning", "info"]


@dataclass(frozen=True)
class Note:
    """A warning or a remark about a result, or about how a file was read.

    Attributes:
        code: a stable name for this kind of note. The wording is not stable.
        level: a `warning` could change what the reader decides, so every view shows it.
        file: the file that it is about, if any.
        metrics: the only metrics that it bears on. Empty if it bears on them all.
        private: details that could identify someone, which only the terminal gets.
    """

    code: str
    text: str
    level: Level = "info"
    file: str = ""
    metrics: tuple[str, ...] = ()
    private: str = ""

    @property
    def message(self) -> str:
        """The text, after the name of any file that it is about."""
        return f"{self.file}: {self.text}" if self.file else self.text


def merge_files(notes: Iterable[Note]) -> list[Note]:
    """One note of each code, however many files it is about.

    >>> notes = [Note("encoding", "read as CP949 text.", file=name) for name in ("a", "b")]
    >>> [note.message for note in merge_files(notes)]
    ['a and b: read as CP949 text.']
    """
    alike: dict[object, list[Note]] = {}
    for note in dict.fromkeys(notes):
        alike.setdefault(note.code if note.file else note, []).append(note)
    return [group[0] if len(group) == 1 else _merged(group) for group in alike.values()]


def _merged(notes: list[Note]) -> Note:
    files_by_text: dict[str, list[str]] = {}
    for note in notes:
        files_by_text.setdefault(note.text, []).append(note.file)
    parts = [f"{listing(files, len(files))}: {text}" for text, files in files_by_text.items()]
    # What is only a remark about the first file may be a warning about another.
    gravest = next((note for note in notes if note.level == "warning"), notes[0])
    return replace(gravest, text=" ".join(parts), file="")
