"""Mistakes in a step's blanks."""

from longtail.analysis.metrics.catalogue import METRICS
from longtail.datasets import BUILT_IN, Dataset
from longtail.errors import InputError
from longtail.experiments import links
from longtail.experiments.remedies import REMEDIES
from longtail.experiments.spec import Experiment
from longtail.parameters import did_you_mean, last
from longtail.teaching.blanks import BRACES, NAMES_ONLY, WINNER, Blank, blanks_in, read_blank
from longtail.teaching.steps import Step
from longtail.text import listing, quoted

ADJUSTMENTS = frozenset(
    {"assume", "tau", "calibrate", "deployment", "shift"}
    | {"goal", "threshold", "prevalence", "positive"}
)
"""Blanks hold the models' unadjusted numbers, which a link with these would contradict."""
FORMS = (
    "Write {plain.accuracy}, {reweight.accuracy vs plain}, {reweight.accuracy - plain} or "
    "{winner.accuracy}, with spaces around vs or the minus."
)


def check_blanks(step: Step, dataset: Dataset | None, start: Experiment) -> None:
    """Refuse a blank that could not be filled. `dataset` is the link's, if that is to hand."""
    for text in (step.question, step.takeaway, step.explanation, *step.choices):
        # Other braces are just text, but a blank is known by either half, however misspelt.
        for blank in blanks_in(text.lower()):
            if blank.metric_id in METRICS or blank.model in (*REMEDIES, WINNER, NAMES_ONLY):
                raise InputError("blanks are filled only in the answer. Move that one there.")
    if "{{" in step.answer:
        raise InputError(f"its answer has double braces. {FORMS}")
    unpaired = BRACES.sub("", step.answer)
    if "{" in unpaired or "}" in unpaired:
        fault = "that is never closed with }" if "{" in unpaired else "that is not opened with {"
        raise InputError(f"its answer has a blank {fault}.")
    for written in BRACES.findall(step.answer):
        found = read_blank(written)
        if cause := _obstacle(found, step, dataset, start) if found else FORMS:
            raise InputError(f"cannot fill {{{written}}}. {cause}")
        if adjusted := ADJUSTMENTS.intersection(step.query):
            raise InputError(
                f"blanks hold unadjusted numbers, but the link sets {listing(sorted(adjusted))}. "
                "Remove the answer, and the page will give its own."
            )


def _obstacle(blank: Blank, step: Step, dataset: Dataset | None, start: Experiment) -> str:
    if not step.trains:
        return "Its page trains no models."
    if blank.other and {WINNER, NAMES_ONLY} & {blank.model, blank.other}:
        return f"A winner is a name, and has no difference. {FORMS}"
    if blank.metric_id not in METRICS:
        return f"There is no metric '{blank.metric_id}'. {did_you_mean(blank.metric_id, METRICS)}"
    metric = blank.metric
    if not step.page.chooses_remedies and (blank.names_a_winner or blank.remedies != {"plain"}):
        return f"Of the remedies, /{step.path} loads only plain."
    named = links.named_remedies(step.query)
    loaded = links.asked_learner(step.query, start)[0].usual if named is None else named
    if missing := blank.remedies - {"plain", *loaded}:
        return f"The page does not load {quoted(sorted(missing))}: see the link's remedies."
    if not metric.direction and (blank.in_words or blank.names_a_winner):
        return f"{metric.label} has no better or worse."
    if metric.needs == "prices":
        return "Blanks hold no prices."
    # Of the datasets that may not be to hand, those to download have ten classes.
    many = len(dataset.classes) > 2 if dataset else last(step.query, "dataset") in BUILT_IN
    if metric.needs == "positive" and many:
        instead = {"f1": "macro_f1", "precision": "macro_precision"}.get(metric.id)
        return (
            f"{metric.label} is for two classes, and this data has more. "
            f"Use {instead or 'balanced_accuracy'}."
        )
    return ""
