"""What does accuracy hide?"""

from dataclasses import replace

import numpy as np
import streamlit as st

from longtail.analysis.evaluation import sweeps
from longtail.charts import classes as charts
from longtail.charts import theme
from longtail.charts.bands import Bands
from longtail.text import percent
from longtail.ui.controls import goal_controls, widgets
from longtail.ui.sections import images, page
from longtail.ui.state import source, url
from longtail.wording import notes, sentences

page.ask("What does accuracy hide?")
data = source.current()
name, experiment = data.model, data.experiment
view = data.view([name])
comparison, run = view.comparison, view.comparison.first
result = view.result()
if result.outcomes[name][0].decided is None:  # raw scores: use the threshold page's choice
    threshold = goal_controls.linked_threshold(comparison)
    result = view.result(replace(goal_controls.linked_side(comparison), threshold=threshold))
if result.outcomes[name][0].decided is None:
    page.finish(
        f"{name} has raw scores, which have no accuracy until you set a threshold on the "
        "Threshold page."
    )

measures = {"recall": "Accuracy", "precision": "Precision", "f1": "F1"} | (
    {"train": "Training against test"} if run.train else {}
)
measure = url.choice("measure", measures, "recall")
bands, recall = Bands(result.classes, comparison.frequencies), result.per_class(name)
if measure == "train":
    page.answer(
        sentences.memorising_sentence(
            result.value(name, "tail_train_accuracy"), result.value(name, "tail_accuracy")
        )
    )
else:
    page.answer(sentences.accuracy_sentence(result, name))

head, tail = map(percent, sentences.head_and_tail_accuracy(result, name))
mix = "training" if experiment else "file's"
page.tiles(
    {
        f"accuracy, {mix} mix": percent(result.value(name, "accuracy")),
        "accuracy, uniform mix": percent(result.value(name, "balanced_accuracy")),
        "head classes": head,
        "tail classes": tail,
        "always the commonest": percent(result.deployment_shares(name).max()),
    },
    {"head classes": theme.HEAD, "tail classes": theme.TAIL},
)
if measure == "train":
    train = np.mean([outcome.train_recall for outcome in result.outcomes[name]], axis=0)
    page.chart(charts.train_against_test(bands, train[result.task.shown], recall), "main")
else:
    figure = charts.per_class_with_counts(
        bands,
        result.per_class(name, measure),
        measures[measure],
        comparison.frequencies,
        "Test<br>rows" if comparison.train_counts is None else "Training<br>rows",
        result.per_class_interval(name) if measure == "recall" else None,
    )
    page.chart(figure, "main")
with st.container(horizontal=True, vertical_alignment="center"):
    widgets.choose("measure", "Show", measures, "recall", "segments", label_visibility="collapsed")
    page.text(
        f"{data.footing(view)}."
        + (" Whiskers are 95% intervals." if measure == "recall" and not bands.averaged else "")
    )
page.warn(notes.warnings(result))
if comparison.train_counts is None:
    page.text(
        "Head and tail go by the test rows here. Enter the training counts under Your models "
        "to use those."
    )

if box := page.detail("training", "How do the classes drift apart in training?"):
    with box:
        histories = [run.history for run in comparison.runs if run.history]
        if histories:
            mean = np.mean([history.recall for history in histories], axis=0)
            page.chart(charts.drift(bands, histories[0].steps, mean), "drift")
        else:
            page.text(
                f"{name} has no training of its own."
                if experiment
                else "A prediction file holds no training history."
            )
if box := page.detail("confusion", "Where do the mistakes go?"):
    with box:
        page.chart(
            charts.confusion_matrix(bands, sweeps.confusion(result, name, bands.of_class)),
            "confusion",
        )
if (
    experiment
    and images.has_images(experiment)
    and (box := page.detail("images", "What do the images look like?"))
):
    with box:
        images.samples(experiment)
if box := page.detail("classes", "Every class as a table"):
    with box:
        table = result.per_class_table()
        page.text(f"Precision and F1 are under the {mix} mix.")
        shown = table.set_index("class")[["recall", "precision", "f1"]].map(percent)
        page.table(
            shown.head(100).set_axis(["Accuracy", "Precision", "F1"], axis=1), table, "classes.csv"
        )
