"""A job: some runs that one worker trains. This is all that it does besides fitting them."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from longtail.experiments.fitted import Parents, RunResult
from longtail.experiments.spec import RunSpec
from longtail.store.runs import Store

Fit = Callable[[Sequence[RunSpec], Parents], Iterable[RunResult]]


def run_job(
    specs: Sequence[RunSpec], store: Store, fit: Fit, waiting: Callable[[], object] = lambda: None
) -> Iterator[RunResult]:
    """Lock, fit and save. A result with no failure means that its run is in the store.

    `waiting` is called while another process holds a lock, and may raise to give up.
    """
    with store.locked((spec.key for spec in specs), waiting):
        # Another process may have trained some of them by now.
        missing = [spec for spec in specs if not store.has(spec.key)]
        yield from (RunResult(spec.key) for spec in specs if spec not in missing)
        parent_keys = {spec.parent.key for spec in missing if spec.parent}
        parents = {key: entry.weights for key in parent_keys if (entry := store.load(key))}
        for result in fit(missing, parents) if missing else ():
            if result.entry:
                store.save(result.key, result.entry)
            yield result
