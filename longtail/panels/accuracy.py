"""What does accuracy hide?"""

from dataclasses import replace
from typing import Literal

import numpy as np

from longtail.analysis.evaluation import diagnostics
from longtail.analysis.evaluation.result import ClassMeasure, Result
from longtail.analysis.evaluation.training_curves import training_curves
from longtail.charts import classes as charts
from longtail.charts import theme
from longtail.charts.bands import MOST_CLASSES
from longtail.charts.replay import replay
from longtail.charts.theme import Spec
from longtail.experiments.learners import MLP, Learner, find_learner
from longtail.panels import figures
from longtail.panels.panel import Panel, Sheet, Tile
from longtail.panels.question import NO_RANKING, NO_SEED, Scope, UnanswerableError
from longtail.predictions import Array, Comparison, frequency_order
from longtail.text import percent
from longtail.wording.accuracy import (
    accuracy_sentence,
    deployment_mix,
    measure_sentence,
    memorising_sentence,
    parting_sentence,
    replay_sentence,
)
from longtail.wording.names import called, title
from longtail.wording.verdict import sample_size_caption

Shown = ClassMeasure | Literal["replay"]
SCOPE = Scope(NO_RANKING | NO_SEED, one_model=True, no_queue=True)


def measures(comparison: Comparison) -> dict[str, str]:
    """What the main chart can show of each class, by id."""
    offered = {"recall": "Accuracy", "precision": "Precision", "f1": "F1"}
    if comparison.first.train:
        offered["train"] = "Training against test"
        if _learner(comparison).is_network:
            offered["replay"] = "Replay"
    return offered


def _learner(comparison: Comparison) -> Learner:
    return find_learner(str(comparison.settings.get("learner", MLP.id)))


@SCOPE.question("What does accuracy hide?")
def hidden(result: Result, measure: Shown = "recall") -> Panel:
    """One model's accuracy, beside how each class fares."""
    (name,) = result.names
    if measure == "replay":
        return drift.answer(result)
    if not result.has_decisions(name):
        raise UnanswerableError(
            f"{name} has raw scores, which have no accuracy until you set a threshold on the "
            "Threshold page."
        )
    bands = figures.bands(result)
    captions = [sample_size_caption(result)]
    if measure == "train":
        answer = memorising_sentence(result, name)
        on_train, on_test = result.per_class(name, "train"), result.per_class(name)
        figure = charts.train_against_test(bands, on_train, on_test)
    else:
        if measure == "recall":
            answer = accuracy_sentence(result, name)
        else:
            answer = measure_sentence(result, name, measure)
        figure = _by_class(result, measure)
    if measure == "recall" and not bands.averaged:
        captions.append("Whiskers are 95% intervals.")
    if result.train_counts is None:
        captions.append("Head and tail go by the training counts. Enter them under Your models.")
    return Panel(answer, _tiles(result, name), figures=[figure], captions=captions)


def with_marks(panel: Panel, baseline: Panel, measure: Shown) -> Panel:
    """A panel from `hidden`, with the bars of a baseline's left as marks on its chart."""
    if not (panel.result and baseline.result) or measure in ("train", "replay"):
        return panel
    (name,) = baseline.result.names
    marks = title(baseline.result, name), baseline.result.per_class(name, measure)
    return replace(panel, figures=[_by_class(panel.result, measure, marks)])


def _by_class(
    result: Result, measure: ClassMeasure, marks: tuple[str, Array] | None = None
) -> Spec:
    (name,) = result.names
    return charts.per_class_with_counts(
        figures.bands(result),
        result.per_class(name, measure),
        measures(result.comparison)[measure],
        result.frequencies,
        _counted(result),
        result.per_class_interval(name) if measure == "recall" else None,
        as_shares=result.frequencies_are_weights,
        baseline=marks,
    )


def _counted(result: Result) -> str:
    if result.frequencies_are_weights:
        return "Weighted<br>share"
    return "Test<br>rows" if result.train_counts is None else "Training<br>rows"


def _tiles(result: Result, name: str) -> list[Tile]:
    def tile(label: str, metric: str, colour: str = "currentColor") -> Tile:
        return Tile(label, percent(result.value(name, metric)), colour)

    if result.train_counts is None:
        ends = [tile("worst class", "worst_class_recall")]
    else:
        ends = [
            tile("head accuracy", "head_accuracy", theme.HEAD),
            tile("tail accuracy", "tail_accuracy", theme.TAIL),
        ]
    mix = deployment_mix(result)
    balanced = "accuracy, equal sides" if result.from_multiclass else "balanced accuracy"
    return [
        tile(f"accuracy, {mix}", "accuracy"),
        tile(balanced, "balanced_accuracy"),
        *ends,
        Tile("majority baseline", percent(result.deployment_shares(name).max())),
    ]


@SCOPE.question("How do the classes drift apart in training?")
def drift(result: Result) -> Panel:
    """A replay of the network's training, class by class."""
    (name,) = result.names
    if result.seed is None:
        return Panel("A prediction file holds no training history.")
    if not (learner := _learner(result.comparison)).is_network:
        return Panel(f"{learner.label} keeps no training history. The networks do.")
    curves = training_curves(result, name)
    if curves is None:
        return Panel(f"{called(result, name)} has no training of its own to replay.")
    captions = [
        f"Accuracy and loss are on the test rows, under the {deployment_mix(result)}: "
        + sample_size_caption(result)
    ]
    if curves.loss is None:
        captions.append(
            "These runs were cached without their test loss. Runs that are trained afresh have it."
        )
    if result.request.without("deployment").given:
        captions.append("This is the network as it trained: no adjustment changes its history.")
    return Panel(
        replay_sentence(curves),
        then=parting_sentence(curves),
        figures=[replay(figures.own_bands(result.comparison), curves)],
        captions=captions,
    )


@SCOPE.question("Where do the mistakes go?")
def mistakes(result: Result) -> Panel:
    """The confusion matrix."""
    return Panel(figures=[figures.confusion(result, result.names[0])])


@SCOPE.question("Every class as a table")
def class_table(result: Result) -> Panel:
    """Each class's accuracy, precision and F1, as a table."""
    table = diagnostics.per_class_table(result)
    shown = table.set_index("class")[["recall", "precision", "f1"]].head(1000).map(percent)
    return Panel(
        sheet=Sheet(shown.set_axis(["Accuracy", "Precision", "F1"], axis=1), table, "classes.csv"),
        captions=[f"Precision and F1 are under the {deployment_mix(result)}."],
    )


@SCOPE.question("What do the images look like?")
def samples(result: Result) -> Panel:
    """Three test images of each class, from common to rare."""
    comparison, pictures = result.comparison, {}
    for index in frequency_order(comparison.frequencies)[:MOST_CLASSES]:
        rows = np.flatnonzero(comparison.cases.truth == index)[:3].tolist()
        if rows and comparison.images:
            pictures[comparison.classes[index]] = comparison.images.strip(rows)
    return Panel(pictures=pictures, captions=[] if pictures else ["These rows are not images."])
