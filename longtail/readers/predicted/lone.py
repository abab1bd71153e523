"""What a lone score is: one class's score, or the model's confidence in whichever class it chose.

Read as the positive class's probability, a confident "no" would become a confident "yes".
"""

from dataclasses import replace

import numpy as np

from longtail.errors import AmbiguityError, Answer, InputError
from longtail.predictions import Array
from longtail.readers import headers
from longtail.readers.columns.checks import class_above_cut, holds_words, within_unit
from longtail.readers.formats.table import Column
from longtail.readers.predicted.families import class_named_by
from longtail.readers.predicted.scores import are_percentages
from longtail.readers.predicted.search import Search
from longtail.readers.schema import Model
from longtail.text import quoted

FEWEST_ROWS = 8
"""With fewer, scores that are all high may be so by chance."""


def lone_models(search: Search, columns: list[Column]) -> list[Model]:
    """A model for each column of numbers, with what its header says of it."""
    columns = [c for c in columns if c.numeric and (search.chosen or not _is_about_rows(c.name))]
    # In `pred_0` and `pred_1` the numbers count models. In `a_prob_1` and `b_prob_1` they do not.
    endings = {headers.words(c.name)[-1] for c in columns if c.name[-1:].isdigit()}
    models = []
    for column in columns:
        header = column.name
        may_name = search.table.has_header and (len(endings) < 2 or not header[-1:].isdigit())
        named = class_named_by(header, search.classes) if may_name and search.is_binary else None
        kind = headers.said_kind(header)
        if kind == "probability" and not (
            _is_mostly_shares(column) or are_percentages(column.numbers)
        ):
            kind = None
        if headers.says(header, headers.PROBABILITY_WORDS) and within_unit(column):
            kind = "probability"  # in `prob_logit` and `p_log`, the other word names the model
        model = Model(header, (header,), kind=kind, named_class=named)
        models.append(replace(model, is_named=bool(search.chosen) or _is_named(search, model)))
    return models


def _is_about_rows(header: str) -> bool:
    is_weights = headers.may_say_weights(header) or headers.says_weights(header)
    is_f1 = header.casefold().startswith("f1")
    return (
        is_weights
        or headers.is_bookkeeping(header)
        or headers.says(header, headers.METRIC_WORDS)
        or is_f1
    )


def _is_mostly_shares(column: Column) -> bool:
    return bool(np.mean(np.abs(column.sample.numbers - 0.5) <= 0.5001) >= 0.7)


def _is_named(search: Search, model: Model) -> bool:
    header, stem = model.title, search.stem(model)
    if not headers.says(header, headers.SCORE_WORDS):
        # A submission to a competition heads its scores as the solution heads the truth.
        is_alone = len(search.columns) == 1 and headers.truth_tier(header) is not None
        is_as_truth = header == search.truth.name or is_alone
        return search[header].fractional and (is_as_truth or model.named_class is not None)
    # `credit_score` and `response_time` are features, unless they lie within 0 to 1.
    says_more = model.kind or headers.says(header, headers.CONFIDENCE_WORDS | {"margin"})
    return is_a_models_name(stem) or bool(says_more) or within_unit(search[header])


def is_a_models_name(stem: frozenset[str]) -> bool:
    """Whether the words beside `score` are none, a model's, or only a version's."""
    return bool(stem & headers.MODEL_WORDS) or all(map(headers.is_version, stem))


def as_shares(score: Column) -> Array | None:
    """Its numbers from 0 to 1, if they are given so, in percent or as logarithms."""
    numbers = score.numbers
    if np.isnan(numbers).all() or headers.said_kind(score.name) == "logit":
        return None
    least, most = np.nanmin(numbers), np.nanmax(numbers)
    if least < 0:
        return np.asarray(np.exp(np.minimum(numbers, 0))) if most <= 1e-6 else None
    if most <= 1.0001:
        return numbers
    return numbers / 100 if most <= 100 and np.nanmedian(numbers) > 10 else None  # or 1 to 5


def is_a_winners(search: Search, score: Column) -> bool:
    """Whether it is never below what the likeliest class must have."""
    shares = as_shares(score)
    classes = len(search.classes) if within_unit(score) else 2  # or any ages would pass
    return shares is not None and np.nanmin(shares) >= 1 / max(2, classes) - 1e-3


def with_prediction(search: Search, model: Model, predicted: Column) -> Model | None:
    """The model, read beside its predicted classes. None if they cannot be the same model's."""
    score, asked = search[model.title], search.options.kind
    shares, is_said = as_shares(score), headers.says_confidence(model.title)
    paired = replace(model, prediction=predicted.name)
    confidence = replace(paired, kind="confidence", named_class=None)
    if asked == "confidence":
        return confidence
    above = class_above_cut(score, predicted)
    if shares is None and not search.chosen and (not search.is_binary or (is_said and not above)):
        return Model(predicted.name, prediction=predicted.name, is_named=True)  # as with 1 to 5

    if shares is not None and not asked and not model.named_class:
        if not search.is_binary:
            return confidence if is_said or is_a_winners(search, score) else paired
        high, codes = shares >= 0.5, predicted.labels.codes
        is_high_for_each = (2 * np.bincount(codes, high) >= np.bincount(codes)).all()
        if is_said and is_high_for_each:
            return confidence
        if is_a_winners(search, score):
            if above:  # a judge may always be surer of one class
                raise _which_kind(search, model, f"'{model.title}' is never below one half", True)
            return confidence

    if above:
        is_an_answer = holds_words(predicted) or headers.says_prediction(predicted.name)
        # A decision such as `approved` is 1 where the risk is low.
        return replace(paired, predicted_class=search.find_class(above) if is_an_answer else None)
    return paired if asked or _is_nearly_cut(shares, predicted) else None


def _is_nearly_cut(shares: Array | None, predicted: Column) -> bool:
    """Whether it predicts one class only, or follows one half but for a row in a hundred."""
    if len(predicted.labels.classes) < 2:
        return True
    if shares is None:
        return False
    same = int(np.sum((shares >= 0.5) == (predicted.labels.codes == 0)))
    return min(same, len(shares) - same) <= max(1, 0.01 * len(shares))


def check_lone(search: Search, model: Model, has_answers: bool) -> None:
    """Ask about a lone score that cannot be one class's. `has_answers`: a column could predict."""
    options, score = search.options, search[model.title]
    if "confidence" in (model.kind, options.kind) or options.kind == "label":
        return
    if not search.is_binary:
        raise too_many_classes(search, model)
    if len(score) < FEWEST_ROWS or score.sample.distinct_count < 2:
        return
    if model.kind == "logit" and within_unit(score) and not options.kind:
        raise AmbiguityError(
            f"{search.table.name}: what is its score? '{model.title}' lies within 0 to 1.",
            [
                Answer.of("kind", "probability", comment="from a logit model"),
                Answer.of("kind", "logit", comment="log-odds"),
            ],
        )
    if options.score_class or model.named_class or model.prediction:
        return
    _check_negation(search, model)
    if options.kind:
        return
    shares = as_shares(score)
    if shares is None:
        return
    if headers.says_confidence(model.title) and np.mean(shares >= 0.5) >= 0.8:
        raise _which_kind(search, model, f"'{model.title}' is mostly above one half", has_answers)
    is_a_class_score = headers.says(
        model.title, headers.PROBABILITY_WORDS | headers.PREDICTION_WORDS | headers.MODEL_WORDS
    )
    # With classes in words the rarer is the positive, and its probability is seldom so high.
    is_odd = not is_a_class_score or holds_words(search.truth)
    is_suspect = has_answers or (within_unit(score) and is_odd)
    if is_suspect and is_a_winners(search, score):
        raise _which_kind(search, model, f"'{model.title}' is never below one half", has_answers)


def _check_negation(search: Search, model: Model) -> None:
    """`prob_no_churn` is likely the score of 0, and `prob_no_show` that of 1."""
    negations = headers.NEGATIONS | {"neg", "negative"}
    said = headers.words(model.title)
    names_a_class = len(said) > 1 and said[0] in headers.SCORE_WORDS and said[1] in negations
    if names_a_class and not headers.says(search.truth.name, negations):
        raise AmbiguityError(
            f"{search.table.name}: which class is '{model.title}' the score of?",
            [Answer.of("score_class", name) for name in search.classes],
        )


def _which_kind(search: Search, model: Model, sign: str, has_answers: bool) -> AmbiguityError:
    is_logarithm = np.nanmin(search[model.title].numbers) < 0
    kind = "log-probability" if is_logarithm else "probability"
    truth = search.truth.labels
    commonest = max(search.classes, key=lambda name: truth.holds([name]).sum())
    answers = [
        Answer((("score_class", commonest), ("kind", kind)), f"the probability of '{commonest}'"),
        Answer.of("kind", kind, comment="of the positive class"),
    ]
    if has_answers:
        answers.insert(0, Answer.of("kind", "confidence", comment="in the predicted class"))
    else:
        sign += (
            f". If it is the confidence in '{search.truth.name}', that is the model's answer: give "
            "the truth with `--labels FILE`"
        )
    return AmbiguityError(f"{search.table.name}: what is its score? {sign}.", answers)


def too_many_classes(search: Search, model: Model) -> InputError:
    """The error, or the question, for one score beside more than two classes."""
    truth, options = search.truth, search.options
    cause = (
        f"{search.table.name} has {len(search.classes)} classes in '{truth.name}' "
        f"({quoted(search.classes)}) but only one score column, '{model.title}'."
    )
    answers = []
    if len(search.classes) == 3:
        predicted = search[model.prediction].labels.names if model.prediction else ()
        unpredicted = [name for name in search.classes if name not in predicted]
        rarest_first = sorted(unpredicted, key=lambda name: truth.labels.holds([name]).sum())
        answers += [Answer.of("no_label", n, comment="leave those rows out") for n in rarest_first]
    if model.prediction and not options.kind:
        answers.append(Answer.of("kind", "label", comment=f"score '{model.prediction}' alone"))
        answers.append(Answer.of("kind", "confidence", comment="in the predicted class"))
    if answers:
        return AmbiguityError(f"{cause} How should it be read?", answers)
    return InputError(
        f"{cause} Give a column for each class, or leave classes out with `--no-label VALUE`. If "
        f"'{truth.name}' is not the truth, use `--truth COLUMN` or `--labels FILE`."
    )
