"""The pages that need no training, and lessons."""

import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import LogisticRegression
from support import tiny

from longtail import InputError
from longtail.analysis.evaluation.result import evaluate
from longtail.experiments.store import Store
from longtail.teaching.gaussians import TwoGaussians
from longtail.teaching.lessons import Step, fill_answer, lesson_specs, load_lesson
from longtail.teaching.worked import EXAMPLES


def test_the_gaussians_match_their_closed_form():
    world = TwoGaussians(0.05, 1.0)
    accurate = world.errors(world.optimum(0.05))
    assert (accurate.overall, accurate.balanced) == approx((0.0244, 0.1808), abs=5e-5)
    assert world.errors(world.optimum(0.5)).balanced == approx(0.07865, abs=5e-6)
    assert world.errors(world.fitted(1)).balanced == approx(0.07865, abs=0.005)
    assert world.errors(world.fitted(0)).overall == approx(0.0244, abs=0.002)


@pytest.mark.parametrize(("rare", "distance"), [(0.01, 2), (0.05, 1), (0.5, 0.25)])
def test_the_fitted_boundary_is_scikit_learns(rare, distance):
    world = TwoGaussians(rare, distance)
    model, line = LogisticRegression(tol=1e-10, max_iter=1000).fit(*world.sample), world.fitted()
    assert [line.a, line.b, line.c] == approx([*model.coef_[0], *model.intercept_], abs=1e-3)


@pytest.mark.parametrize(
    ("name", "measure", "expected"),
    [
        ("same-accuracy", "Log loss", [0.598, 0.051]),
        ("lower-loss", "Log loss", [0.598, 0.207]),
        ("lower-loss", "Accuracy", [1, 0.75]),
        ("digits", "Accuracy", [0.9, 0.88]),
        ("digits", "Balanced accuracy", [0.5, 0.844]),
        ("odd", "Accuracy", [0.9, 0.89, 0.91]),
        ("odd", "F1", [0, 0.621, 0.609]),
        ("animals", "F1", [0.706, 0.824, 1, 0.778, 0.827, 0.909]),
    ],
)
def test_worked_examples(name, measure, expected):
    working = EXAMPLES[name].solve(np.array(EXAMPLES[name].numbers, dtype=float))
    assert working.values[measure].tolist() == approx(expected, abs=5e-4)


@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.parametrize("number", [-1, 0, 1.5, np.nan])
def test_invalid_numbers_get_a_message(name, number):
    with pytest.raises(InputError, match=r"must be|at least one"):
        EXAMPLES[name].solve(np.full(np.shape(EXAMPLES[name].numbers), float(number)))


def test_prepare_trains_all_that_the_lesson_links_to(prepared):
    specs = lesson_specs(load_lesson(), tiny())
    assert {spec.dataset.name for spec in specs} == {"shapes", "shapes-upright", "odd-even"}
    assert all(Store(prepared).has(spec.key) for spec in specs)


def test_answers_are_filled_from_the_numbers(shapes_comparison):
    result = evaluate(shapes_comparison)
    step = Step("?", "/", "{plain.accuracy}; {plain.accuracy vs plain}")
    expected = f"{result.value('plain', 'accuracy'):.1%}; level with plain"
    assert fill_answer(step, result) == expected
    assert fill_answer(Step("?", "/", "{focal.accuracy}"), result) is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no steps"),
        ("[[step", "not valid TOML"),
        ("[[step]]\nquestion = 'q'\nlink = '/?tau=2'\nanswer = '{plain.mcc}'", "link sets tau"),
        ("step = [1]", "step 1: give a question and a link"),
        ("[[step]]\nquestion = 'q'", "step 1: give a question and a link"),
        ("[[step]]\nquestion = 'q'\nlink = '/nowhere'", "no page 'nowhere'"),
        ("[[step]]\nquestion = 'q'\nlink = '/?dataset=cats'", "no dataset 'cats'"),
        ("[[step]]\nquestion = 'q'\nlink = '/?remedies=magic'", "no remedy 'magic'"),
        ("[[step]]\nquestion = 'q'\nlink = '/'\nanswer = '{plain.__class__}'", "cannot fill"),
        ("[[step]]\nquestion = 'q'\nlink = '/'\nanswer = '{focal.accuracy}'", "cannot fill"),
    ],
)
def test_a_bad_lesson_names_the_cause(tmp_path, text, message):
    (tmp_path / "lesson.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_lesson(str(tmp_path / "lesson.toml"))
