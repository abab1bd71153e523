"""Lesson files, and filling their blanks."""

from dataclasses import replace

import numpy as np
import pytest
from support import ROOT, comparison_of, simulated, tiny

from longtail import InputError
from longtail.analysis.evaluation.result import evaluate
from longtail.experiments import links
from longtail.experiments.remedies import TITLES
from longtail.experiments.source import TrainedSource
from longtail.store.runs import Store
from longtail.teaching.blanks import fill
from longtail.teaching.lessons import first_lesson, load_lesson, second_lesson
from longtail.teaching.steps import as_written, lesson_specs, own_answer
from longtail.views.page import View

UPRIGHT = next(step for step in first_lesson().steps if step.id == "upright")


def test_prepare_trains_all_that_the_lesson_links_to(prepared):
    specs = lesson_specs(first_lesson(), tiny())
    assert {spec.dataset.name for spec in specs} == {"shapes", "shapes-upright", "odd-even"}
    assert all(Store(prepared).has(spec.key) for spec in specs)


def test_answers_are_filled_from_the_numbers(shapes_comparison):
    result = evaluate(shapes_comparison)
    expected = f"{result.value('plain', 'accuracy'):.1%}; level with plain"
    assert fill("{plain.accuracy}; {plain.accuracy vs plain}", result, result) == expected
    assert fill("{focal.accuracy}", result, result) is None


def test_a_signed_difference_has_no_words_and_follows_the_value_not_the_merit():
    right = simulated(0, [100, 100], 9, "probability")
    half_right = replace(right, scores=np.tile([0.5 + 1e-9, 0.5 - 1e-9], (200, 1)))
    result = evaluate(comparison_of(**{"plain": half_right, "post-hoc": right}))
    answer = "{post-hoc.accuracy - plain}포인트 {plain.accuracy − post-hoc} {plain.mcc - plain}"
    assert fill(answer, result, result) == "+50.0포인트 −50.0 0.000"
    assert fill("{post-hoc.log_loss - plain}", result, result) == "−0.693"


def loaded(tmp_path, text, dataset="shapes", say=print, **more):
    (tmp_path / "lesson.toml").write_text(text, encoding="utf-8")
    return load_lesson(str(tmp_path / "lesson.toml"), tiny(dataset), say, **more)


GOOD = "[[step]]\nquestion = 'q'\nlink = '/'\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no steps"),
        (GOOD + "choices = ['Yes', 'No']\ncorrect = 'yes'", "one of its choices.*Yes"),
        (GOOD + "correct = 'Yes'", "one of its choices"),
        (GOOD + "id = '2'", "must start with a letter"),
        (GOOD + "id = 'a b'", "only letters"),
        (f"{GOOD}id = 'a'\n{GOOD}id = 'a'", "step 2: step 1 has the id 'a' too"),
        (GOOD + "lang = 'ko'", "above the first"),
        ("[[step", "not valid TOML"),
        ("step = [1]", "step 1: give a question and a link"),
        (GOOD + "[[step]]\nquestion = 'q'", "step 2: give a question and a link"),
        (GOOD + "[[step]]\nquestion = 'q\n", "step 2: it is not valid TOML"),
        (GOOD + GOOD.replace("step", "steps") + GOOD, r"step 2: its header is \[\[steps\]\]"),
        (GOOD.replace("step", "Step"), r"step 1: its header is \[\[Step\]\]"),
        (GOOD.replace("[[step]]", "[step]"), r"step 1: its header is \[step\]"),
        (GOOD.removeprefix("[[step]]") + GOOD, "step 1: it has no header"),
        (GOOD * 2 + "question = 'r'\nlink = '/'\n", "step 2: .*line 7.*If a new step"),
        (GOOD + "anser = 'a'", "step 1: there is no key 'anser'. Did you mean 'answer'"),
        (GOOD + "answer = 3", "its answer must be text"),
        (GOOD + "choices = 'Yes, No'", "choices must be 2 to 8 different texts"),
        (GOOD + "choices = ['Yes', 'Yes']", "choices must be 2 to 8 different texts"),
        (GOOD + "choices = [10, 50]", "each in quotes"),
        (GOOD + "answer = “Yes.”", "step 1: it is not valid TOML.*straight quotes"),
        (GOOD + 'answer = "open\n', "step 1: .*Close the text"),
        (GOOD + "answer = '{{plain.accuracy}}'", "double braces"),
        (GOOD + "pictures = 'yes'", "pictures = true"),
        (GOOD + "takeaway = '{plain.accuracy}'", "only in the answer"),
        (GOOD + "takeaway = '{plain.acuracy}'", "only in the answer"),
        (GOOD + "explanation = '{Plian.Accuracy}'", "only in the answer"),
        (GOOD + GOOD.replace("'/'", "' '"), "step 2: give a question and a link"),
        (GOOD * 2 + r'takeaway = "Drag \tau"', r"step 2: it has \\tau in a text"),
        (GOOD + r'choices = ["\beta", "b"]', r"step 1: it has \\beta in a text"),
        (GOOD + r'answer = "\alpha"', "step 1: .*no TeX"),
        (GOOD + 'answer = """open\n' + GOOD * 2, "step 1: .*never closed"),
        (GOOD + 'answer = """open\n' + GOOD + 'answer = """shut"""', "step 1: .*never closed"),
        (GOOD + GOOD.replace("[[step]]", "[step]") + GOOD, r"step 2: its header is \[step\]"),
        (GOOD.replace("[[step]]", "[step]") + GOOD, r"step 1: its header is \[step\]"),
    ],
)
def test_a_badly_written_lesson_names_the_step_and_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        loaded(tmp_path, text)


@pytest.mark.parametrize(
    ("link", "answer", "cause"),
    [
        ("/nowhere", "", "no page 'nowhere'"),
        ("/?dataset=cats", "", "no dataset 'cats'"),
        ("/?remedies=magic", "", "no remedy 'magic'"),
        ("/?ration=20", "", "parameter 'ration'. Did you mean 'ratio'"),
        ("/?ratio=lots", "", "ratio cannot be used. It must be a number from 1 up"),
        ("/?measure=trian", "", "no measure 'trian'. Did you mean 'train'"),
        ("/?shift=true", "", "shift cannot be used. It is a switch"),
        ("/?remedies=plain&model=focal", "", "model cannot be used. It is not among"),
        ("/ranking?metric=acuracy", "", "no metric 'acuracy'"),
        ("/threshold?goal=best", "", "no goal 'best'"),
        ("/threshold?positive=7-star", "", "no class '7-star'"),
        ("/metrics?cells_digits=1,2", "", "one number for each cell"),
        ("/boundary?remedies=smote", "", "Did you mean remedy=smote"),
        ("/remedies?remedy=reweight", "", "Did you mean remedies=reweight"),
        ("/ranking?metric=f1", "", "metric cannot be used. Cannot rank by f1"),
        ("/boundary?tau=3", "", "tau cannot be used. It must be a number from 0 to 2"),
        ("/prior?assume=cat=1", "", "no class 'cat'"),
        ("/threshold?threshold=7", "", "from 0 to 1"),
        ("/threshold?seed=9", "", "no run with seed 9"),
        ("/ranking?by=region", "", "only prediction files have columns"),
        ("/remedies?learner=forest&remedies=focal", "", "forest is not one"),
        ("/models", "", "no page 'models'"),
        ("/?tau=2", "{plain.mcc}", "link sets tau"),
        ("/ranking", "{winner.f1}", "F1 is for two classes.*macro_f1"),
        ("/?dataset=mnist", "{reweight.recall vs plain}", "Recall is for two classes"),
        ("/?dataset=odd-even", "{plain.cost}", "no prices"),
        ("/", "{plain.accuracy and more", "never closed"),
        ("/", "{plain.accuracy, {plain.mcc}", "never closed"),
        ("/", "plain.accuracy}", "not opened"),
        ("/", "{plain.__class__}", "no metric '__class__'"),
        ("/", "{accuracy}", "Write {plain.accuracy}"),
        ("/", "{reweight.accuracy-plain}", "with spaces around"),
        ("/", "{winner.accuracy vs plain}", "has no difference"),
        ("/", "{winner.tail_share}", "no better or worse"),
        ("/", "{focal.accuracy}", "does not load 'focal'"),
        ("/tail", "{reweight.accuracy}", "/tail loads only plain"),
        ("/boundary", "{plain.accuracy}", "trains no models"),
        ("/?dataset=files", "{plain.accuracy}", "trains no models"),
    ],
)
def test_a_mistake_in_a_link_or_a_blank_is_refused(tmp_path, link, answer, cause):
    with pytest.raises(InputError, match=f"step 2: .*{cause}"):
        loaded(tmp_path, f"{GOOD}[[step]]\nquestion = 'q'\nlink = '{link}'\nanswer = '{answer}'")


@pytest.mark.parametrize(
    ("link", "answer"),
    [
        ("http://localhost:8501/ranking?dataset=odd-even&open=table&step=3", "{winner.f1}"),
        ("/?remedies=plain,reweight&paused=1&embed=true", "{reweight.accuracy vs plain}"),
        ("/ranking?remedies=reweight,resample", "{plain.accuracy}"),
        ("/threshold?dataset=files&counts=a=9,b=1&truth.x.csv=y&goal=recall&target=0.8", "Yes."),
        ("/?dataset=own", "{plain.f1}"),
    ],
)
def test_what_worked_in_a_released_lesson_still_loads(tmp_path, link, answer):
    text = f"title = 'Mine'\n[[step]]\nquestion = 'Is {{a, b}} a set?'\nlink = '{link}'\n"
    (step,) = loaded(tmp_path, f"{text}answer = '{answer}'").steps
    assert (step.link, step.answer, step.choices) == (link, answer, ())


@pytest.mark.parametrize(
    ("link", "note"),
    [
        ("/boundary?dataset=shapes&ratio=20&remedies=plain", "no use for the link's ratio and rem"),
        ("/prior?metric=mcc&target=0.8", "no use for the link's metric and target"),
        ("http://localhost:8501/boundary?tau=3", "tau cannot be used"),
        ("http://localhost:8501/ranking?remedy=smote", "Did you mean remedies=smote"),
    ],
)
def test_what_a_pasted_address_brought_from_other_pages_is_named_and_loads(tmp_path, link, note):
    notes = []
    assert len(loaded(tmp_path, GOOD + GOOD.replace("/", link), say=notes.append).steps) == 2
    assert len(notes) == 1 and "step 2" in notes[0] and note in notes[0]


def test_a_link_to_served_files_is_not_judged_by_the_shapes(tmp_path):
    assert loaded(tmp_path, GOOD.replace("/", "/ranking?metric=f1"), usual_dataset="files")


@pytest.mark.parametrize("name", ["lesson", "borrowed"])
def test_the_built_in_lessons_pass_their_own_checks(name):
    notes, path = [], ROOT / "longtail" / "teaching" / f"{name}.toml"
    assert load_lesson(str(path), tiny(), notes.append) and not notes


def test_a_blank_is_checked_against_the_dataset_that_the_lesson_is_run_with(tmp_path):
    text = f"{GOOD}answer = '{{winner.f1}}'"
    assert loaded(tmp_path, text, "odd-even")
    with pytest.raises(InputError, match="for two classes"):
        loaded(tmp_path, text, "digits")


def test_an_answer_from_one_seed_of_several_says_so(prepared):
    step, start = UPRIGHT, tiny(seeds=(0, 7))
    source = TrainedSource(links.experiment_from(step.query, start), [], Store(prepared))
    answer = own_answer(step, View(step.page, step.query, source), start)
    assert answer.startswith("On upright shapes") and "from one seed so far" in answer


def test_the_built_in_lesson_can_be_studied_alone():
    for step in (*first_lesson().steps, *second_lesson().steps):
        assert step.id and step.explanation and step.correct in step.choices


def test_a_step_is_found_by_its_id_wherever_it_stands_and_by_its_number(tmp_path):
    lesson = loaded(tmp_path, f"title = '불균형'\nlang = 'ko'\n{GOOD}{GOOD}id = 'priors'\n")
    assert (lesson.title, lesson.lang, lesson.names) == ("불균형", "ko", ["1", "priors"])
    found = [lesson.number_at({"step": [name]}) for name in ("priors", "2", "1", "3", "other")]
    assert found == [2, 2, 1, None, None]


def test_the_right_choice_matches_however_its_letters_are_composed(tmp_path):
    (step,) = loaded(tmp_path, f"{GOOD}choices = ['s\u00ed', 'no']\ncorrect = 'si\u0301'").steps
    assert step.correct == step.choices[0]


def test_other_keys_above_the_steps_still_load(tmp_path):
    lesson = loaded(tmp_path, f"id = 7\ntitle = 2026\n[course]\nid = 'cs1'\n{GOOD}")
    assert (lesson.title, len(lesson.steps)) == ("", 1)


def test_a_blank_can_give_only_the_winners_names():
    rows = simulated(0, [300, 100], 2.0)
    models = {"plain": rows, "post-hoc": rows, "smote": simulated(1, [300, 100], 0.3)}
    result = evaluate(replace(comparison_of(**models), titles=TITLES))
    filled = fill("우승: {winners.accuracy}", result, result)
    assert filled == "우승: No remedy / Logit adjustment, after training"


def test_the_winner_is_named_plainly_when_alone_and_not_at_all_before_its_rivals(shapes_comparison):
    every, alone = evaluate(shapes_comparison), shapes_comparison.only("reweight")
    assert fill("{winner.accuracy}", every, evaluate(alone)) == "reweight"
    assert fill("{winner.mcc}", every, evaluate(replace(alone, untrained=("focal",)))) is None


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
    step = UPRIGHT
    assert as_written(step, step.query | change, tiny()) == holds


def test_the_lesson_has_three_parts_that_each_open_with_no_earlier_step():
    lesson = first_lesson()
    parts = [lesson.part_of(number) for number in range(1, len(lesson.steps) + 1)]
    assert parts == ["Metrics"] * 6 + ["The long tail"] * 6 + ["Thresholds"] * 6
    # An opening question shows its data, or its page makes up its own.
    assert all(step.pictures or not step.trains for step in lesson.steps if step.part)


def test_steps_before_the_first_part_are_in_none(tmp_path):
    lesson = loaded(tmp_path, f"part = 'of a course'\n{GOOD}{GOOD}part = 'Later'\n{GOOD}")
    assert [lesson.part_of(number) for number in (1, 2, 3)] == ["", "Later", "Later"]


def test_a_class_that_the_data_lacks_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"no class '6-stars'\. Did you mean '6-star'"):
        loaded(tmp_path, "[[step]]\nquestion = 'q'\nlink = '/features?rare_class=6-stars'")
