"""What labelling more test rows would buy."""

import numpy as np

from longtail.analysis.evaluation.result import Result
from longtail.text import count, quoted
from longtail.wording.names import called


def more_labels_sentence(result: Result) -> str:
    """How far more labelled rows would narrow the interval of the leader's recall.

    That is of the positives or, of many classes, of the one with fewest rows.

    It is for about as many rows again, and is left out where that would change nothing on screen.
    """
    name = result.shipping
    rows = result.test_rows(name)
    if result.binarisation:
        scarce = result.classes.index(result.binarisation.positive_name)
    else:
        scarce = int(np.where(rows > 0, rows, np.inf).argmin())
    if not rows[scarce] or not result.has_decisions(name):
        return ""
    more = int(float(f"{rows[scarce]:.1g}"))  # a round number
    now, then = (
        [round(100 * end[scarce], 0) for end in result.per_class_interval(name, growth)]
        for growth in (1, 1 + more / rows[scarce])
    )
    if now == then or then == [100, 100]:
        return ""
    wide, narrow = (f"{low:.0f} to {high:.0f}%" for low, high in (now, then))
    labels = count(more, "more labelled positive")
    if not result.binarisation:
        labels = f"{count(more, 'more labelled row')} of {quoted([result.classes[scarce]])}"
    whose = called(result, name) + ("" if result.binarisation else " in that class")
    return f"With {labels}, the recall of {whose}, now {wide}, narrows to about {narrow}."
