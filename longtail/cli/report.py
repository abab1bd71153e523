"""`longtail report`."""

import sys
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from longtail.cli import options as o
from longtail.cli.console import open_store, say
from longtail.cli.train import ensure_trained
from longtail.errors import InputError, TrainingError

if TYPE_CHECKING:
    from longtail.analysis.decisions.decision import Decision
    from longtail.analysis.evaluation.ranking import Ranking
    from longtail.experiments.spec import Experiment
    from longtail.predictions import Comparison


class Format(StrEnum):
    text = "text"
    json = "json"
    csv = "csv"
    html = "html"
    rule = "rule"


def report(
    files: o.Files = None,
    dataset: o.DatasetName = None,
    ratio: o.Ratio = None,
    remedy: o.Remedies = None,
    seed: o.Seeds = None,
    steps: o.Steps = None,
    shuffle: o.Shuffle = 0,
    fixed_total: o.FixedTotal = False,
    device: o.DeviceName = "auto",
    truth: o.Truth = None,
    score: o.ScoreColumns = None,
    score_class: o.ScoreClass = None,
    kind: o.KindName = None,
    labels: o.LabelFiles = None,
    validation: o.ValidationFiles = None,
    group: o.Group = None,
    train_counts: o.TrainCounts = None,
    score_prior: o.ScorePriors = None,
    assume: Annotated[
        str | None,
        Option(
            metavar="PRIOR",
            help="Adjust to this prior: training, uniform, reversed, estimate or a=0.7,b=0.3.",
        ),
    ] = None,
    tau: Annotated[
        float | None,
        Option(
            metavar="T",
            help="How much of the adjustment to apply. Alone, it implies --assume uniform.",
        ),
    ] = None,
    deployment: Annotated[
        str | None, Option(metavar="PRIOR", help="The class mix to score under.")
    ] = None,
    calibrate: Annotated[
        bool, Option("--calibrate", help="Fit a temperature and biases on validation rows.")
    ] = False,
    best_shift: Annotated[
        bool, Option("--best-shift", help="Give each model its best boundary shift for --metric.")
    ] = False,
    metric: Annotated[
        str | None,
        Option(
            metavar="ID",
            help="What to rank by. Default: balanced_accuracy, or what suits the goal.",
        ),
    ] = None,
    model: Annotated[
        str | None, Option(metavar="NAME", help="Report on this model alone, or export its rule.")
    ] = None,
    positive: o.Positives = None,
    threshold: Annotated[
        float | None, Option(metavar="T", help="A score >= T is positive. Default: 0.5.")
    ] = None,
    maximize: Annotated[
        str | None,
        Option(
            metavar="ID", help="Choose thresholds for the best f1, f2, balanced_accuracy, mcc..."
        ),
    ] = None,
    min_recall: Annotated[
        float | None, Option(metavar="R", help="Choose thresholds for this recall.")
    ] = None,
    confident: Annotated[
        bool, Option("--confident", help="Meet --min-recall with 95% confidence.")
    ] = False,
    min_precision: Annotated[
        float | None, Option(metavar="P", help="Choose thresholds for this precision.")
    ] = None,
    min_specificity: Annotated[
        float | None, Option(metavar="S", help="Choose thresholds for this specificity.")
    ] = None,
    flag_share: Annotated[
        float | None, Option(metavar="F", help="Choose thresholds that flag this share of cases.")
    ] = None,
    cost: Annotated[
        str | None,
        Option(metavar="MISS:ALARM", help="Prices. Alone, it chooses the cheapest thresholds."),
    ] = None,
    form: Annotated[
        Format | None, Option("--format", help="Default: by the ending of --output, else text.")
    ] = None,
    output: Annotated[
        Path | None, Option(metavar="PATH", help="Write here, not to standard output.")
    ] = None,
) -> None:
    """Compare prediction files, or an experiment's remedies (training what is missing)."""
    from longtail.analysis.decisions.decision import make_decision
    from longtail.analysis.evaluation.ranking import Ranking, check_rankable
    from longtail.analysis.evaluation.result import evaluate
    from longtail.sources import find_model

    decision = make_decision(
        assume=assume,
        tau=tau,
        deployment=deployment,
        positive=positive or (),
        threshold=threshold,
        maximize=maximize,
        min_recall=min_recall,
        min_precision=min_precision,
        min_specificity=min_specificity,
        flag_share=flag_share,
        cost=None if cost is None else _prices(cost),
        confident=confident,
        calibrate=calibrate,
    )
    metric = check_rankable(metric or decision.default_metric).id
    decision = replace(decision, best_shift_for=metric) if best_shift else decision
    _check_output(
        output,
        [*(files or ()), *(labels or ()), *(validation or ()), *([dataset] if dataset else ())],
    )
    reading = o.ReadingOptions(
        score, score_class, kind, labels, validation, group, train_counts, score_prior
    )
    if files:
        o.refuse_unused(
            "is for training, and does not go with prediction files",
            dataset=dataset,
            ratio=ratio,
            remedy=remedy,
            seed=seed,
            steps=steps,
            shuffle=shuffle or None,
            fixed_total=fixed_total,
        )
        comparison, _ = reading.read(files, truth, positive)
    else:
        reading.refuse()
        remedies = remedy or ([model] if model else None)
        experiment = o.make_experiment(
            dataset, truth, ratio, remedies, seed, steps, shuffle, fixed_total
        )
        comparison = _trained(experiment, decision, device)
    if model:
        comparison = comparison.only(find_model(comparison, model, "--model"))
    ranking = Ranking(evaluate(comparison, decision), metric)
    if ranking.metric not in ranking.result.metrics:
        raise InputError(
            f"Cannot rank by {metric}: "
            f"{ranking.result.reason(ranking.result.names[0], ranking.metric)}."
        )
    ending = output.suffix[1:].lower() if output else ""
    _write(_render(ranking, form or Format.__members__.get(ending, Format.text)), output)


def _prices(text: str) -> tuple[float, float]:
    try:
        miss, alarm = map(float, text.split(":"))
    except ValueError:
        raise InputError(
            f"--cost takes two prices, MISS:ALARM, as in 10:1, not '{text}'."
        ) from None
    return miss, alarm


def _trained(experiment: "Experiment", decision: "Decision", device: str) -> "Comparison":
    from longtail.analysis.decisions import priors
    from longtail.experiments.loading import load_comparison

    classes = experiment.dataset.classes  # a misspelt class should not cost minutes of training
    for name in decision.positive:
        priors.find_class(name, classes, "--positive")
    for option, prior in (("--assume", decision.assume), ("--deployment", decision.deployment)):
        if isinstance(prior, tuple):
            priors.per_class(prior, classes, option)
    store = open_store()
    ensure_trained(experiment.specs, store, device)
    comparison = load_comparison(store, experiment)
    if comparison is None or len(comparison.runs) < len(experiment.remedies) * len(
        experiment.seeds
    ):
        raise TrainingError(f"Runs were removed from {store.root} while being read. Try again.")
    return comparison


def _render(ranking: "Ranking", form: Format) -> str:
    from longtail.reports import data

    match form:
        case Format.json:
            return data.to_json(data.json_report(ranking)) + "\n"
        case Format.text:
            from longtail.reports.terminal import text_report

            return text_report(ranking)
        case Format.html:
            from longtail.reports.webpage import html_report

            return html_report(ranking)
    from longtail.reports.rule import export_rule
    from longtail.wording.notes import ALERTS, warnings

    always_shown = warnings(ranking.result)
    for note in data.report_notes(ranking):  # these formats have no room for notes
        if note.code in ALERTS or note in always_shown:
            say(f"Warning: {note.message}")
    if form is Format.csv:
        return data.to_csv(data.wide_table(ranking.result))
    if len(ranking.result.names) > 1:
        say(ranking.verdict())
    return (
        data.to_json(export_rule(ranking.result, ranking.leader or ranking.result.names[0])) + "\n"
    )


def _check_output(output: Path | None, inputs: list[str]) -> None:
    if output is None:
        return
    if output.is_dir() or not output.absolute().parent.is_dir():
        raise InputError(f"--output must be a file in a folder that exists, not {output}.")
    if output.exists() and any(Path(path).exists() and output.samefile(path) for path in inputs):
        raise InputError(f"--output would overwrite the input {output}. Choose another name.")


def _write(text: str, output: Path | None) -> None:
    if output is None:
        sys.stdout.write(text)
        return
    try:
        output.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror}.") from error
