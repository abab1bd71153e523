"""Files whose class mixes differ: on most metrics, the mix alone can decide which one wins."""

from longtail.analysis.evaluation.result import Result
from longtail.analysis.metrics.catalogue import Metric
from longtail.errors import AmbiguityError, Answer
from longtail.text import percent, quoted

MOST_CLASSES = 12
"""With more, a file's own mix is too long to offer as an answer."""


def is_mix_open(result: Result, metric: Metric) -> bool:
    """Whether a ranking by this metric waits for the user to name a mix."""
    return result.request.deployment is None and result.uneven_class(metric) is not None


def ask_about_mixes(result: Result, metric: Metric) -> None:
    uneven = result.uneven_class(metric)
    if uneven is None or not is_mix_open(result, metric):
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
