"""Mistakes in a lesson's step. A page would pass over them, in front of the class."""

from collections.abc import Iterable
from difflib import get_close_matches

from longtail.analysis.decisions.address import GOAL_PARAMETERS, Query, last, read_address
from longtail.analysis.decisions.priors import find_class
from longtail.analysis.decisions.request import SETTINGS
from longtail.analysis.metrics.catalogue import METRICS
from longtail.errors import InputError
from longtail.experiments import links
from longtail.experiments.backbones import inputs_of, nothing_to_embed
from longtail.experiments.datasets import BUILT_IN, Dataset, idx, load_dataset
from longtail.experiments.learners import LEARNERS, Learner, usual_learner
from longtail.experiments.remedies import REMEDIES
from longtail.experiments.whatif import ON_REQUEST
from longtail.teaching import options
from longtail.teaching.blanks import BRACES, WINNER, Blank, blanks_in, read_blank
from longtail.teaching.steps import Step
from longtail.teaching.worked import EXAMPLES
from longtail.text import listing, quoted
from longtail.wording.settings import READING_LABELS, for_page

SWITCHES = ("shuffle", "fixed_total", "paused", "shift", "calibrate", "confident", "borrowed")
PARAMETERS = {
    *(setting.parameter for setting in SETTINGS.values()),
    *(*GOAL_PARAMETERS, *SWITCHES, *options.CHOICES, *options.RANGES),
    *map(options.cells_parameter, EXAMPLES),
    *("dataset", "remedies", "files", "counts", "rebalanced", "read_positive", "open"),
    *("learner", "also"),
    *("embed", "embed_options"),  # Streamlit's own
}
ADJUSTMENTS = frozenset(
    {"assume", "tau", "calibrate", "deployment", "shift"}
    | {"goal", "threshold", "prevalence", "positive"}
)
"""Blanks hold the models' unadjusted numbers, which a link with these would contradict."""
FORMS = (
    "Write {plain.accuracy}, {reweight.accuracy vs plain}, {reweight.accuracy - plain} or "
    "{winner.accuracy}, with spaces around vs or the minus."
)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    nearest = get_close_matches(word.lower(), list(known), n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else ""


def _no_such(kind: str, word: str, known: Iterable[str]) -> InputError:
    known = list(known)
    hint = did_you_mean(word, known) or f"Use {listing(known, 12, 'or')}."
    return InputError(f"there is no {kind} {quoted([word])}. {hint}")


def check_step(step: Step, usual: Dataset | None) -> None:
    """`usual` is the dataset that the lesson is run with, if that is known."""
    try:
        page, query = step.page, step.query
    except ValueError:
        raise InputError(f"its link {quoted([step.link])} is no address.") from None
    if page not in options.PAGES:
        raise InputError(
            f"there is no page {quoted([page])}. Use "
            f"{listing((f'/{each}' for each in options.PAGES), 12, 'or')}."
        )
    _check_parameters(query)
    dataset = _dataset(query, usual) if step.trains else None
    if step.trains:
        _check_models(query, dataset)
    if step.pictures and (not step.trains or (dataset and not dataset.image_shape)):
        raise InputError("it asks for pictures, but its link's data has no images.")
    _check_answer(step, dataset)


def _check_parameters(query: Query) -> None:
    for name in query:
        is_correction = "." in name and name.partition(".")[0] in READING_LABELS
        if name not in PARAMETERS and not is_correction:
            hint = did_you_mean(name, PARAMETERS)
            raise InputError(f"no page has the link's parameter {quoted([name])}. {hint}".strip())
    for name, reason in read_address(query).faults.items():
        raise InputError(f"the link's {name} cannot be used. {for_page(reason)}")
    for name in filter(lambda name: last(query, name), query):
        value = last(query, name)
        if name in options.CHOICES and value not in options.CHOICES[name]:
            raise _no_such(name, value, options.CHOICES[name])
        if name in SWITCHES and value not in ("0", "1"):
            raise InputError(f"the link's {name} is a switch. Write {name}=1, or leave it out.")
        if name in options.RANGES and options.number(query, name, *options.RANGES[name]) is None:
            low, high = options.RANGES[name]
            span = f"from {low:g} " + ("up" if name == "ratio" else f"to {high:g}")
            raise InputError(f"the link's {name} must be a number {span}, not {quoted([value])}.")
    for example in EXAMPLES:
        name = options.cells_parameter(example)
        if last(query, name) and options.linked_cells(query, example) is None:
            raise InputError(f"the link's {name} needs one number for each cell of the example.")
    if (dataset := last(query, "dataset", "shapes")) not in (*BUILT_IN, links.OWN, "files"):
        raise _no_such("dataset", dataset, (*BUILT_IN, links.OWN))
    if (learner := last(query, "learner")) and learner not in LEARNERS:
        raise _no_such("learner", learner, LEARNERS)
    for option in sorted(links.listed(query, "also") - set(ON_REQUEST)):
        raise _no_such("option", option, ON_REQUEST)
    for remedy in _named_remedies(query):
        if remedy not in REMEDIES:
            raise _no_such("remedy", remedy, REMEDIES)


def _named_remedies(query: Query) -> list[str]:
    named = [name for value in query.get("remedies", ()) for name in value.split(",") if name]
    return named if "remedies" in query else list(_learner(query).usual)


def _learner(query: Query) -> Learner:
    return LEARNERS.get(last(query, "learner")) or usual_learner(last(query, "borrowed") == "1")


def _dataset(query: Query, usual: Dataset | None) -> Dataset | None:
    """None if the link's data is not to hand. Its page will say how to get it."""
    name = last(query, "dataset")
    if name in BUILT_IN:
        try:
            return load_dataset(name)
        except idx.NotDownloadedError:
            return None
    if name == links.OWN:
        return usual if usual and links.dataset_id(usual) == links.OWN else None
    return usual or load_dataset("shapes")


def _check_models(query: Query, dataset: Dataset | None) -> None:
    remedies = _named_remedies(query)
    if (model := last(query, "model")) and model not in (remedies or ["plain"]):
        raise InputError(f"the link's model {quoted([model])} is not among its remedies.")
    if dataset is None:
        return
    learner, borrows = _learner(query), last(query, "borrowed") == "1"
    if borrows and inputs_of(dataset) is None:
        raise InputError(nothing_to_embed(dataset))
    named = remedies if "remedies" in query else []
    refusals = (learner.refusal(name, dataset, borrows) for name in named)
    for reason in filter(None, (learner.unsuitable(dataset, borrows), *refusals)):
        raise InputError(reason)
    for name in filter(None, query.get("positive", ())):
        try:
            find_class(name, dataset.classes, "The link's positive")
        except InputError:
            raise _no_such("class", name, dataset.classes) from None


def _check_answer(step: Step, dataset: Dataset | None) -> None:
    for text in (step.question, step.takeaway, step.explanation, *step.choices):
        if any(blank.metric_id in METRICS for blank in blanks_in(text)):
            raise InputError("blanks are filled only in the answer. Move that one there.")
    unpaired = BRACES.sub("", step.answer)
    if "{" in unpaired or "}" in unpaired:
        fault = "that is never closed with }" if "{" in unpaired else "that is not opened with {"
        raise InputError(f"its answer has a blank {fault}.")
    for written in BRACES.findall(step.answer):
        blank = read_blank(written)
        if cause := _obstacle(blank, step, dataset) if blank else FORMS:
            raise InputError(f"cannot fill {{{written}}}. {cause}")
        if adjusted := ADJUSTMENTS.intersection(step.query):
            raise InputError(
                f"blanks hold unadjusted numbers, but the link sets {listing(sorted(adjusted))}. "
                "Remove the answer, and the page will give its own."
            )


def _obstacle(blank: Blank, step: Step, dataset: Dataset | None) -> str:
    if not step.trains:
        return "Its page trains no models."
    if blank.other and WINNER in (blank.model, blank.other):
        return f"A winner is a name, and has no difference. {FORMS}"
    if blank.metric_id not in METRICS:
        return f"There is no metric '{blank.metric_id}'. {did_you_mean(blank.metric_id, METRICS)}"
    metric = blank.metric
    if step.page == "tail" and (blank.model == WINNER or blank.remedies != {"plain"}):
        return "Of the remedies, /tail loads only plain."
    if missing := blank.remedies - {"plain", *_named_remedies(step.query)}:
        return f"The page does not load {quoted(sorted(missing))}: see the link's remedies."
    if not metric.direction and (blank.in_words or blank.model == WINNER):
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
