"""A harmless change to a file gives the same result, or a question with an answer that does."""

import numpy as np
import pytest
from readers.layouts import every_reading, layouts, read, read_frames, warnings

NAMES = list(layouts(0))
UNKNOWN_WORDS = ["zorp", "blick", "quen", "mirt", "flob", "drax", "snee", "wug"]


def summary(comparison):
    """Enough of each model to tell any other reading from it, whatever the order of its rows."""
    models = []
    for run in comparison.runs:
        test = run.test
        own = np.arange(len(test.truth)), test.truth
        said = test.scores[own] if test.predicted is None else test.predicted == test.truth
        class_sizes = test.cases.class_counts[test.truth]
        moments = np.average([said, class_sizes * said], axis=1, weights=test.cases.weights)
        models.append((test.kind, len(test.truth), *moments.round(8), run.validation is None))
    return sorted(models)


def assert_can_be_read_alike(original, changed, change):
    """A changed result is a failure, with or without a warning."""
    before, found = read(*original), every_reading(*changed)
    assert summary(before) in map(summary, found), change
    assert all(warnings(each).keys() <= {"unpaired"} for each in found), change


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("flaw", ["weak", "guessing", "never the rare class"])
def test_a_worse_model_has_the_same_roles(name, seed, flaw):
    good, bad = (read_frames(*layouts(seed, flaw=each)[name]).test.schema for each in (None, flaw))
    assert (bad.roles, str(bad)) == (good.roles, str(good))


def unrelated_columns(random, rows):
    return {
        "uniform": random.random(rows),
        "high": 0.5 + random.random(rows) / 2,
        "normal": random.normal(size=rows),
        "amount": random.lognormal(3, 1, rows).round(2),
        "age": random.integers(18, 95, rows),
        "bit": random.integers(0, 2, rows),
        "three": random.integers(0, 3, rows),
        "boolean": random.random(rows) < 0.5,
        "category": random.choice(["north", "south"], rows),
        "serial": random.permutation(rows) + 1000,
        "token": [f"x{number:x}" for number in random.integers(0, 2**40, rows)],
        "prose": [f"seen on day {number}" for number in random.integers(0, 999, rows)],
        "constant": [1] * rows,
        "empty": [None] * rows,
    }


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("seed", range(2))
def test_shuffling_either_file_changes_nothing(name, seed):
    frames = layouts(seed)[name]
    for place, frame in enumerate(frames):
        changed = [*frames[:place], frame.sample(frac=1, random_state=seed), *frames[place + 1 :]]
        assert summary(read(*changed)) == summary(read(*frames))


def with_unrelated_columns(frames, random):
    for place, frame in enumerate(frames):
        for sort, values in unrelated_columns(random, len(frame)).items():
            wider = frame.copy()
            wider.insert(random.integers(0, frame.shape[1] + 1), "zorp", values)
            yield (place, sort), [*frames[:place], wider, *frames[place + 1 :]]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_an_unrelated_column_changes_nothing_unasked(name, seed):
    frames = layouts(seed)[name]
    for change, changed in with_unrelated_columns(frames, np.random.default_rng([seed, 1])):
        assert_can_be_read_alike(frames, changed, change)


def with_unknown_headers(frames, random):
    """Each column alone, some together, and all of them."""
    columns = list(dict.fromkeys(column for frame in frames for column in frame))
    some = [[c for c in columns if random.random() < 0.6] for _ in range(4)]
    for renamed in (*([column] for column in columns), *some, columns):
        words = dict(zip(renamed, random.permutation(UNKNOWN_WORDS), strict=False))
        yield renamed, [frame.rename(columns=words) for frame in frames]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("seed", range(2))
def test_unknown_headers_change_nothing_unasked(name, seed):
    frames = layouts(seed)[name]
    for change, changed in with_unknown_headers(frames, np.random.default_rng([seed, 2])):
        # Under an unknown header, weights are like any amount. They are listed, and not applied.
        if "sample_weight" not in change:
            assert_can_be_read_alike(frames, changed, change)
