"""What would actually help the tail?"""

from dataclasses import replace

import streamlit as st

from longtail.analysis.evaluation.derived import best_shifted
from longtail.analysis.metrics.catalogue import METRICS
from longtail.charts.theme import model_colours
from longtail.experiments.whatif import BASELINE, what_if_runs, what_if_specs
from longtail.ui.controls import widgets
from longtail.ui.sections import comparing, page
from longtail.ui.state import source
from longtail.ui.state.views import View
from longtail.wording import notes, sentences

MEASURES = ("tail_accuracy", "balanced_accuracy", "head_accuracy", "accuracy")

page.ask("What would actually help the tail?")
data = source.current()
if not isinstance(data, source.TrainedSource):
    page.finish(
        "This page trains new models, so it needs a dataset. For your own, start with: longtail "
        "app --dataset PATH"
    )
runs, impossible = what_if_runs(data.experiment)
data.wanted = what_if_specs(data.experiment)
trained = data.view_of(runs)
if BASELINE not in trained.names:
    data.view_of({BASELINE: runs[BASELINE]})


def with_best_shift() -> View:
    shifted = best_shifted(trained.comparison, BASELINE, "balanced_accuracy")
    return View(
        replace(
            trained.comparison, models={**trained.comparison.models, "best boundary shift": shifted}
        )
    )


view = trained.remember("with best shift", with_best_shift)
result = view.result()
top = st.container(gap="xsmall")
labels = {name: METRICS[name].label for name in MEASURES}
metric = METRICS[
    widgets.choose(
        "gain", "Change in", labels, MEASURES[0], "segments", label_visibility="collapsed"
    )
]
leads = sentences.leads_over(result, metric, BASELINE)
with top:
    page.answer(sentences.what_if_sentence(leads, metric, result.value(BASELINE, metric.id)))
    if leads:
        colours = model_colours([BASELINE, "best boundary shift", *list(runs)[1:]])
        comparing.changes_chart(result, leads, metric, BASELINE, colours)
page.text(
    f"Bars are 95% intervals ({data.footing(view)}){data.so_far()}, and ticks are seeds. "
    "'More examples' are for each tail class."
)
for reason in impossible:
    page.text(f"Not possible here: {reason}")
page.warn(notes.warnings(result))
if box := page.detail("table", "The options as a table"):
    with box:
        comparing.metrics_table(result, MEASURES)
