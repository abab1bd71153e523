"""`experiment`: `longtail report --dataset ...` from Python."""

import inspect
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from longtail.analysis.decisions import checks
from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.result import evaluate
from longtail.api.keywords import (
    DATA_KEYWORDS,
    DECISION_KEYWORDS,
    PathLike,
    check_keywords,
    class_names,
    dataset_name,
    options_from,
    seed_number,
)
from longtail.api.report import Report
from longtail.errors import InputError
from longtail.readers.given import Given
from longtail.readers.options import DataOptions
from longtail.running.experiment import (
    define_experiment,
    trained_comparison,
)
from longtail.running.trainer import Trainer
from longtail.sources import read_prices


def experiment(
    dataset: PathLike = "shapes",
    ratio: float | None = None,
    *,
    remedies: Sequence[str] | str | None = None,
    seeds: Iterable[int] | None = None,
    steps: int | None = None,
    learner: str | None = None,
    backbone: PathLike | None = None,
    shuffle: int = 0,
    fixed_total: bool = False,
    device: str = "auto",
    jobs: int | None = None,
    scheduler: str | None = None,
    cost_rows: str | None = None,
    **options: Any,
) -> Report:
    """Compare remedies on a dataset, as `longtail report` does, training what the cache lacks.

    Training runs in processes of its own, and reports its progress on standard error.

    Args:
        dataset: a built-in name, or the path of your own.
        ratio: the commonest class's training rows over the rarest's. Default: the dataset's own.
        remedies: their ids, or "all". Default: the learner's usual ones.
        seeds: such as `[0, 1]` or `range(3)`. Default: 0 to 4.
        steps: how long a network trains.
        learner: the id of what to train, such as "mlp" or "forest".
        backbone: a pretrained model's name or folder, whose features the learner is given.
        shuffle: a seed that reorders which classes are rare. 0 keeps their own order.
        fixed_total: keep the number of training rows the same at every ratio.
        device: where networks train: "auto", "cpu", "cuda" or "mps".
        jobs: how many training processes to run at once.
        scheduler: the address of a Dask scheduler, to train on its workers.
        cost_rows: what the rows of a table of prices are, as for `compare`.
        options: how to read your own data, such as `truth` or `folds`, and the decision keywords
            of `compare`, such as `metric` or `min_recall`.

    Raises:
        InputError: with a message that names the cause.
        RuntimeError: if training fails.

    >>> report = experiment("digits", 10, remedies=["plain", "reweight"])  # doctest: +SKIP
    >>> report.table.index.tolist()  # doctest: +SKIP
    ['plain', 'reweight']
    """
    own = [name for name in inspect.signature(experiment).parameters if name != "options"]
    check_keywords("experiment", options, [*own, *DATA_KEYWORDS, *DECISION_KEYWORDS])
    trainer = Trainer(
        checks.name(device, "`--device`"),
        None if jobs is None else _job_count(jobs),
        None if scheduler is None else checks.name(scheduler, "`--scheduler`"),
    )
    settings: dict[str, Any] = {name: options.get(name) for name in DECISION_KEYWORDS}
    settings["positive"] = tuple(class_names(settings["positive"]))
    given = Given(read_prices(settings.pop("cost"), rows=cost_rows), settings.pop("by"), cost_rows)
    if given.columns:
        raise InputError("A price or a segment for each row is for compare(), not an experiment.")
    defined = define_experiment(
        dataset_name(dataset),
        options_from(DataOptions, options),
        ratio=None if ratio is None else checks.number(ratio, "`--ratio`"),
        remedies=None if remedies is None else checks.names(remedies, "`remedies`"),
        seeds=None if seeds is None else _seed_list(seeds),
        steps=None if steps is None else checks.whole_number(steps, "`--steps`"),
        learner=None if learner is None else checks.name(learner, "`--learner`"),
        backbone=None if backbone is None else str(backbone),
        shuffle=seed_number(shuffle, "`--shuffle`"),
        fixed_total=checks.switch(fixed_total, "`--fixed-total`"),
        model=None if settings["model"] is None else checks.name(settings["model"], "`--model`"),
    )
    request = Request(**settings, cost=given.prices(defined.dataset.classes), by=given.by)
    return Report(evaluate(trained_comparison(defined, request, trainer), request))


def _seed_list(seeds: Any) -> list[int]:
    """A lone 3 is refused, since it could mean three seeds or the one that is numbered 3."""
    listed = list(seeds) if np.iterable(seeds) and not isinstance(seeds, str) else []
    if not listed:
        raise InputError("`seeds` takes a list of seeds, such as [0] or range(3).")
    return [seed_number(seed, "`seeds`") for seed in listed]


def _job_count(jobs: object) -> int:
    processes = checks.whole_number(jobs, "`--jobs`")
    if processes < 1:
        raise InputError(f"`--jobs` counts processes from 1 up, not {processes}.")
    return processes
