"""Asking for training, and showing how it is going."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace

import streamlit as st

from longtail.errors import InputError
from longtail.experiments.learners import usual_learner
from longtail.experiments.links import OWN, dataset_id
from longtail.experiments.remedies import TITLES
from longtail.experiments.source import TrainedSource
from longtail.experiments.spec import SEEDS, STEPS, Experiment, RunSpec
from longtail.memo import Memo
from longtail.panels import learning
from longtail.scheduling.planning import plan_ahead, plan_for_page
from longtail.scheduling.queue import JobQueue
from longtail.spelling import as_options
from longtail.text import count
from longtail.ui.controls import live
from longtail.ui.markup import markdown_safe
from longtail.ui.sections import parts
from longtail.ui.sections.screen import Screen
from longtail.ui.state import server, training, url
from longtail.views.page import Page, View
from longtail.views.ratios import RatioSlider

_trained_on = Memo(256)


def _leave(visitor: str) -> None:
    if queue := server.current().queue:
        queue.withdraw(visitor)


@st.cache_resource(scope="session", on_release=_leave, show_spinner=False)
def _visitor() -> str:
    """Released when the browser disconnects, which withdraws its request."""
    return uuid.uuid4().hex


def _ask_for_nothing(but_of: JobQueue | None = None) -> None:
    for queue in training.queues():
        if queue is not but_of:
            queue.withdraw(_visitor())


def wait_for(view: View, spec: RunSpec) -> None:
    """Fill the page while its first run is missing: live per-class accuracy, or the reason."""
    queue = training.backend().queue
    if queue is None:
        parts.answer(
            f"“{TITLES[spec.remedy]}” has not been trained for this setting, and this server does "
            "not train."
        )
        st.caption("Whoever runs it can train it with:")
        assert view.experiment
        st.code(_command(view.experiment, [spec]), "sh")
    elif spec.key in queue.failures:
        parts.answer("Training failed, so this page has no results yet.")
    elif url.flag("paused"):
        parts.answer(
            "Training is paused, and this page has no results yet. Resume it in the sidebar."
        )
    else:
        _learning(queue, spec)


@st.fragment(run_every=0.5)
def _learning(queue: JobQueue, spec: RunSpec) -> None:
    if queue.store.has(spec.key) or spec.key in queue.failures:
        url.redraw()
    job = next((job for job in queue.running if spec.key in job.recall), None)
    if job:
        still_training = spec.key in [run.key for run in job.training]
        step = job.step if still_training else spec.own_steps
        panel = learning.so_far(spec, step, job.recall[spec.key], server.shows_rows())
    else:
        panel = learning.so_far(spec, 0, None, server.shows_rows())
    if not job and (embedded := _embedded(queue)) and spec.backbone:
        panel = replace(panel, answer=learning.embedding_sentence(*embedded))
    parts.answer(panel.answer)
    live.chart(panel, 0, "learning")


def _embedded(queue: JobQueue) -> tuple[int, int] | None:
    return next((job.embedded for job in queue.running if job.embedded), None)


def _command(experiment: Experiment, missing: Sequence[RunSpec]) -> str:
    """The command that trains the first of these runs, and those of its learner.

    A path on the server is not for visitors to see.
    """
    learner, backbone = missing[0].learner, missing[0].backbone
    missing = [spec for spec in missing if (spec.learner, spec.backbone) == (learner, backbone)]
    dataset = "PATH" if dataset_id(experiment.dataset) == OWN else experiment.dataset.name
    options = [f"--dataset {dataset}", f"--ratio {experiment.ratio:.4g}"]
    if backbone:
        options.append(f"--backbone {'FOLDER' if backbone.is_folder else backbone.name}")
    options += [f"--learner {learner.id}"] * (learner is not usual_learner(bool(backbone)))
    options += filter(None, [as_options(experiment.dataset.options.settings())])
    if any((spec.counts, spec.steps) != (experiment.counts, experiment.steps) for spec in missing):
        options.append("--remedy plain --what-if")
    else:
        options += [f"--remedy {name}" for name in dict.fromkeys(spec.remedy for spec in missing)]
    options += [f"--seed {seed}" for seed in experiment.seeds if experiment.seeds != SEEDS]
    options += [f"--steps {experiment.steps}"] * (experiment.steps != STEPS)
    options += ["--shuffle 1"] * experiment.shuffle + ["--fixed-total"] * experiment.fixed_total
    return " ".join(["longtail train", *options])


def manage_training(drawn: Screen) -> None:
    """Request the runs that a page lacked, and show in the sidebar how they are coming along."""
    page, source = drawn.view.page, drawn.view.source
    if not isinstance(source, TrainedSource):
        _ask_for_nothing()
        return
    failed: list[str] = []
    with st.sidebar:
        try:
            failed = _request(page, source, drawn.ratio_slider)
        except InputError:
            st.caption("Nothing is trained while the cache holds a newer Longtail's entries.")
    if failed and (queue := training.backend().queue):
        # There it shows in a lesson too, whose sidebar is closed.
        with st.bottom, st.container(horizontal=True, vertical_alignment="center"):
            parts.error(queue.failures.get(failed[0], ""))
            st.button("Try again", on_click=_retry, args=(queue, failed))


def _request(page: Page, source: TrainedSource, slider: RatioSlider | None) -> list[str]:
    """Returns the keys of the page's runs that have failed."""
    queue, wanted = training.backend().queue, page.specs(url.query(), source.experiment)
    failed = []
    missing = source.missing(wanted)
    _ask_for_nothing(but_of=queue)
    if queue is None:
        if missing:
            st.info(f"This server does not train. Missing here: {count(len(missing), 'run')}.")
            parts.command(_command(source.experiment, missing))
    else:
        if not url.flag("paused"):
            plan = plan_for_page(source, page.runs(url.query(), source.experiment), wanted)
            if not queue.request(_visitor(), plan):
                st.warning("The training queue is full. Reload this page in a while.")
            _prefetch(queue, source)
        failed = [spec.key for spec in missing if spec.key in queue.failures]
        pending = [spec.key for spec in missing if spec.key not in failed]
        if pending or queue.prefetching:
            paused = url.flag("paused") or (queue.paused and not pending)
            seconds = None if paused else 1 if pending else 3
            st.fragment(_status, run_every=seconds)(
                queue, len(wanted), pending, source.on_screen, slider, paused
            )
    for warning in list(server.current().warnings):
        st.caption(f":material/warning: {markdown_safe(server.without_paths(warning))}")
    return failed


def device_and_pause(source: TrainedSource) -> None:
    """Where these runs are being trained, with a way to stop that, or else where they were."""
    queue, specs = training.backend().queue, source.experiment.specs
    missing = source.missing(specs)
    if queue and (missing or queue.prefetching or queue.running):
        if devices := " and ".join(queue.devices):
            st.caption(markdown_safe(f"Training on {devices}."))
        if not url.flag("paused"):
            st.button("Pause training", icon=":material/pause:", on_click=_pause, args=(True,))
    elif done := next((spec for spec in specs if spec not in missing), None):
        st.caption(markdown_safe(_trained_on(done.key, lambda: _provenance(done, source))))


def _provenance(spec: RunSpec, source: TrainedSource) -> str:
    entry = source.store.load(spec.key, with_weights=False)
    if entry is None:
        return ""
    return f"Trained on {entry.record.get('device')}, {entry.record.get('precision')}."


def _pause(paused: bool) -> None:
    """It stops background work and this visitor's own. Other visitors' goes on."""
    if queue := training.backend().queue:
        queue.pause(paused)
        queue.withdraw(_visitor(), stop=paused)
    url.put(paused=paused)


def _prefetch(queue: JobQueue, source: TrainedSource) -> None:
    experiment = source.experiment
    setting = (
        experiment.dataset.content,
        experiment.remedies,
        experiment.quick,
        experiment.shuffle,
        experiment.fixed_total,
    )
    if st.session_state.get("prefetched") != setting:
        st.session_state["prefetched"] = setting
        queue.prefetch(plan_ahead(source.experiment))


def _retry(queue: JobQueue, keys: list[str]) -> None:
    queue.retry(keys)
    st.session_state.pop("prefetched", None)


def _status(
    queue: JobQueue,
    wanted: int,
    pending: list[str],
    on_screen: Mapping[str, bool],
    slider: RatioSlider | None,
    paused: bool,
) -> None:
    left = [key for key in pending if not queue.store.has(key)]
    arrived = any(not had and key not in left for key, had in on_screen.items() if key in pending)
    settled = not left and (bool(pending) or not queue.prefetching)
    failed = any(key in queue.failures for key in left)
    if not paused and (arrived or settled or failed or (slider and slider.outdated())):
        url.redraw()
    begun = {spec.key: job.share_done for job in queue.running for spec in job.training}
    if paused:
        st.caption("Training is paused.")
        if st.button("Resume training", icon=":material/play_arrow:"):
            _pause(False)
            st.rerun()
    else:
        if left:
            ready = wanted - len(left)
            partly = sum(begun.get(key, 0.0) for key in left)
            st.progress(min(1.0, (ready + partly) / wanted), f"{ready} of {wanted} runs ready")
        else:
            furthest = min(1.0, max(begun.values(), default=0.0))
            st.progress(furthest, f"Other ratios: {count(queue.prefetching, 'run')} to go")
        doing = "" if queue.devices else "Starting torch…"
        if not queue.devices and queue is not server.current().queue:
            doing = "Waiting for a training process…"
        if embedded := _embedded(queue):
            doing = f"Embedding: {embedded[0]:,} of {count(embedded[1], 'row')}"
        st.caption(markdown_safe(doing))
    if not paused and left and queue.behind_the_stops(left):
        st.caption("First, one model is trained at every ratio.")
