"""Files whose class mixes differ: on most metrics, the mix alone can decide which one wins."""

import numpy as np

from longtail.analysis.evaluation.result import Result
from longtail.analysis.metrics.catalogue import Metric
from longtail.errors import AmbiguityError, Answer
from longtail.text import percent, quoted

LIKE_SHARES = 1.1
"""A class is about as common in two files if neither has more than this many times its share."""
MOST_CLASSES = 12
"""With more, a file's own mix is too long to offer as an answer."""


def is_mix_open(result: Result, metric: Metric) -> bool:
    """Whether a ranking by this metric waits for the user to name a mix."""
    return _class_in_question(result, metric) is not None


def _class_in_question(result: Result, metric: Metric) -> int | None:
    if result.request.deployment is not None:
        return None
    # Recall ignores the mix, but not at a threshold that was chosen for precision.
    goal = result.request.goal
    judges = [metric, goal.requires or goal.judged_by] if goal and metric.of_counts else [metric]
    tilted = (uneven_class(result, judge) for judge in judges)
    return next((found for found in tilted if found is not None), None)


def ask_about_mixes(result: Result, metric: Metric) -> None:
    """Ask which class mix to score under, if the files' own could decide this ranking."""
    uneven = _class_in_question(result, metric)
    if uneven is None:
        return
    shares = {name: result.deployment_shares(name)[uneven] for name in result.names}
    rarest, *_, commonest = sorted(shares, key=shares.__getitem__)
    own_mixes = {}
    for name in (rarest, commonest) if len(result.comparison.classes) <= MOST_CLASSES else ():
        cases = result.comparison.models[name][0].test.cases
        pairs = zip(cases.classes, cases.class_mass, strict=True)
        own_mixes[",".join(f"{each}={mass:.9g}" for each, mass in pairs)] = name
    raise AmbiguityError(
        f"Which class mix should the models be scored under? {quoted([result.classes[uneven]])} is "
        f"{percent(shares[rarest])} of the rows of {rarest} and {percent(shares[commonest])} of "
        f"those of {commonest}, and that alone moves {metric.phrase}.",
        [
            *(
                Answer.of("deployment", mix, comment=f"as for {of}")
                for mix, of in own_mixes.items()
            ),
            Answer.of("deployment", "uniform", comment="every class alike"),
            Answer.of("deployment", "test", comment="each under its own"),
        ],
    )


def uneven_class(result: Result, metric: Metric) -> int | None:
    """The class whose share differs most between the models' rows, if that tilts a ranking.

    Precision, for one, is higher wherever positives are commoner, whatever the model.
    """
    within_classes = metric.uniform or metric.ignores_mix
    if (
        result.comparison.paired
        or result.scored_run(result.names[0]).task.deployment is not None
        or within_classes
    ):
        return None
    shares = np.array([result.deployment_shares(name) for name in result.names])
    spread = shares.max(axis=0) / np.maximum(shares.min(axis=0), 1e-12)
    return int(spread.argmax()) if spread.max() > LIKE_SHARES else None
