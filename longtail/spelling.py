"""How messages name settings.

A message writes a setting as its command-line option, in backticks: "Name it with `--truth`." The
front end that shows the message then spells the setting as its own users would give it.
"""

import re
from collections.abc import Callable

Spelling = Callable[[str], str]
"""Turns a message into the words that one front end shows."""

_SETTING = re.compile(r"`--([a-z-]+)(?: ([^`]+))?`")


def mention(setting: str) -> str:
    """
    >>> mention("min_recall")
    '`--min-recall`'
    """
    return f"`--{setting.replace('_', '-')}`"


def respell(message: str, spell: Callable[[str, str], str]) -> str:
    """`spell` is given each setting's name, with underscores, and the value shown with it."""

    def replacement(found: re.Match[str]) -> str:
        option, value = found.groups(default="")
        is_placeholder = value.isupper()  # such as COLUMN or FILE
        return spell(option.replace("-", "_"), "" if is_placeholder else value)

    return _SETTING.sub(replacement, message)


def for_command_line(message: str) -> str:
    """
    >>> for_command_line("Use `--kind label`, or `--score-class CLASS`.")
    'Use --kind label, or --score-class CLASS.'
    """
    return _SETTING.sub(lambda found: found[0].strip("`"), message)


def for_python(message: str) -> str:
    """
    >>> print(for_python("Use `--kind label`, or `--score-class CLASS`."))
    Use `kind='label'`, or `score_class`.
    """
    return respell(message, lambda name, value: f"`{name}={value!r}`" if value else f"`{name}`")
