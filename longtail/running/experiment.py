"""From a user's options to an experiment, and from that to its trained models."""

from collections.abc import Sequence
from dataclasses import replace

from longtail.analysis.decisions.request import Request
from longtail.datasets import DataOptions, Dataset, load_dataset
from longtail.errors import InputError, TrainingError
from longtail.experiments import backbones
from longtail.experiments.learners import find_learner, usual_learner
from longtail.experiments.loading import load_comparison
from longtail.experiments.spec import SEEDS, STEPS, Experiment
from longtail.predictions import Comparison
from longtail.running.console import open_store, say
from longtail.running.trainer import Trainer

MANY_IMAGES = 200


def open_dataset(name: str, options: DataOptions) -> Dataset:
    """Load a dataset, and tell its owner what a report would keep to itself."""
    data = load_dataset(name, options, _say_images_read)
    for details in filter(None, (note.private for note in data.notes)):
        say(details)
    return data


def define_experiment(
    dataset: str | None,
    options: DataOptions,
    *,
    ratio: float | None,
    remedies: Sequence[str] | None,
    seeds: Sequence[int] | None,
    steps: int | None,
    learner: str | None,
    backbone: str | None,
    shuffle: int,
    fixed_total: bool,
    model: str | None = None,
) -> Experiment:
    """The experiment that these options ask for. None stands for an option's default.

    `model` is the only one to be reported on, which then needs no other remedy.
    """
    borrowed = backbone is not None
    learns = usual_learner(borrowed) if learner is None else find_learner(learner)
    data = open_dataset("shapes" if dataset is None else dataset, options)
    usual = [model] if model else learns.usual_remedies(data)
    names = [
        each
        for name in remedies or usual
        for each in (learns.remedies(data, borrowed) if name == "all" else [name])
    ]
    experiment = Experiment(
        data,
        data.default_ratio if ratio is None else ratio,
        tuple(dict.fromkeys(names)),
        tuple(dict.fromkeys(seeds or SEEDS)),
        STEPS if steps is None else steps,
        shuffle,
        fixed_total,
        learns,
    )
    if backbone is None:
        return experiment
    # Last, so that no other mistake costs a download.
    found = _backbone_for(experiment, backbone)
    return replace(experiment, backbone=found, offered=found)


def check_request(experiment: Experiment, request: Request) -> None:
    """Refuse a column, a class or a model that the experiment will not have."""
    if request.by:
        raise InputError("`--by` is for prediction files, and none was given.")
    if request.columns:
        raise InputError(
            "`--cost` names a column, which takes prediction files, and none was given."
        )
    request.check_classes(experiment.dataset.classes)
    if request.model is not None and request.model not in experiment.remedies:
        raise InputError(f"`--model {request.model}` is not among the remedies that were named.")


def trained_comparison(experiment: Experiment, request: Request, trainer: Trainer) -> Comparison:
    """Train what is missing. The request is checked first, so that a slip costs no training."""
    check_request(experiment, request)
    store = open_store()
    trainer.ensure(experiment.specs, store)
    comparison = load_comparison(store, experiment)
    expected_runs = len(experiment.remedies) * len(experiment.seeds)
    if comparison is None or len(comparison.runs) < expected_runs:
        raise TrainingError(f"Runs were removed from {store.root} while being read. Try again.")
    return comparison


def _say_images_read(done: int, total: int) -> None:
    if total >= MANY_IMAGES:
        say(f"Reading images: {done:,} of {total:,}.")


def _backbone_for(experiment: Experiment, name: str) -> backbones.Backbone:
    dataset = experiment.dataset
    if backbones.inputs_of(dataset) is None:
        raise InputError(backbones.nothing_to_embed(dataset))
    if reason := experiment.learner.unsuitable(dataset, borrowed=True):
        raise InputError(reason)
    try:
        return backbones.find_backbone(name)
    except backbones.BackboneNotHereError:
        say(f"Downloading {name} from Hugging Face.")
        return backbones.download_backbone(name)
