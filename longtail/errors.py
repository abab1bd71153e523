"""The ways in which Longtail fails. Each carries one message that is fit to show a user."""

from collections.abc import Iterator
from contextlib import contextmanager

from longtail.spelling import for_python


class InputError(ValueError):
    """A file, array or option cannot be used. The message names the cause and the fix."""

    @property
    def message(self) -> str:
        """With its settings not yet spelt for any front end."""
        return super().__str__()

    def __str__(self) -> str:
        return for_python(self.message)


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
