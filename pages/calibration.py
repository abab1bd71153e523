"""Can the scores be trusted?"""

from dataclasses import replace

import streamlit as st

from longtail.analysis.decisions import priors
from longtail.analysis.decisions.decision import Decision
from longtail.analysis.evaluation import sweeps
from longtail.analysis.evaluation.derived import with_validation
from longtail.charts import classes as class_charts
from longtail.charts import curves
from longtail.charts.bands import Bands
from longtail.text import percent
from longtail.ui.controls import prior_controls
from longtail.ui.sections import page, take_home
from longtail.ui.state import source
from longtail.ui.state.views import View
from longtail.wording import notes

page.ask("Can the scores be trusted?")
data = source.current()
name = data.model
whole = data.view([name], seed=data.experiment.seeds[0] if data.experiment else None)
test = whole.comparison.first.test
if not test.probabilistic:
    page.finish(
        f"{name} has predictions of kind '{test.kind}'. Calibration takes a probability or a "
        "logit for every class."
    )
view = whole.remember("held out", lambda: View(with_validation(whole.comparison)))
comparison = view.comparison

top = st.container(gap="xsmall")
decision = Decision(deployment=prior_controls.choose_deployment(comparison))
with st.spinner("Calibrating…"):
    before, after = view.result(decision), view.result(replace(decision, calibrate=True))
with top:
    errors = [f"{100 * result.value(name, 'ece'):.1f}" for result in (before, after)]
    temperature = after.outcomes[name][0].rule.transform.temperature
    page.answer(
        f"{name}'s probabilities are off by {errors[0]} points on average. After fitting a "
        "temperature "
        f"({temperature:.2f}) and a bias for each class, they are off by {errors[1]}."
    )
    bins = {
        label: sweeps.reliability(result.outcomes[name][0])
        for label, result in (("before", before), ("after calibration", after))
    }
    happened = (
        "How often it was right" if before.task.positive is None else "How often it was positive"
    )
    page.chart(curves.reliability(bins, happened), "main")
    split = (
        ""
        if whole.comparison.first.validation
        else " With no validation file, two fifths of the rows were set aside to calibrate on."
    )
    page.text(f"{data.footing(view)}. Larger dots hold more cases.{split}")
page.warn(notes.warnings(before))

estimating = replace(decision, assume="estimate")
true_mix = before.deployment_shares(name)
if box := page.detail("estimate", "Estimate the prior from unlabelled rows"):
    with box:
        estimate = view.result(estimating).outcomes[name][0].rule.estimated_prior
        assert estimate is not None
        page.chart(
            class_charts.estimated_prior(
                Bands(comparison.classes, comparison.frequencies), true_mix, estimate
            ),
            "estimate",
        )
        if comparison.first.unlabelled is None:
            page.text(
                "The test rows' labels were hidden. The estimate misplaces "
                f"{percent(abs(estimate - true_mix).sum() / 2)} of the cases. Try another "
                "deployment prior."
            )
        else:
            page.text(
                f"Estimated from the file's {len(comparison.first.unlabelled):,} unlabelled rows. "
                "Their true mix is unknown: the grey bars are the deployment prior."
            )
if box := page.detail("wrong", "What does a wrong assumed prior cost?"):
    with box:
        assumed = view.remember(
            ("assumed", decision), lambda: sweeps.assumed_prior_sweep(comparison, decision)
        )
        telling = replace(
            decision, calibrate=True, assume=priors.as_pairs(true_mix, comparison.classes)
        )
        told, estimated = (
            view.result(each).value(name, "accuracy") for each in (telling, estimating)
        )
        page.chart(curves.wrong_prior(assumed, data.start_mix, told, estimated), "wrong")
        page.text(
            f"Told the true mix, the calibrated model is {percent(told)} accurate. Under the "
            f"worst assumption here, it is {percent(assumed['accuracy'].min())}."
        )
take_home.rule(after, name)
