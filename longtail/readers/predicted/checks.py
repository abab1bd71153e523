"""Checks on files that have been read, before any result is given from them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from longtail.errors import AmbiguityError, Answer, InputError
from longtail.names import ClassFinder
from longtail.predictions import Predictions
from longtail.readers.options import OFF, Options
from longtail.readers.reading import Reading, ReadModel
from longtail.text import class_name, listing, quoted

CLEARLY = 3.0
"""Standard errors below chance. A model that guesses gets there about once in 700 files."""
REVERSED_AUC = 0.15
"""So low that half as many standard errors are enough."""
MOST_ROWS = 100_000

_Read = tuple[Reading, ReadModel]


def check_readings(readings: Sequence[Reading], options: Options) -> None:
    """Refuse options that no file used, and ask about a model that is worse than chance."""
    _check_options_were_used(readings, options)
    if not options.allow_backwards:
        _ask_about_backwards_scores(readings, options)


def _check_options_were_used(readings: Sequence[Reading], options: Options) -> None:
    """One value serves all the files, so it is a slip only if none has a use for it."""
    first = readings[0]
    models = [model for reading in readings for model in reading.models]
    if options.score_class and all(model.predictions.scored_class is None for model in models):
        raise InputError(
            f"`--score-class` is for a lone score column, and {first.name} is read from "
            f"{quoted(models[0].columns, 4)} as {models[0].read_as}. Drop it, or choose that "
            "column with `--score`."
        )
    find = ClassFinder([value for reading in readings for value in reading.schema.no_label])
    absent = [value for value in options.no_label if value != OFF and not find(class_name(value))]
    if absent and len(absent) == len(options.no_label):
        raise InputError(
            f"{first.name}: no row has {quoted(absent, last='or')} in '{first.truth_column}', "
            f"which `--no-label` names. It holds {quoted(models[0].predictions.classes)}."
        )


def _ask_about_backwards_scores(readings: Sequence[Reading], options: Options) -> None:
    every = [(reading, model) for reading in readings for model in reading.models]
    backwards = [(reading, model) for reading, model in every if runs_backwards(model.predictions)]
    if not backwards:
        return
    reading, model = backwards[0]
    classes, scored = model.predictions.classes, model.predictions.scored_class
    answers = []
    if scored is not None and options.score_class:
        advice = f"If the score is for '{classes[1 - scored]}', change `--score-class`."
    elif scored is not None:
        advice = f"Is the score for '{classes[1 - scored]}'?"
        answers = [Answer.of("score_class", _turned(every, backwards), comment="yes")]
    elif model.read_as in ("label", "confidence"):
        advice = "Do the predictions name the classes as the truth does?"
    else:
        advice = (
            f"They were taken as the scores of {listing(classes)}. Put them in that order or name "
            "them after their classes. If they are losses or distances, negate them."
        )
        if len(model.columns) == len(classes) == 2 and not options.score:
            answers = [Answer.of("score", name, comment="read it alone") for name in model.columns]
    raise AmbiguityError(
        f"{reading.name}: by {quoted(model.columns, 3)}, the model is clearly worse than chance. "
        f"{advice}",
        [*answers, Answer.of("allow_backwards", True, comment="score it as it is")],
    )


def _turned(every: list[_Read], backwards: list[_Read]) -> str:
    """The `--score-class` that turns these lone scores round, and leaves the others alone."""
    columns = [model.columns for _, model in every if model.predictions.scored_class is not None]
    turned = {}
    for reading, model in backwards:
        if (scored := model.predictions.scored_class) is not None:
            whose = model.columns[0] if columns.count(model.columns) == 1 else reading.name
            turned[whose] = model.predictions.classes[1 - scored]
    if len(turned) == len(columns) and len(set(turned.values())) == 1:
        return next(iter(turned.values()))
    return ",".join(f"{whose}={name}" for whose, name in turned.items())


def runs_backwards(predictions: Predictions) -> bool:
    """Whether a model is worse than guessing, by more than chance explains."""
    step = 1 + len(predictions.truth) // MOST_ROWS
    truth = predictions.truth[::step]
    scores = None if predictions.scores is None else predictions.scores[::step]
    sizes = np.bincount(truth, minlength=len(predictions.classes))
    if np.count_nonzero(sizes) < 2:
        return False

    if scores is not None and len(sizes) == 2 and scores.ndim == 2:
        ranks = pd.Series(scores[:, 1] - scores[:, 0]).rank().to_numpy()
        auc = (ranks[truth == 1].mean() - (sizes[1] + 1) / 2) / sizes[0]
        standard_error = np.sqrt((len(truth) + 1) / (12 * sizes[0] * sizes[1]))
        lag = (0.5 - auc) / standard_error
        is_reversed = auc < 1e-9 or (auc <= REVERSED_AUC and lag > CLEARLY / 2)
        return bool(is_reversed or (auc < 0.45 and lag > CLEARLY))

    if predictions.predicted is None:
        assert scores is not None
        decided = scores.argmax(axis=1)
    else:
        decided = predictions.predicted[::step]
    chance = np.mean(sizes[decided]) / len(truth)
    standard_error = np.sqrt(chance * (1 - chance) / len(truth))
    return bool(np.mean(decided == truth) < min(0.9 * chance, chance - CLEARLY * standard_error))
