"""What the remedies do to `plain`, aspect by aspect."""

from collections.abc import Sequence

from longtail.analysis.evaluation.effects import NEGLIGIBLE, PLAIN, SCORE_METRICS, Effect
from longtail.analysis.evaluation.result import Result
from longtail.text import signed
from longtail.wording.names import called, named, names_that, title

MOST_NAMES = 5


def effect_heading(effect: Effect) -> tuple[str, str]:
    """A column's title, and what its numbers are."""
    titles = {
        "as_it_comes": "As it comes",
        "best_boundary": f"Own {effect.boundary}",
        "ranking": "Ranking",
        "calibration": "Miscalibration",
    }
    is_ece = effect.metric == SCORE_METRICS["calibration"]
    return titles[effect.aspect], "ECE" if is_ece else effect.metric.label


def effect_caption(result: Result, effect: Effect) -> str:
    """How to read one effect's column."""
    unit = " in points" if effect.metric.percent else ""
    plain = called(result, PLAIN)
    ordering = "ROC AUC says how well cases are ordered, whatever the threshold."
    if effect.boundary == "boundary":
        ordering = "ROC AUC is of each class against the rest, so a moved boundary can change it."
    captions = {
        "as_it_comes": f"Bars are changes{unit} from {plain}.",
        "best_boundary": f"'Own {effect.boundary}' is the change{unit} from a tuned {plain}.",
        "ranking": ordering,
        "calibration": "ECE is how far the probabilities are from the truth, so a rise is worse. "
        f"A change under {NEGLIGIBLE} in ECE or ROC AUC is not counted.",
    }
    return captions[effect.aspect]


def lacking_sentence(result: Result, effects: Sequence[Effect]) -> str:
    """Why a column is not there."""
    shown, sentences = {effect.aspect for effect in effects}, []
    if "best_boundary" not in shown:
        why = f"no boundary is tuned for {result.metric.phrase}"
        if result.request.acts_on_prices:
            why = "the prices place it"
        elif result.metric.maximizable and result.train_counts is None:
            why = "with many classes, that takes the training counts (`--train-counts`)"
        elif result.metric.maximizable:
            why = "with many classes, that takes probabilities"
        sentences.append(f"No column for each model's own boundary: {why}.")
    for aspect, metric in SCORE_METRICS.items():
        reasons = (result.reason(name, metric) for name in (PLAIN, *result.names))
        if aspect not in shown and (reason := next(filter(None, reasons), None)):
            sentences.append(f"No column for {aspect}: {reason}.")
    return " ".join(sentences)


CHANGES_KEY = (
    "in points for a percentage; a rise in ECE is worse; * marks a clear change, of at least "
    f"{NEGLIGIBLE} in ROC AUC or ECE"
)


def change_rows(result: Result, effects: Sequence[Effect]) -> list[list[str]]:
    """The table of changes from `plain`: each other model, and its change in each effect."""
    names = [name for name in result.names if name != PLAIN]
    return [[title(result, name), *(_change(each, name) for each in effects)] for name in names]


def _change(effect: Effect, name: str) -> str:
    """In points, if the metric is a percentage."""
    if name not in effect.leads:
        return "–  "
    change, _, _ = effect.leads[name].as_change(effect.metric)
    number = signed(100 * change, 1) if effect.metric.percent else signed(change, 3)
    return number + ("  " if effect.verdicts[name] == "unclear" else " *")


def effects_sentence(result: Result, effects: Sequence[Effect]) -> str:
    """What the models do to decisions, and then to scores."""
    sentences = decisions_sentence(result, effects), scores_sentence(result, effects)
    return " ".join(filter(None, sentences))


def decisions_sentence(result: Result, effects: Sequence[Effect]) -> str:
    """Who beats `plain` as the models come, and once each has its best boundary."""
    sentences = []
    for effect in effects:
        on, gains = effect.metric.phrase, _gains(result, effect)
        if effect.aspect == "as_it_comes":
            sentences.append(f"On {on} as the models come, {gains}.")
        elif effect.aspect == "best_boundary":
            start = "With" if sentences else f"On {on}, with"
            sentences.append(f"{start} each at its own best {effect.boundary}, {gains}.")
            if worse := effect.those("worse"):
                who = names_that(result, worse, "does", "do", MOST_NAMES)
                sentences.append(f"Even so tuned, {who} worse.")
    return " ".join(sentences)


def _who(result: Result, names: list[str], effect: Effect) -> str:
    every = len(names) == effect.others > 2
    return f"all {len(names)} others" if every else named(result, names, MOST_NAMES)


def _gains(result: Result, effect: Effect) -> str:
    better, plain = effect.those("better"), called(result, PLAIN)
    if not better:
        return f"nothing clearly beats {plain}"
    gap = effect.metric.show_gap(effect.leads[better[0]].gap)
    by = f"by {gap}" if len(better) == 1 else f"by up to {gap}"
    return f"{_who(result, better, effect)} {'beats' if len(better) == 1 else 'beat'} {plain} {by}"


def scores_sentence(result: Result, effects: Sequence[Effect]) -> str:
    """Whose ranking and calibration are clearly better or worse than `plain`'s."""
    sentences = []
    for effect in effects:
        if effect.aspect in SCORE_METRICS:
            changes = [
                f"{verdict} with {_who(result, names, effect)}"
                for verdict in ("better", "worse")
                if (names := effect.those(verdict))
            ]
            found = f"is {', and '.join(changes)}" if changes else "shows no clear change"
            sentences.append(f"{effect.aspect.capitalize()} {found}.")
    return " ".join(sentences)
