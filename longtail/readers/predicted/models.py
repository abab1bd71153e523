"""Which columns make up each model in a table, and which only might."""

from collections.abc import Sequence
from dataclasses import replace

from longtail.errors import AmbiguityError, Answer, InputError
from longtail.names import ClassFinder
from longtail.readers import headers
from longtail.readers.columns.checks import holds_words, share_named, within_unit
from longtail.readers.columns.spellings import usual_spellings
from longtail.readers.formats.table import Column, Table
from longtail.readers.limits import MAX_MODELS
from longtail.readers.options import Options
from longtail.readers.predicted import labels, lone
from longtail.readers.predicted.markers import possible_classes
from longtail.readers.predicted.per_class import per_class_models
from longtail.readers.predicted.search import Search
from longtail.readers.schema import Model
from longtail.text import quoted, sorted_classes

MOST_UNKNOWN = 5
"""More columns than this under unknown headers are as likely features as models."""
FEATURES_ONLY = "For a table of features, use `--dataset`."


def find_models(
    table: Table, truth: Column, chosen: Sequence[Column], options: Options
) -> tuple[Model, ...]:
    """`table` has the columns with no other role, and `chosen` those that `--score` names."""
    predictions = _predicted_classes(table, truth, chosen, options)
    search = _search(table, truth, chosen, predictions, options)
    labels.refuse_top_classes(search, predictions)

    scored = per_class_models(search)
    taken = {name for model in scored for name in model.scores}
    predictions = [column for column in predictions if column.name not in taken][: 2 * MAX_MODELS]
    taken |= {column.name for column in predictions}
    numeric = [c for c in search.columns if c.numeric and c.name not in taken]
    singles = lone.lone_models(search, [c for c in numeric if chosen or not _is_about_rows(c)])
    scored += [model for model in singles if _could_be_a_model(search, model, predictions)]
    _check_count(table, [model for model in scored if model.is_named and search.is_binary])

    paired = labels.with_predictions(search, _best_forms(search, scored), predictions)
    used = {name for model in paired for name in model.columns}
    answers = [column for column in predictions if column.name not in used]
    candidates = _candidates(search, paired, answers) or _last_resort(search, singles, answers)
    features = [search[model.title] for model in singles if model.title not in used]
    models = candidates if chosen else _settled(search, candidates, features, answers)
    _check(search, models, answers)
    return tuple(models)


def _predicted_classes(
    table: Table, truth: Column, chosen: Sequence[Column], options: Options
) -> list[Column]:
    """The columns that may hold them. A chosen score may be the confidence in one not chosen."""
    outputs = chosen or table.columns
    if options.kind == "label" and len(outputs) == 1 and not outputs[0].is_vector:
        return list(outputs)
    has_fractions = any(column.fractional or column.is_vector for column in outputs)
    are_scores = options.kind not in (None, "label", "confidence") and not has_fractions
    find_class = ClassFinder(truth.labels.names)

    def could_predict(column: Column) -> bool:
        if column.numeric and (find_class(column.name) or (are_scores and column in outputs)):
            return False
        if column in chosen:
            return not column.numeric or labels.holds_predictions(column, truth)
        is_other = headers.is_bookkeeping(column.name) or column.name in options.describing
        return not is_other and labels.holds_predictions(column, truth)

    found = [column for column in table.columns if not column.is_vector and could_predict(column)]
    is_all_there_is = len(found) == sum(not headers.is_id(c.name) for c in table.columns) == 1
    return [
        c for c in found if is_all_there_is or c in chosen or not labels.is_a_second_truth(c, truth)
    ]


def _search(
    table: Table, truth: Column, chosen: Sequence[Column], predictions: list[Column],
    options: Options,
) -> Search:  # fmt: skip
    sure, markers = possible_classes(truth, options)
    said = [c for c in predictions if headers.says_prediction(c.name) or holds_words(c)]
    predicted = {name for column in said for name in column.labels.names}
    spelling, _ = usual_spellings(table.name, sure | (markers & predicted), truth.labels)
    classes = sorted_classes(spelling.values())
    return Search(table, truth, classes, sorted_classes(markers - predicted), chosen, options)


def _is_about_rows(column: Column) -> bool:
    is_weights = headers.may_say_weights(column.name) or headers.says_weights(column.name)
    return (
        is_weights or headers.is_bookkeeping(column.name) or headers.says(column.name, {"correct"})
    )


def _could_be_a_model(search: Search, model: Model, predictions: Sequence[Column]) -> bool:
    score = search[model.title]
    if model.is_named or within_unit(score):
        return True
    if headers.names_a_model(model.title):
        return score.fractional
    could_be_confidence = score.sample.distinct_count > 2 and lone.is_a_winners(search, score)
    return bool(predictions) and (
        could_be_confidence or headers.says(model.title, headers.SCORE_WORDS)
    )


def _best_forms(search: Search, models: list[Model]) -> list[Model]:
    """Logits, probabilities and a confidence under one name are one model, read from the best."""

    def form(model: Model) -> tuple[bool, ...]:
        first = search[model.scores[0]]
        is_confidence = model.is_lone and headers.says_confidence(model.title)
        says_probability = headers.said_kind(model.title) == "probability"
        is_unit = model.is_lone and within_unit(first)
        return bool(model.classes), first.fractional, not is_confidence, says_probability, is_unit

    if search.chosen:
        return models
    best: dict[frozenset[str], tuple[bool, ...]] = {}
    for model in (model for model in models if model.is_named):
        best[search.stem(model)] = max(form(model), best.get(search.stem(model), ()))
    return [m for m in models if not m.is_named or form(m) == best[search.stem(m)]]


def _candidates(search: Search, paired: list[Model], answers: list[Column]) -> list[Model]:
    """The scores that may stand as models, and the predicted classes that go with none."""

    def may_stand(model: Model) -> bool:
        if not model.is_lone or model.prediction or search.chosen:
            return True
        score = search[model.title]
        could_be_confidence = bool(answers) and lone.is_a_winners(search, score)
        is_said = model.is_named or headers.names_a_model(model.title)
        return could_be_confidence or (search.is_binary and (is_said or within_unit(score)))

    scored = list(filter(may_stand, paired))
    if search.chosen:
        answers = [column for column in answers if column in search.chosen]
    else:
        answers = [
            c for c in answers if labels.is_telling(search, c) and share_named(c, search.truth)
        ]
    return [*scored, *(labels.label_model(search, column) for column in answers)]


def _last_resort(search: Search, singles: list[Model], answers: list[Column]) -> list[Model]:
    """With nothing that looks like a model, any numbers or classes may be one."""
    said = [column for column in answers if labels.is_telling(search, column)]  # in another coding
    if said:
        return [labels.label_model(search, column) for column in said]
    varied = [model for model in singles if search[model.title].sample.distinct_count > 2]
    if not search.is_binary:  # then it is refused, with the number of classes
        varied = [model for model in varied if within_unit(search[model.title]) or model.is_named]
        varied = [replace(model, is_named=True) for model in varied[: 0 if answers else 1]]
    found = [*varied, *(labels.label_model(search, column) for column in answers)]
    if not found:
        raise InputError(
            f"{search.table.name} has true classes in '{search.truth.name}' but no scores or "
            f"predicted classes. Name the score columns with `--score COLUMN`. {FEATURES_ONLY}"
        )
    return found


def _settled(
    search: Search, candidates: list[Model], others: list[Column], answers: list[Column]
) -> list[Model]:
    """The models, if it is certain which of the candidates they are."""
    sure = [model for model in candidates if _is_sure(search, model, candidates)]
    doubtful = [model for model in candidates if model not in set(sure)]
    unknown = [
        m for m in doubtful if m.scores and not m.is_named and not headers.names_a_model(m.title)
    ]
    titles = {model.title for model in candidates}
    features = [c for c in others if c.name not in titles and c.sample.distinct_count > 2]
    has_features = bool(features) or len(unknown) > MOST_UNKNOWN

    if any(model.is_named for model in sure) and (
        has_features or len(unknown) > 1 or search.options.describing
    ):
        # Among features, one more within 0 to 1 is no surprise, unless it may be a confidence.
        needs_one = any(not model.scores for model in sure)
        may_be_confidence = [
            m for m in unknown if m.is_lone and lone.is_a_winners(search, search[m.title])
        ]
        dropped = set(unknown) - set(may_be_confidence if needs_one else ())
        doubtful = [model for model in doubtful if model not in dropped]
    if not doubtful:
        return sure
    if not sure and _are_side_by_side(search, doubtful, has_features):
        return doubtful
    _check_count(search.table, sure or doubtful)
    raise _which_models(search, sure, doubtful, answers)


def _is_sure(search: Search, model: Model, candidates: list[Model]) -> bool:
    stem = search.stem(model)
    named = [other for other in candidates if other.is_named and other is not model]
    for other in (other for other in named if model.is_named and search.stem(other) == stem):
        alone = [each for each in (model, other) if each.scores and not each.prediction]
        if len(alone) == 1 and not (model.scores and other.scores):
            return False  # scores and classes under one name, which do not agree
    if model.scores and model.prediction and headers.says_prediction(model.prediction):
        return True
    # Beside a plain `y_prob`, `rain_probability` may be a feature, and `lr` a learning rate.
    is_beside_the_model = any(not search.stem(other) for other in named)
    if not model.is_named:
        return headers.names_a_model(model.title) and not is_beside_the_model
    is_specific = model.classes or model.prediction or lone.is_a_models_name(stem)
    return bool(is_specific) or headers.says_prediction(model.title) or not is_beside_the_model


def _are_side_by_side(search: Search, models: list[Model], has_features: bool) -> bool:
    """Whether the table is a truth and one column for each model, all of one sort."""
    scores = [search[model.title] for model in models if model.is_lone]
    if any(headers.says(model.title, headers.WEIGHT_WORDS) for model in models):
        return False
    if not any(model.scores for model in models):
        return not has_features or all(labels.is_telling(search, search[m.title]) for m in models)
    if has_features or not all(model.scores for model in models):
        return False
    if not search.is_binary:
        return not scores
    are_said = all(headers.says(score.name, headers.SCORE_WORDS) for score in scores)
    return (
        len(models) == 1
        or are_said
        or (len(scores) == len(models) and all(map(within_unit, scores)))
    )


def _which_models(
    search: Search, sure: list[Model], doubtful: list[Model], answers: list[Column]
) -> AmbiguityError:
    def naming(*models: Model) -> Answer:
        names = (
            n
            for m in models
            for n in (m.columns if m.kind == "confidence" else m.scores or m.columns)
        )
        return Answer.of("score", *names)

    if not sure:  # then even a flag may be the prediction
        flags = (labels.label_model(search, column) for column in answers)
        doubtful = list(dict.fromkeys([*doubtful, *flags]))
    choices = [sure, *([*sure, model] for model in doubtful), [*sure, *doubtful]]
    offered = [naming(*models) for models in choices if 0 < len(models) <= MAX_MODELS]
    shares = [
        m
        for m in doubtful
        if m.is_lone and m.is_named and lone.as_shares(search[m.title]) is not None
    ]
    if len(shares) == len(answers) == 1 and not search.options.kind:
        comment = f"'{shares[0].title}' is the confidence in '{answers[0].name}'"
        offered.append(Answer.of("kind", "confidence", comment=comment))
    names = quoted((m.title or m.scores[0] for m in doubtful), last="or")
    advice = "" if any(model.is_named for model in (*sure, *doubtful)) else f" {FEATURES_ONLY}"
    return AmbiguityError(
        f"{search.table.name}: which columns are models' outputs? {names} may be.{advice}",
        dict.fromkeys(offered),
    )


def _check_count(table: Table, models: Sequence[Model]) -> None:
    if len(models) > MAX_MODELS:
        raise InputError(
            f"{table.name} reads as {len(models):,} models, one a column, and the limit is "
            f"{MAX_MODELS}. Name the score columns with `--score COLUMN`. {FEATURES_ONLY}"
        )


def _check(search: Search, models: list[Model], answers: list[Column]) -> None:
    _check_count(search.table, models)
    used = {name for model in models for name in model.columns}
    if unmatched := [column.name for column in search.chosen if column.name not in used]:
        raise InputError(
            f"{search.table.name}: `--score` names {quoted(unmatched)}, which cannot be matched to "
            f"the classes in '{search.truth.name}'."
        )
    for model in models:
        if model.is_lone:
            lone.check_lone(search, model, any(column.name not in used for column in answers))
        if model.prediction and (not model.scores or model.kind == "confidence"):
            labels.check_coding(
                search.table, search[model.prediction], search.truth, search.classes
            )
