"""The two ways in which Longtail fails. Each carries one message that is fit to show a user."""


class InputError(ValueError):
    """A file, array or option cannot be used. The message names the cause and the fix."""


class TrainingError(RuntimeError):
    """A run could not be trained or stored."""
