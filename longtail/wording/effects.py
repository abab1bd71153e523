"""What the remedies do to `plain`, aspect by aspect."""

from collections.abc import Sequence

from longtail.analysis.decisions.goals import can_maximize
from longtail.analysis.evaluation.effects import NEGLIGIBLE, PLAIN, SCORE_METRICS, Effect
from longtail.analysis.evaluation.result import Result
from longtail.text import listing, signed
from longtail.wording.verdict import names_that

MOST_NAMES = 5


def effect_heading(effect: Effect) -> tuple[str, str]:
    """A column's title, and what its numbers are."""
    titles = {
        "as_it_comes": "As it comes",
        "best_boundary": f"Own {effect.boundary}",
        "ranking": "Ranking",
        "calibration": "Miscalibration",
    }
    return titles[effect.aspect], "ECE" if effect.metric.id == "ece" else effect.metric.label


def effect_caption(effect: Effect) -> str:
    unit = " in points" if effect.metric.percent else ""
    ordering = "ROC AUC says how well cases are ordered, whatever the threshold."
    if effect.boundary == "boundary":
        ordering = "ROC AUC is of each class against the rest, so a moved boundary can change it."
    captions = {
        "as_it_comes": f"Bars are changes{unit} from {PLAIN}.",
        "best_boundary": f"'Own {effect.boundary}' is the change{unit} from a tuned {PLAIN}.",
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
        elif can_maximize(result.metric.id) and result.train_counts is None:
            why = "with many classes, that takes the training counts (`--train-counts`)"
        elif can_maximize(result.metric.id):
            why = "with many classes, that takes probabilities"
        sentences.append(f"No column for each model's own boundary: {why}.")
    for aspect, metric in SCORE_METRICS.items():
        reasons = (result.reason(name, metric) for name in (PLAIN, *result.names))
        if aspect not in shown and (reason := next(filter(None, reasons), None)):
            sentences.append(f"No column for {aspect}: {reason}.")
    return " ".join(sentences)


def change_text(effect: Effect, name: str) -> str:
    """In points, if the metric is a percentage."""
    if name not in effect.leads:
        return "–  "
    change, _, _ = effect.leads[name].as_change(effect.metric)
    number = signed(100 * change, 1) if effect.metric.percent else signed(change, 3)
    return number + ("  " if effect.verdicts[name] == "unclear" else " *")


def effects_sentence(effects: Sequence[Effect]) -> str:
    return " ".join(filter(None, (decisions_sentence(effects), scores_sentence(effects))))


def decisions_sentence(effects: Sequence[Effect]) -> str:
    sentences = []
    for effect in effects:
        on = effect.metric.phrase
        if effect.aspect == "as_it_comes":
            sentences.append(f"On {on} as the models come, {_gains(effect)}.")
        elif effect.aspect == "best_boundary":
            start = "With" if sentences else f"On {on}, with"
            sentences.append(f"{start} each at its own best {effect.boundary}, {_gains(effect)}.")
            if worse := effect.those("worse"):
                sentences.append(
                    f"Even so tuned, {names_that(worse, 'does', 'do', MOST_NAMES)} worse."
                )
    return " ".join(sentences)


def _who(names: list[str], effect: Effect) -> str:
    every = len(names) == effect.others > 2
    return f"all {len(names)} others" if every else listing(names, MOST_NAMES)


def _gains(effect: Effect) -> str:
    better = effect.those("better")
    if not better:
        return f"nothing clearly beats {PLAIN}"
    gap = effect.metric.show_gap(effect.leads[better[0]].gap)
    by = f"by {gap}" if len(better) == 1 else f"by up to {gap}"
    return f"{_who(better, effect)} {'beats' if len(better) == 1 else 'beat'} {PLAIN} {by}"


def scores_sentence(effects: Sequence[Effect]) -> str:
    sentences = []
    for effect in effects:
        if effect.aspect in SCORE_METRICS:
            changes = [
                f"{verdict} with {_who(names, effect)}"
                for verdict in ("better", "worse")
                if (names := effect.those(verdict))
            ]
            found = f"is {', and '.join(changes)}" if changes else "shows no clear change"
            sentences.append(f"{effect.aspect.capitalize()} {found}.")
    return " ".join(sentences)
