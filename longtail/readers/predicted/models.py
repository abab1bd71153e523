"""Which columns make up each model in a table: scores, predicted classes, or both."""

from collections.abc import Sequence

from longtail.errors import InputError
from longtail.readers import headers
from longtail.readers.columns.checks import holds_words, share_named, within_unit
from longtail.readers.columns.spellings import usual_spellings
from longtail.readers.formats.table import Column, Table
from longtail.readers.options import Options
from longtail.readers.predicted import lone, predicted_classes
from longtail.readers.predicted.certainty import check_count, settled
from longtail.readers.predicted.markers import possible_classes
from longtail.readers.predicted.per_class import per_class_models
from longtail.readers.predicted.predicted_classes import is_telling, label_model
from longtail.readers.predicted.search import FEATURES_ONLY, Search
from longtail.readers.schema import Model
from longtail.text import quoted, sorted_classes


def find_models(
    table: Table, truth: Column, chosen: Sequence[Column], options: Options
) -> tuple[Model, ...]:
    """The models in a table, each with its columns. In doubt, it asks.

    `table` has the columns with no other role, and `chosen` those that `--score` names.
    """
    predictions = predicted_classes.find_columns(table, truth, chosen, options)
    search = _search(table, truth, chosen, predictions, options)
    predicted_classes.refuse_top_classes(search, predictions)

    # Scores: one for each class, and then one a column.
    per_class = per_class_models(search)
    taken = {name for model in per_class for name in model.scores}
    predictions = [column for column in predictions if column.name not in taken]
    taken |= {column.name for column in predictions}
    singles = lone.lone_models(search, [c for c in search.columns if c.name not in taken])
    scored = [*per_class, *(model for model in singles if _could_be_scores(search, model))]
    check_count(table, [model for model in scored if model.is_named and search.is_binary])

    # Predicted classes go with their scores, or are models by themselves.
    paired = predicted_classes.with_predictions(search, _best_forms(search, scored), predictions)
    used = {name for model in paired for name in model.columns}
    unpaired = [column for column in predictions if column.name not in used]
    candidates = _candidates(search, paired, unpaired) or _last_resort(search, singles, unpaired)

    models = candidates if chosen else settled(search, candidates, singles, unpaired)
    _check(search, models, unpaired)
    return tuple(models)


def _search(
    table: Table,
    truth: Column,
    chosen: Sequence[Column],
    predictions: list[Column],
    options: Options,
) -> Search:
    sure, markers = possible_classes(truth, options)
    said = [c for c in predictions if headers.says_prediction(c.name) or holds_words(c)]
    predicted = {name for column in said for name in column.labels.names}
    spelling, _ = usual_spellings(table.name, sure | (markers & predicted), truth.labels)
    classes = sorted_classes(spelling.values())
    return Search(table, truth, classes, sorted_classes(markers - predicted), chosen, options)


def _could_be_scores(search: Search, model: Model) -> bool:
    score = search[model.title]
    is_said = headers.says(model.title, headers.SCORE_WORDS) or headers.names_a_model(model.title)
    if model.is_named or within_unit(score) or (is_said and score.fractional):
        return True
    return score.sample.distinct_count > 2 and lone.is_a_winners(search, score)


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


def _candidates(search: Search, paired: list[Model], unpaired: list[Column]) -> list[Model]:
    """The scores that may stand as models, and the predicted classes that go with none."""
    if search.chosen:
        return [*paired, *(label_model(search, c) for c in unpaired if c in search.chosen)]

    def may_stand(model: Model) -> bool:
        if not model.is_lone or model.prediction:
            return True
        score = search[model.title]
        if lone.is_a_winners(search, score) and unpaired:  # it may be the confidence in one
            return True
        is_said = headers.says(model.title, headers.SCORE_WORDS | headers.MODEL_WORDS)
        return search.is_binary and (model.is_named or is_said or within_unit(score))

    scored = list(filter(may_stand, paired))
    models = [label_model(search, c) for c in unpaired if share_named(c, search.truth) > 0]
    deciding = [model for model in scored if model.scores and model.prediction]
    telling = [
        model
        for model in models
        if is_telling(search, column := search[model.title])
        if headers.names_a_model(model.title)
        or not any(predicted_classes.restates(search, column, other) for other in deciding)
    ]
    # Beside `baseline` and no scores, a flag under any header may be the next model.
    are_side_by_side = telling and not scored and all(map(search.stem, telling))
    return [*scored, *(models if are_side_by_side else telling)]


def _last_resort(search: Search, singles: list[Model], unpaired: list[Column]) -> list[Model]:
    """With nothing that looks like a model, any numbers or classes may be one."""
    if coded_otherwise := [column for column in unpaired if is_telling(search, column)]:
        return [label_model(search, column) for column in coded_otherwise]
    varied = [model for model in singles if search[model.title].sample.distinct_count > 2]
    if not search.is_binary:
        shares = [m for m in varied if m.is_named or within_unit(search[m.title])]
        if shares and not unpaired:
            raise lone.too_many_classes(search, shares[0])
        varied = []
    if not varied and not unpaired:
        raise InputError(
            f"{search.table.name} has true classes in '{search.truth.name}' but no scores or "
            f"predicted classes. Name the score columns with `--score COLUMN`. {FEATURES_ONLY}"
        )
    return [*varied, *(label_model(search, column) for column in unpaired)]


def _check(search: Search, models: list[Model], unpaired: list[Column]) -> None:
    check_count(search.table, models)
    used = {name for model in models for name in model.columns}
    if unmatched := [column.name for column in search.chosen if column.name not in used]:
        raise InputError(
            f"{search.table.name}: `--score` names {quoted(unmatched)}, which cannot be matched to "
            f"the classes in '{search.truth.name}'."
        )
    for model in models:
        if model.is_lone:
            lone.check_lone(search, model, any(column.name not in used for column in unpaired))
        if model.prediction and (not model.scores or model.kind == "confidence"):
            predicted_classes.check_coding(search, search[model.prediction])
