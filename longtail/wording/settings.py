"""A request in words, and settings as a page names them."""

from pathlib import PurePath

from longtail.analysis.decisions.goals import REQUIREMENTS
from longtail.analysis.decisions.request import SETTINGS, Request
from longtail.analysis.evaluation.result import Result
from longtail.analysis.metrics.catalogue import find_metric
from longtail.experiments.remedies import TITLES
from longtail.readers.options import OPTIONS
from longtail.spelling import mentioned, respell
from longtail.text import count, listing, share_text, shorten
from longtail.wording.prices import prices_text
from longtail.wording.thresholds import threshold_text
from longtail.wording.verdict import learner_text

TRAIN_ON_IT = "Train on this table"
READING_LABELS = {name: option.label for name, option in OPTIONS.items()} | {
    "train_counts": "Training rows of each class",
    "dataset": TRAIN_ON_IT,
}
"""The controls under Your models, by the option that each stands for."""
ONLY_AT_LAUNCH = ("backbone", "show_rows")
"""No page has a control for these."""
LABELS = READING_LABELS | {name: setting.label for name, setting in SETTINGS.items()}


def for_page(message: str) -> str:
    """A message with its settings named as a page's controls.

    >>> for_page("Name it with `--truth COLUMN`, or use `--kind label`.")
    "Name it with 'Truth column', or use 'Kind: label'."
    """

    def control(name: str, value: str) -> str:
        if name in ONLY_AT_LAUNCH:
            return f"--{name.replace('_', '-')} {value}".strip()
        label = LABELS.get(name, name.capitalize())
        return f"'{label}: {value}'" if value else f"'{label}'"

    return respell(message, control)


def for_another_page(message: str) -> str:
    """A message for a page, with where to find any control for reading files."""
    elsewhere = mentioned(message) & {*READING_LABELS, "score_prior"}
    return for_page(message) + (" See Your models." if elsewhere else "")


def setting_text(request: Request, name: str) -> str:
    """A setting's label with its value, in a few words.

    >>> setting_text(Request(min_recall=0.9), "min_recall")
    'Required recall: 90%'
    """
    label, value = SETTINGS[name].label, getattr(request, name)
    if value is True:
        return label
    if name in ("assume", "deployment"):
        shown = value if isinstance(value, str) else "custom"
    elif name in ("prevalence", *REQUIREMENTS):
        shown = share_text(value) + " (aimed at)" * (name in REQUIREMENTS and not request.confident)
    elif name in ("metric", "maximize"):
        shown = find_metric(value).phrase
    elif name == "positive":
        shown = listing((shorten(each, 20) for each in value), 3, "or")
    elif name == "cost":
        shown = prices_text(value)
    elif name == "by":
        shown = listing((shorten(each, 20) for each in value), 3)
    elif name == "model":
        shown = shorten(TITLES.get(value, value), 32)
    elif name == "threshold":
        shown = threshold_text(value)
    else:
        shown = shorten(value, 30) if isinstance(value, str) else f"{value:g}"
    return f"{label}: {shown}"


def describe(result: Result, with_mix: bool = True) -> str:
    """What was scored, and how, in a line."""
    comparison, request = result.comparison, result.request
    source, parts = comparison.settings, []
    if "dataset" in source and comparison.train_counts is not None:
        dataset = PurePath(str(source["dataset"])).name  # others read this, so with no folder
        parts += [f"{dataset} at ratio {source['ratio']:.4g}", learner_text(comparison)]
        if not comparison.folds:
            parts.append(count(int(comparison.train_counts.sum()), "training row"))
        parts.append(count(len(comparison.seeds), "seed"))
    else:
        parts.append(learner_text(comparison))
    rows = dict.fromkeys(f"{len(run.test.cases):,}" for run in comparison.runs)
    mix = result.deployment
    scored = f"scored under the {mix} mix" if isinstance(mix, str) else "scored under a custom mix"
    if request.prevalence is not None:
        scored += f" with {share_text(request.prevalence)} positives"
    noun = "weighted test rows" if comparison.weighted else "test rows"
    if comparison.folds:
        noun += f" in {comparison.folds} folds"
    parts += [f"{listing(rows, 4, 'or')} {noun}", scored * with_mix]
    if result.binarisation:
        parts.append(f"positive: {result.binarisation.positive_name}")
    parts += ["shuffled tail"] * bool(source.get("shuffle"))
    parts += ["fixed total"] * bool(source.get("fixed_total"))
    if request.calibrate:
        parts.append("calibrated")
    if assumed := request.assumed_prior:
        named = assumed if isinstance(assumed, str) else "custom"
        parts.append(f"assumed prior: {named}, tau {request.strength:g}")
    if request.cost:
        parts.append(f"prices: {prices_text(request.cost)}")
    if request.acts_on_prices:
        parts.append("each case given its cheapest action")
    if request.threshold is not None:
        parts.append(f"threshold {threshold_text(request.threshold)}")
    if request.goal:
        parts.append(f"each threshold chosen for {request.goal}")
    if request.best_shift:
        parts.append("each model at its best boundary shift")
    return ", ".join(filter(None, parts))
