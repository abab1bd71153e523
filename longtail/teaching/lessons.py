"""Reading a lesson file. The two beside this are the built-in ones."""

import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from longtail.errors import InputError
from longtail.experiments import links
from longtail.experiments.spec import Experiment
from longtail.parameters import did_you_mean
from longtail.teaching.blank_checks import check_blanks
from longtail.teaching.link_checks import check_link, dataset_of
from longtail.teaching.steps import Lesson, Step
from longtail.text import listing, quoted

KEYS = [field.name for field in fields(Step)]
_OF_A_STEP = set(KEYS) - {"id", "correct", "part"}
"""These give a step away. A file may have an id of its own, say."""
LESSON_KEYS = ("title", "lang")
MOST_CHOICES = 8
SECOND = "borrowed"
"""The second built-in lesson's name, for `--lesson` and in a link."""
_HEADER = re.compile(r"^[ \t]*(\[+\s*[\w\"' ]*steps?[\"']?\s*\]*|\[\[[^\n\]]*\]*)", re.M | re.I)
_TEX = re.compile(r"\\[tbfr][a-z]+|\\n(?:u|eq|abla)\b")
"""Commands that TOML reads as a tab, a backspace or a new line, and then letters."""
NO_TEX = "Texts are plain, with no TeX: type the sign itself, such as τ."


def load_lesson(
    path: str | None,
    start: Experiment,
    say: Callable[[str], object],
    usual_dataset: str | None = None,
) -> Lesson:
    """The lesson that `--lesson` names, checked against its pages.

    Args:
        start: what the command was started with, which is what a link means by naming nothing.
        say: is told of the parameters that a step's page will have no use for.
        usual_dataset: the id of the data that such a link shows, if that is not `start`'s.
    """
    if not path or (path == SECOND and not Path(path).is_file()):
        return second_lesson() if path else first_lesson()
    lesson, notes = _read(Path(path), path), []
    usual = usual_dataset or links.dataset_id(start.dataset)
    for number, step in enumerate(lesson.steps, 1):
        with _blaming_step(path, number):
            notes += [f"{path}, step {number}: {note}" for note in check_link(step, start, usual)]
            check_blanks(step, dataset_of(step, start, usual), start)
    for note in notes:  # only now, so that a mistake is the one message
        say(note)
    return lesson


@cache
def first_lesson() -> Lesson:
    """The built-in lecture."""
    return _read(files(__package__) / "lesson.toml", "The built-in lesson")


@cache
def second_lesson() -> Lesson:
    """The built-in short lesson on borrowed features."""
    return _read(files(__package__) / f"{SECOND}.toml", SECOND)


@contextmanager
def _blaming_step(name: str, number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}, step {number}: {error.message}") from None


def _read(source: Traversable, name: str) -> Lesson:
    try:
        # One spelling for each letter, so that a right choice matches however it was typed.
        text = unicodedata.normalize("NFC", source.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from error
    except UnicodeError as error:
        raise InputError(f"{name} is not in UTF-8. Save it with that encoding.") from error
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        _check_step_by_step(text, name)
        raise InputError(f"{name} is not valid TOML: {error}.") from error

    for key, value in document.items():
        if key in _OF_A_STEP:
            raise InputError(f"{name}, step 1: it has no header. Put [[step]] above its {key}.")
        # A step that is not under [[step]] would be left out in silence. A note, say, may stay.
        tables = value if isinstance(value, list) else [value]
        holds_steps = any(isinstance(each, dict) and each.keys() & _OF_A_STEP for each in tables)
        if holds_steps and not (key == "step" and isinstance(value, list)):
            _check_step_by_step(text, name)
            raise InputError(f"{name} has a step under {quoted([key])}. Write [[step]].")
    entries = document.get("step")
    if not isinstance(entries, list) or not entries:
        raise InputError(f"{name} has no steps. Start each one with [[step]].")
    steps: list[Step] = []
    for number, entry in enumerate(entries, 1):
        with _blaming_step(name, number):
            steps.append(_step(entry))
            _check_no_tex(steps[-1], text)
            _check_id(steps[-1].id, [step.id for step in steps[:-1]])
    given = {key: document[key] for key in LESSON_KEYS if isinstance(document.get(key), str)}
    return Lesson(tuple(steps), **given)


def _check_id(name: str, earlier: list[str]) -> None:
    if name and not re.fullmatch(r"[^\W\d_][\w-]*", name):
        raise InputError("its id must start with a letter, and have only letters, digits, _ and -.")
    if name and name in earlier:
        raise InputError(f"step {earlier.index(name) + 1} has the id {quoted([name])} too.")


def _check_step_by_step(text: str, name: str) -> None:
    """Find the step at fault by reading each alone. An open quote would swallow the later ones."""
    headers = list(_HEADER.finditer(text))
    ends = [*(header.start() for header in headers[1:]), len(text)]
    for number, (header, end) in enumerate(zip(headers, ends, strict=False), 1):
        lines_above = "\n" * text.count("\n", 0, header.start())  # so that line numbers hold
        part = text[header.start() : end]
        with _blaming_step(name, number):
            try:
                alone = tomllib.loads(lines_above + part)
            except tomllib.TOMLDecodeError as error:
                raise InputError(f"it is not valid TOML: {error}. {_fix(part)}".strip()) from error
            if not isinstance(alone.get("step"), list):
                raise InputError(f"its header is {header[1]}. Write [[step]].")


def _fix(part: str) -> str:
    """For the usual ways in which a step's TOML goes wrong."""
    if part.count('"""') % 2:
        return 'A text that opens with """ is never closed.'
    if len(re.findall(r"^\s*question\s*=", part, re.MULTILINE)) > 1:
        return "If a new step starts there, put [[step]] above it."
    if re.search(r"[=\[,]\s*[“„«\N{LEFT SINGLE QUOTATION MARK}]", part):
        return 'Use straight quotes (") around a text.'
    if re.search(r'^\s*\w+\s*=\s*"[^"\n]*$', part, re.MULTILINE):
        return 'Close the text with " on the same line, or put it between """ and """.'
    return NO_TEX if re.search(r"\\[a-zA-Z]{2}", part) else ""


def _check_no_tex(step: Step, text: str) -> None:
    shown = " ".join((step.question, step.answer, step.takeaway, step.explanation, *step.choices))
    for command in _TEX.findall(text):
        if command.encode().decode("unicode_escape") in shown:
            raise InputError(f"it has {command} in a text. {NO_TEX}")


def _step(entry: Any) -> Step:
    if not isinstance(entry, dict):
        raise InputError("give a question and a link, under [[step]].")
    for key, value in entry.items():
        if key in LESSON_KEYS:
            raise InputError(f"{key} is the whole lesson's. Put it above the first [[step]].")
        if key not in KEYS:
            hint = did_you_mean(key, KEYS) or f"A step has {listing(KEYS, len(KEYS))}."
            raise InputError(f"there is no key {quoted([key])}. {hint}")
        if key == "choices":
            _check_choices(value)
        elif key == "pictures" and not isinstance(value, bool):
            raise InputError("write pictures = true, with no quotes.")
        elif key != "pictures" and not isinstance(value, str):
            raise InputError(f"its {key} must be text, in quotes.")
    if not (entry.get("question", "").strip() and entry.get("link", "").strip()):
        raise InputError('give a question and a link. The first page\'s link is "/".')
    if "correct" in entry and entry["correct"] not in entry.get("choices", ()):
        hint = did_you_mean(entry["correct"], entry.get("choices", ()))
        raise InputError(f"correct must be one of its choices, word for word. {hint}".strip())
    return replace(Step(**entry), choices=tuple(entry.get("choices", ())))


def _check_choices(choices: Any) -> None:
    texts = isinstance(choices, list) and all(isinstance(c, str) and c.strip() for c in choices)
    if not texts or not 2 <= len(set(choices)) == len(choices) <= MOST_CHOICES:
        raise InputError(
            f"its choices must be 2 to {MOST_CHOICES} different texts, each in quotes: "
            '["Yes", "10"].'
        )
