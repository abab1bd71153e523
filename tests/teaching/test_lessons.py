"""Lesson files, and filling their blanks."""

from dataclasses import replace

import pytest
from support import tiny

from longtail import InputError
from longtail.analysis.evaluation.result import evaluate
from longtail.experiments.store import Store
from longtail.teaching.lessons import Step, as_written, fill_answer, lesson_specs, load_lesson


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


def test_the_winner_is_named_plainly_when_alone_and_not_at_all_before_its_rivals(shapes_comparison):
    step, alone = Step("?", "/", "{winner.accuracy}"), shapes_comparison.only("plain")
    assert fill_answer(step, evaluate(alone)) == "plain"
    assert fill_answer(step, evaluate(replace(alone, untrained=("focal",)))) is None


@pytest.mark.parametrize(
    ("change", "holds"),
    [
        ({"metric": ["balanced_accuracy"]}, True),
        ({"metric": ["mcc"]}, False),
        ({"ratio": ["5"]}, False),
        ({"calibrate": ["1"]}, False),
    ],
)
def test_an_answer_holds_only_for_the_numbers_it_was_written_for(change, holds):
    step = load_lesson()[5]
    assert as_written(step, step.query | change, tiny()) == holds
