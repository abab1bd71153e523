"""The ways in which Longtail fails. Each carries one message that is fit to show a user."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from longtail.spelling import Settings, Spelling, as_keywords, for_python


class InputError(ValueError):
    """A file, array or option cannot be used. The message names the cause and the fix."""

    @property
    def message(self) -> str:
        """The message, with its settings not yet spelt for any front end."""
        return super().__str__()

    def __str__(self) -> str:
        return for_python(self.message)


class Answer(NamedTuple):
    """The settings that settle a question, and a few words on what they mean."""

    settings: Settings
    comment: str = ""

    @classmethod
    def of(cls, name: str, *values: str | int | bool, comment: str = "") -> "Answer":
        """An answer that gives one setting one or more values."""
        return cls(tuple((name, value) for value in values), comment)


class AmbiguityError(InputError):
    """A question for the user, where several readings fit and give different results.

    >>> answers = [Answer.of("truth", "a", comment="yes, no"), Answer.of("truth", "b")]
    >>> print(AmbiguityError("Which column holds the true classes?", answers))
    Which column holds the true classes? Add one of:
      truth='a'   # yes, no
      truth='b'
    """

    def __init__(self, question: str, answers: Iterable[Answer] = ()) -> None:
        super().__init__(question)
        self.answers = tuple(answers)
        """The likeliest first."""

    def lines(self, spell: Callable[[Settings], str], words: Spelling) -> list[str]:
        """The question, and then each answer ready to paste."""
        return [
            f"{words(self.message)} Add {'one of' if len(self.answers) > 1 else 'this'}:",
            *(
                f"  {spell(settings)}" + (f"   # {comment}" if comment else "")
                for settings, comment in self.answers
            ),
        ]

    def __str__(self) -> str:
        return "\n".join(self.lines(as_keywords, for_python))


class SettingError(InputError):
    """The fault lies with certain settings of a request, so a page can go on without them."""

    def __init__(self, message: str, *settings: str) -> None:
        super().__init__(message)
        self.settings = settings


@contextmanager
def blaming(*settings: str) -> Iterator[None]:
    """Put any `InputError` in this block down to these settings."""
    try:
        yield
    except SettingError:
        raise
    except InputError as error:
        raise SettingError(error.message, *settings) from None


class TrainingError(RuntimeError):
    """A run could not be trained or stored."""

    @staticmethod
    def of(error: Exception) -> "TrainingError":
        """Any error in training, as one that is fit to show."""
        if isinstance(error, TrainingError):
            return error
        return TrainingError(f"Training failed: {type(error).__name__}: {error}")
