"""What prior should the model assume?"""

from dataclasses import replace

import numpy as np
import streamlit as st

from longtail.analysis.decisions.decision import MAX_TAU, Decision
from longtail.analysis.evaluation import sweeps
from longtail.charts import curves
from longtail.charts.bands import Bands
from longtail.ui.controls import live, prior_controls
from longtail.ui.sections import images, page, take_home
from longtail.ui.state import source, url
from longtail.wording import notes, sentences

page.ask("What prior should the model assume?")
data = source.current()
name, experiment = data.model, data.experiment
view = data.view([name])
comparison, test = view.comparison, view.comparison.first.test
if not test.probabilistic:
    page.finish(
        f"{name} has predictions of kind '{test.kind}'. Adjusting a prior takes a probability or "
        "a logit for every class."
    )
if comparison.train_counts is None:
    page.answer(
        "A prediction file does not say what its model was trained on. Enter the training counts "
        "to unlock this page."
    )
    prior_controls.class_numbers("counts", "Training rows of each class", comparison.classes, None)
    page.finish()

main, side = st.columns([3.3, 1], gap="medium")
with side:
    assumed = prior_controls.choose_prior(
        "assume",
        "Assumed prior",
        comparison,
        "uniform",
        "The class mix that the decision rule believes in.",
    )
    decision = Decision(assume=assumed, deployment=prior_controls.choose_deployment(comparison))
    page.text("τ = 0 leaves the model alone. τ = 1 is Bayes' rule for the assumed prior.")
    page.text(f"{name}: {data.footing(view)}.")

tau = url.number("tau", -MAX_TAU, MAX_TAU)
tau = 1.0 if tau is None else tau + 0.0
taus = tuple(sorted({*sweeps.tau_stops(comparison), tau}))
sweep = view.remember(
    ("taus", decision, taus), lambda: sweeps.tau_sweep(comparison, decision, taus)
)
offsets = view.result(decision).outcomes[name][0].rule.transform.offsets
idle = offsets is None or bool(np.ptp(offsets) < 1e-9)
with main:
    live.tau_slider(sweep, tau, Bands(comparison.classes, comparison.frequencies), idle)
result = view.result(replace(decision, tau=tau))
page.warn(notes.warnings(result))

if box := page.detail("flip", "One prediction that flips, with the arithmetic"):
    with box:
        if flip := sweeps.flip_example(result.outcomes[name][0]):
            with st.container(horizontal=True, vertical_alignment="center", gap="large"):
                if experiment and images.has_images(experiment):
                    with st.container(width="content"):
                        images.gallery(experiment, {flip.truth: [flip.row]}, large=True)
                with st.container():
                    page.text(sentences.flip_sentence(flip), "takeaway")
                    page.sheet(sentences.flip_arithmetic(flip, tau))
            page.text(
                "p is the prior that the scores already reflect, and q is the assumed prior. The "
                "larger total wins."
            )
        else:
            page.text("No prediction changes at this setting.")
if box := page.detail("trade", "What does the head pay for the tail?"):
    with box:
        shifts = view.remember("shifts", lambda: sweeps.shift_sweep(comparison))
        page.chart(curves.head_tail_trade(shifts, sweep, tau), "trade")
take_home.rule(result, name)
