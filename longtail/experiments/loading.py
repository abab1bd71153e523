"""From cache entries to a `Comparison`."""

from collections.abc import Callable, Mapping

import numpy as np

from longtail.analysis.decisions.priors import shift_offsets
from longtail.experiments.remedies import TRAINABLE
from longtail.experiments.remedies.record import Remedy
from longtail.experiments.spec import Experiment, Runs, RunSpec
from longtail.notes import Note
from longtail.predictions import Cases, Comparison, History, Predictions, Run, frequency_order
from longtail.store.entry import Entry
from longtail.store.runs import RunStore


def run_from_entry(entry: Entry, remedy: Remedy) -> Run:
    """A stored run's predictions. An entry has its truth and classes, so no dataset is read."""
    counts = np.array(entry.record["definition"]["counts"])
    classes = tuple(entry.record["classes"])

    def part(name: str) -> Predictions:
        logits = entry.scores[f"{name}.logits"]
        return Predictions(
            Cases(classes, entry.scores[f"{name}.truth"], entry.scores.get(f"{name}.groups")),
            kind="logit",
            scores=logits + shift_offsets(counts, remedy.shift) if remedy.shift else logits,
            prior=remedy.prior(counts),
        )

    steps, recall = entry.scores["history.steps"], entry.scores["history.recall"]
    history = History(steps, recall, entry.scores.get("history.loss"))
    return Run(
        test=part("test"),
        seed=entry.record["definition"]["seed"],
        validation=part("validation") if "validation.logits" in entry.scores else None,
        train=part("train"),
        history=history if len(steps) and not remedy.shift else None,
        built_in_shift=remedy.shift,
    )


def finished(runs: Runs, has: Callable[[str], bool]) -> Runs:
    """The models that have results, on the seeds that they all have, so that they stay paired."""
    seeds: set[int] | None = None
    names = []
    for name, specs in runs.items():
        shared = {spec.seed for spec in specs if has(spec.key)}
        if shared := shared if seeds is None else shared & seeds:
            seeds = shared
            names.append(name)
    return {name: tuple(s for s in runs[name] if s.seed in (seeds or ())) for name in names}


def load_run(store: RunStore, spec: RunSpec, name: str) -> Run | None:
    """A run from the store. `name` is a remedy's id, or another label for the spec's own remedy."""
    entry = store.load(spec.key, with_weights=False)
    return run_from_entry(entry, TRAINABLE.get(name, TRAINABLE[spec.remedy])) if entry else None


def assemble(experiment: Experiment, models: Mapping[str, tuple[Run, ...]]) -> Comparison:
    """The comparison of an experiment's loaded runs."""
    counts, classes = np.array(experiment.counts), experiment.dataset.classes
    seeds = [run.seed for run in next(iter(models.values()))]
    dataset = experiment.dataset
    as_they_are = dataset.has_own_test_mix and experiment.counts == dataset.full_counts
    columns = {"columns": dataset.schema.roles} if dataset.schema else {}
    return Comparison(
        models,
        train_counts=counts,
        deployment="test" if as_they_are else "training",
        positive=(classes[frequency_order(counts)[-1]],) if len(classes) == 2 else (),
        settings={**experiment.settings(), "seeds": seeds, **columns},
        notes=(*experiment.dataset.notes, *_left_out(experiment)),
        folds=dataset.folds.count if dataset.folds else None,
        candidates=experiment.candidates,
    )


def _left_out(experiment: Experiment) -> list[Note]:
    """A usual remedy that this data rules out would otherwise just be missing."""
    reasons = map(experiment.refusal, experiment.learner.usual)
    return [Note("remedy_left_out", why) for why in reasons if why]


def load_comparison(store: RunStore, experiment: Experiment) -> Comparison | None:
    """As much of an experiment as is finished."""
    models = {}
    for name, specs in finished(experiment.runs, store.has).items():
        runs = tuple(run for spec in specs if (run := load_run(store, spec, name)))
        if len(runs) == len(specs):
            models[name] = runs
    return assemble(experiment, models) if models else None
