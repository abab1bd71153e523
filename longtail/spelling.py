"""How messages name settings.

A message writes a setting as its command-line option, in backticks: "Name it with `--truth`." The
front end that shows the message then spells the setting as its own users would give it.
"""

import re
import shlex
from collections.abc import Callable

Spelling = Callable[[str], str]
"""Turns a message into the words that one front end shows."""

_SETTING = re.compile(r"`--([a-z-]+)(?: ([^`]+))?`")


def mention(setting: str) -> str:
    """A setting as a message writes it.

    >>> mention("min_recall")
    '`--min-recall`'
    """
    return f"`--{setting.replace('_', '-')}`"


def mentioned(message: str) -> set[str]:
    """The settings that a message names.

    >>> mentioned("Use `--score-class CLASS`.")
    {'score_class'}
    """
    return {option.replace("-", "_") for option, _ in _SETTING.findall(message)}


def respell(message: str, spell: Callable[[str, str], str]) -> str:
    """A message with each setting in another spelling.

    `spell` is given each setting's name, with underscores, and the value shown with it.
    """

    def replacement(found: re.Match[str]) -> str:
        option, value = found.groups(default="")
        is_placeholder = value.isupper()  # such as COLUMN or FILE
        return spell(option.replace("-", "_"), "" if is_placeholder else value)

    return _SETTING.sub(replacement, message)


def for_command_line(message: str) -> str:
    """A message with its settings as options.

    >>> for_command_line("Use `--kind label`, or `--score-class CLASS`.")
    'Use --kind label, or --score-class CLASS.'
    """
    return _SETTING.sub(lambda found: found[0].strip("`"), message)


def for_python(message: str) -> str:
    """A message with its settings as keywords.

    >>> print(for_python("Use `--kind label`, or `--score-class CLASS`."))
    Use `kind='label'`, or `score_class`.
    """
    return respell(message, lambda name, value: f"`{name}={value!r}`" if value else f"`{name}`")


Settings = tuple[tuple[str, str | int | bool], ...]
"""Names with their values. A name that takes several comes once for each."""


def as_options(settings: Settings) -> str:
    """Settings as options to paste into a shell.

    >>> print(as_options((("drop", "a b"), ("drop", "c"), ("resplit", True))))
    --drop 'a b' --drop c --resplit
    """
    words = []
    for name, value in settings:
        words += [mention(name).strip("`"), *([] if value is True else [str(value)])]
    return shlex.join(words)


def as_keywords(settings: Settings) -> str:
    """Settings as keywords to paste into a call.

    >>> print(as_keywords((("drop", "a b"), ("drop", "c"), ("resplit", True))))
    drop=['a b', 'c'], resplit=True
    """
    return ", ".join(
        f"{name}={values[0] if len(values) == 1 else values!r}"
        for name, values in by_name(settings).items()
    )


def by_name(settings: Settings) -> dict[str, list[str | int | bool]]:
    """Each setting's values, as a list."""
    return {name: [value for each, value in settings if each == name] for name, _ in settings}
