"""'Show the code' on /remedies. `tests/examples/test_snippets.py` runs that code."""

from support import tiny, train_here

from longtail.examples.snippets import snippet
from longtail.experiments.learners import LOGISTIC
from longtail.experiments.remedies import FOR_ESTIMATORS, REMEDIES


def test_every_remedy_shows_its_code_though_only_some_are_compared(serve):
    app = serve()("remedies", open="ideas", remedies="post-hoc")
    order = dict.fromkeys(["plain", "post-hoc", *REMEDIES])
    augmentations = tiny().dataset.augmentations
    assert [code.value for code in app.code] == [
        snippet(name, augmentations=augmentations) for name in order
    ]


def test_a_learner_that_is_no_network_shows_scikit_learn(serve, store):
    experiment = tiny("digits", remedies=["plain"], learner=LOGISTIC)
    train_here(experiment.specs, store)
    app = serve(experiment, cache=store.root)("remedies", open="ideas", remedies="plain")
    shown = {code.value for code in app.code}
    assert shown == {snippet(name, is_network=False) for name in FOR_ESTIMATORS}
    assert not any("torch" in code for code in shown)
