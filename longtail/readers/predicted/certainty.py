"""Of the columns that may be models: which surely are, and which must be asked about."""

from collections.abc import Sequence

from longtail.errors import AmbiguityError, Answer, InputError
from longtail.readers import headers
from longtail.readers.columns.checks import holds_words, within_unit
from longtail.readers.formats.table import Column, Table
from longtail.readers.limits import MAX_MODELS
from longtail.readers.predicted import lone
from longtail.readers.predicted.predicted_classes import is_telling, label_model
from longtail.readers.predicted.search import FEATURES_ONLY, Search
from longtail.readers.schema import Model
from longtail.text import quoted

MOST_UNKNOWN = 5
"""More columns than this under unknown headers are as likely features as models."""


def settled(
    search: Search, candidates: list[Model], singles: list[Model], unpaired: list[Column]
) -> list[Model]:
    """The models, if it is certain which of the candidates they are.

    `singles` has every other column of numbers, and `unpaired` the classes that go with no scores.
    """
    named = [model for model in candidates if model.is_named]
    sure = [model for model in candidates if _is_sure(search, model, named)]
    unknown = [model for model in candidates if model not in sure and _is_unknown(model)]
    in_use = {name for model in candidates for name in model.columns}
    others = (search[model.title] for model in singles if model.title not in in_use)
    has_features = any(column.sample.distinct_count > 2 for column in others)

    decided = {*sure, *_as_features(search, unknown, sure, has_features)}
    doubtful = [model for model in candidates if model not in decided]
    if any(model.is_named for model in sure):  # a constant beside it is a setting
        doubtful = [
            m for m in doubtful if not m.is_lone or search[m.title].sample.distinct_count > 1
        ]
    if not doubtful:
        return sure
    if not sure and _are_side_by_side(search, doubtful, has_features):
        return doubtful
    check_count(search.table, sure or doubtful)
    raise _which_models(search, sure, doubtful, unpaired, has_features)


def _is_unknown(model: Model) -> bool:
    return bool(model.scores) and not model.is_named and not headers.names_a_model(model.title)


def _is_sure(search: Search, model: Model, named: list[Model]) -> bool:
    stem = search.stem(model)
    others = [other for other in named if other is not model]
    if model.is_named and any(search.stem(o) == stem and _disagree(model, o) for o in others):
        return False
    if model.prediction and headers.says_prediction(model.prediction):
        return True
    if headers.says(model.title, headers.SPREAD_WORDS) or headers.phrase(model.title) == "p value":
        return False
    # Beside a plain `y_prob`, `rain_probability` may be a feature, and `lr` a learning rate.
    is_beside_the_model = any(not search.stem(other) for other in others)
    if model.is_named:
        is_specific = model.classes or model.prediction or lone.is_a_models_name(stem)
        return bool(is_specific) or headers.says_prediction(model.title) or not is_beside_the_model
    is_a_persons = headers.says(model.title, headers.HUMAN_WORDS)
    holds_answers = not model.scores and holds_words(search[model.title]) and not is_a_persons
    return (holds_answers or headers.names_a_model(model.title)) and not is_beside_the_model


def _disagree(one: Model, other: Model) -> bool:
    """Whether they are scores and classes that stayed apart, though they have one name."""
    return bool(one.scores) != bool(other.scores) and not (one.prediction and other.prediction)


def _as_features(
    search: Search, unknown: list[Model], sure: list[Model], has_features: bool
) -> list[Model]:
    """Beside a named model and among features, one more within 0 to 1 is no surprise."""
    named = [model for model in sure if model.is_named]
    is_the_only_model = any(not search.stem(model) for model in named)
    are_many = sum(len(model.scores) for model in unknown) > (
        1 if is_the_only_model else MOST_UNKNOWN
    )
    if not named or not (has_features or are_many or search.options.describing):
        return []

    def could_be_confidence(model: Model) -> bool:
        score = search[model.scores[0]]
        return model.is_lone and within_unit(score) and lone.is_a_winners(search, score)

    lacks_scores = any(not model.scores for model in sure)
    return [model for model in unknown if not (lacks_scores and could_be_confidence(model))]


def _are_side_by_side(search: Search, models: list[Model], has_features: bool) -> bool:
    """Whether the table is a truth and one column for each model, all of one sort."""
    if any(headers.says(model.title, headers.WEIGHT_WORDS) for model in models):
        return False
    if not any(model.scores for model in models):
        return not has_features or all(is_telling(search, search[m.title]) for m in models)
    if has_features or len(models) > MOST_UNKNOWN:
        return False
    if all(model.classes for model in models):
        return True
    if not search.is_binary or not all(model.is_lone for model in models):
        return False
    are_said = all(headers.says(model.title, headers.SCORE_WORDS) for model in models)
    return len(models) == 1 or are_said or all(within_unit(search[m.title]) for m in models)


def _which_models(
    search: Search,
    sure: list[Model],
    doubtful: list[Model],
    unpaired: list[Column],
    has_features: bool,
) -> AmbiguityError:
    flags = [m for column in unpaired if (m := label_model(search, column)) not in sure]
    with_flags = list(dict.fromkeys([*doubtful, *flags]))
    if not sure:  # then even a flag may be the prediction
        doubtful = with_flags
    choices = [sure, *([*sure, model] for model in doubtful), [*sure, *doubtful]]
    if not has_features:  # a tree's scores are all 0 or 1
        choices.append([*sure, *with_flags])
    answers = [
        _naming(models, "no" if models is sure else "")
        for models in choices
        if 0 < len(models) <= MAX_MODELS
    ]

    named = (search[model.title] for model in doubtful if model.is_lone and model.is_named)
    shares = [column for column in named if lone.as_shares(column) is not None]
    if len(shares) == len(unpaired) == 1 and not search.options.kind:
        comment = f"'{shares[0].name}' is the confidence in '{unpaired[0].name}'"
        answers.append(Answer.of("kind", "confidence", comment=comment))

    names = quoted(
        (name for model in doubtful for name in model.scores or model.columns), last="or"
    )
    question = f"{search.table.name}: is {names} a model's output?"
    if not sure and len(doubtful) == 2 and _disagree(*doubtful) and doubtful[0].is_named:
        question = f"{search.table.name}: which should be scored, {names}? They do not agree."
    elif not sure:
        question += f" {FEATURES_ONLY}"
    return AmbiguityError(question, dict.fromkeys(answers))


def _naming(models: Sequence[Model], comment: str) -> Answer:
    """Scores find their predicted classes again, but a confidence may not."""
    names = (m.columns if m.kind == "confidence" else m.scores or m.columns for m in models)
    return Answer.of("score", *(name for own in names for name in own), comment=comment)


def check_count(table: Table, models: Sequence[Model]) -> None:
    """Refuse a table that reads as more than `MAX_MODELS` models."""
    if len(models) > MAX_MODELS:
        raise InputError(
            f"{table.name} reads as {len(models):,} models, one a column, and the limit is "
            f"{MAX_MODELS}. Name the score columns with `--score COLUMN`. {FEATURES_ONLY}"
        )
