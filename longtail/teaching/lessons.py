"""Reading a lesson file. The two beside this are the built-in ones."""

import re
import tomllib
from dataclasses import fields, replace
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from longtail.errors import InputError
from longtail.experiments.datasets import Dataset
from longtail.teaching.mistakes import check_step, did_you_mean
from longtail.teaching.steps import Step
from longtail.text import listing, quoted

KEYS = [field.name for field in fields(Step)]
MOST_CHOICES = 8
SECOND, SECOND_TITLE = "borrowed", "Better features: a CNN, and borrowing"
"""The second built-in lesson's name, for `--lesson` and in a link."""


def load_lesson(path: str | None = None, dataset: Dataset | None = None) -> tuple[Step, ...]:
    """`dataset` is what a link means if it names none, or names `own`."""
    if not path:
        return _read(files(__package__) / "lesson.toml", "The built-in lesson", dataset)
    if path == SECOND and not Path(path).is_file():
        return second_lesson()
    return _read(Path(path), path, dataset)


@cache
def second_lesson() -> tuple[Step, ...]:
    return _read(files(__package__) / f"{SECOND}.toml", SECOND, None)


def _read(source: Traversable, name: str, dataset: Dataset | None) -> tuple[Step, ...]:
    try:
        text = source.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from error
    except UnicodeError as error:
        raise InputError(f"{name} is not in UTF-8. Save it with that encoding.") from error
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(_syntax_message(name, text, str(error))) from error

    _check_headers(document, name, text)
    entries = document.get("step")
    if not isinstance(entries, list) or not entries:
        raise InputError(f"{name} has no steps. Start each one with [[step]].")
    steps = []
    for number, entry in enumerate(entries, 1):
        try:
            steps.append(_step(entry))
            check_step(steps[-1], dataset)
        except InputError as error:
            raise InputError(f"{name}, step {number}: {error.message}") from None
    return tuple(steps)


def _headers_in(text: str) -> int:
    return len(re.findall(r"^\s*\[\[", text, re.MULTILINE))


def _syntax_message(name: str, text: str, cause: str) -> str:
    """tomllib gives the line only as part of its message."""
    line = re.search(r"at line (\d+)", cause)
    above = "\n".join(text.split("\n")[: int(line[1])]) if line else text
    number = _headers_in(above)
    if cause.startswith("Cannot overwrite a value"):
        where = f"line {line[1]}" if line else "the last line"
        return (
            f"{name}, step {max(1, number)}: {where} repeats a key. If a new step starts there, "
            "put [[step]] above it."
        )
    at_fault = above.rpartition("\n")[2]
    curly = re.search(r"[=\[,]\s*[“„«\N{LEFT SINGLE QUOTATION MARK}]", at_fault)
    hint = ' Use straight quotes (") around a text.' if curly else ""
    return f"{name}{f', step {number},' if number else ''} is not valid TOML: {cause}.{hint}"


def _check_headers(document: dict[str, Any], name: str, text: str) -> None:
    """A step that is not under [[step]] would be left out in silence. A title, say, may stay."""
    for key, value in document.items():
        if key in KEYS:
            raise InputError(f"{name}, step 1: it has no header. Put [[step]] above its {key}.")
        tables = value if isinstance(value, list) else [value]
        holds_steps = any(isinstance(each, dict) and each.keys() & set(KEYS) for each in tables)
        if holds_steps and not (key == "step" and isinstance(value, list)):
            header = re.search(rf"^\s*(\[+\W*{re.escape(key)}\W*?\]+)", text, re.MULTILINE)
            number = _headers_in(text[: header.start()]) + 1 if header else 1
            written = header[1] if header else quoted([key])
            raise InputError(f"{name}, step {number}: its header is {written}. Write [[step]].")


def _step(entry: Any) -> Step:
    if not isinstance(entry, dict):
        raise InputError("give a question and a link, under [[step]].")
    for key, value in entry.items():
        if key not in KEYS:
            hint = did_you_mean(key, KEYS) or f"A step has {listing(KEYS, 9)}."
            raise InputError(f"there is no key {quoted([key])}. {hint}")
        if key == "choices":
            _check_choices(value)
        elif key == "pictures" and not isinstance(value, bool):
            raise InputError("write pictures = true, with no quotes.")
        elif key != "pictures" and not isinstance(value, str):
            raise InputError(f"its {key} must be text, in quotes.")
    if not entry.get("question", "").strip() or "link" not in entry:
        raise InputError("give a question and a link.")
    return replace(Step(**entry), choices=tuple(entry.get("choices", ())))


def _check_choices(choices: Any) -> None:
    texts = isinstance(choices, list) and all(isinstance(c, str) and c.strip() for c in choices)
    if not texts or not 2 <= len(set(choices)) == len(choices) <= MOST_CHOICES:
        raise InputError(
            f"its choices must be 2 to {MOST_CHOICES} different texts, each in quotes: "
            '["Yes", "10"].'
        )
