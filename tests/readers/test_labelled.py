"""The roles of a table's columns, and when they are a question."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from longtail.datasets.own import from_table
from longtail.errors import AmbiguityError, InputError
from longtail.readers.formats.containers import RawFile, read_table
from longtail.readers.labelled.build import build
from longtail.readers.labelled.structure import times_in
from longtail.readers.options import DataOptions
from longtail.spelling import as_options

ROWS = np.arange(120)
RANDOM = np.random.default_rng(0)
SIZE, FLAG, LABEL = RANDOM.normal(size=120), RANDOM.integers(2, size=120), ROWS % 7 // 5
DAYS = pd.date_range("2031-01-01", periods=120, freq="9h")


def table(text):
    return read_table(RawFile("t", text.encode()))


def read(columns, **options):
    frame = pd.DataFrame({"size": SIZE, **columns})
    return from_table(table(frame.to_csv(index=False)), "file", DataOptions(**options))


def answers(columns, **options):
    with pytest.raises(AmbiguityError) as asked:
        read(columns, **options)
    return [as_options(answer.settings) for answer in asked.value.answers]


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
@pytest.mark.parametrize("header", [True, False])
def test_an_ordinary_table_is_left_alone(name, header):
    frame = getattr(datasets, f"load_{name}")(as_frame=True).frame
    dataset = from_table(table(frame.to_csv(index=False, header=header)), "file", DataOptions())
    *features, label = dataset.schema.roles.items()
    assert {role for _, role in features} == {"number"}
    assert dataset.content == f"own/1/file/{label[0]}"
    summary = next(note.text for note in dataset.notes if note.code == "read_as")
    assert all(f"'{name}'" in summary for name, _ in features)


@pytest.mark.parametrize(
    ("columns", "truth"),
    [
        ({"sick": LABEL}, "sick"),
        ({"smoker": FLAG, "stroke": LABEL}, "stroke"),
        ({"Churn": LABEL, "smoker": FLAG, "weight": SIZE * 2}, "Churn"),
        ({"sick": LABEL, "set": np.where(FLAG, "train", "test")}, "sick"),
    ],
)
def test_a_plain_label(columns, truth):
    assert read(columns).schema.names("truth") == (truth,)


def test_several_possible_labels_are_a_question():
    assert answers({"sick": LABEL, "smoker": FLAG}) == ["--truth smoker", "--truth sick"]
    assert answers({"survived": LABEL, "port": FLAG}) == ["--truth survived", "--truth port"]
    assert answers({"survived": LABEL, "passengerClass": FLAG})[0] == "--truth survived"
    assert answers({"class": FLAG, "churn": LABEL}) == ["--truth class", "--truth churn"]


def test_a_class_may_be_called_none_or_na():
    def labels(name):
        return {"label": np.array([name, "mild", "severe"])[ROWS % 3]}

    for name in ("none", "None"):
        assert name in read(labels(name)).classes
    assert answers(labels("NA")) == ["--no-label none", "--no-label NA"]
    assert "NA" in read(labels("NA"), no_label=("none",)).classes
    assert len(read({"age": np.where(ROWS, ROWS % 50, "NA"), **labels("NA")}).classes) == 2
    left_out = read(labels("none"), no_label=("NONE",))
    assert left_out.classes == ("mild", "severe") and left_out.content == "own/1/file/label"


@pytest.mark.parametrize("form", ["${:,.2f}", "{:,.2f} €", "₩{:,.2f}", "R$ {:.2f}", "USD {:,.2f}"])
def test_an_amount_is_a_number(form):
    amounts = np.round(SIZE * 4000, 2)
    saved = table(pd.DataFrame({"paid": map(form.format, amounts), "y": LABEL}).to_csv(index=False))
    dataset = from_table(saved, "file", DataOptions())
    assert build(saved, dataset.schema, DataOptions()).numbers[:, 0].tolist() == amounts.tolist()
    assert "amount" in dataset.content


def test_words_among_numbers():
    doors = np.array(["2", "3", "5more"])[ROWS % 3]
    assert read({"doors": doors, "label": LABEL}).schema.roles["doors"] == "category"
    with pytest.raises(InputError, match="row 7, column 'age': 'old'"):
        read({"age": np.where(ROWS == 5, "old", ROWS % 50), "label": LABEL})


def test_the_report_gives_each_reason_and_options_overrule_it():
    columns = {
        "id": ROWS,
        "ClaimNo": RANDOM.permutation(9000)[:120],
        "town": [f"T{n}" for n in ROWS],
        "smoker": FLAG,
        "label": LABEL,
    }
    assert read(columns).notes[0].text == (
        "t: labels in 'label'; numbers in 'size' and 'smoker'; left out 'id' (an id), 'ClaimNo' "
        "(a serial number) and 'town' (too many different values for a category)."
    )
    overruled = read(columns, drop=("Smoker",), keep=("id", "town"))
    assert overruled.schema.names("number", "category") == ("size", "id", "town")
    assert str(overruled.schema) == "--truth label --drop smoker"
    assert read(columns, keep=("ClaimNo",)).content == "own/1/file/label" != read(columns).content
    with pytest.raises(InputError, match="`keep` and `drop` both name 'smoker'"):
        read(columns, drop=("smoker",), keep=("smoker",))


def test_which_id_is_the_group():
    def group(**ids):
        return read(ids | {"label": LABEL}).schema.names("group")

    assert group(visit_id=ROWS, ward_id=ROWS % 5, patient_nbr=ROWS // 2) == ("patient_nbr",)
    assert group(image_id=ROWS // 2, lesion_id=ROWS // 4) == ("lesion_id",)
    assert group(ward_id=ROWS % 5, subject=ROWS % 3) == ()
    crossed = {"shop_id": ROWS % 23, "item_id": ROWS % 29, "label": LABEL}
    assert answers(crossed) == ["--group shop_id", "--group item_id", "--group none"]
    assert answers({"user_id": ROWS % 4, "label": LABEL}) == ["--folds 4", "--group none"]


def test_a_bare_flag_may_not_be_a_split():
    assert answers({"test": FLAG, "label": LABEL}) == ["--split-column test", "--split-column none"]
    cohort = {"cohort": np.where(FLAG, "derivation", "validation"), "label": LABEL}
    assert answers(cohort)[0] == "--split-column cohort"
    assert sum(read(cohort, split_column="cohort").full_counts) == FLAG.sum()


@pytest.mark.parametrize(
    "times",
    [
        DAYS,
        DAYS[::-1],
        DAYS.tz_localize("UTC").tz_convert("Europe/Paris"),
        DAYS.strftime("%d/%m/%Y %H:%M"),
        DAYS.strftime("%m/%d/%y %I:%M %p"),
        DAYS.strftime("%Y%m%d%H"),
        DAYS.strftime("%d.%m.%y %H:%M"),
        DAYS.strftime("%a %b %d %H:%M:%S +0000 %Y"),
        DAYS.strftime("%Y-%m-%d %H:%M:%S,123"),
        DAYS.astype("int64") // 10**6,
    ],
    ids=lambda times: str(times[1]),
)
@pytest.mark.parametrize("folds", [None, 3])
def test_everything_tuned_or_trained_on_is_earlier_than_what_is_tested(times, folds):
    dataset = read({"Timestamp": times, "label": LABEL}, folds=folds)
    saved = table(pd.DataFrame({"Timestamp": times, "x": SIZE}).to_csv(index=False))
    order = times_in(saved, saved.columns[0])
    assert len(set(order)) == 120 and len(set(np.sign(np.diff(order)))) == 1
    draw = dataset.folds.draw if folds else lambda _, *given: dataset.draw(*given)
    splits = [draw(fold, dataset.full_counts, 0) for fold in range(folds or 1)]
    tuning = order[splits[0].validation.places]
    assert order[splits[0].train.places].max() < tuning.min()
    for split in splits:
        assert max(tuning.max(), order[split.train.places].max()) < order[split.test.places].min()
    assert len(dataset.tested_rows().truth) == (60 if folds else 30)


def test_dates_that_are_no_order_in_time():
    shuffled = RANDOM.permutation(DAYS.date)
    assert answers({"seen": shuffled, "label": LABEL}) == ["--time seen", "--time none"]
    assert not read({"date_of_birth": shuffled, "label": LABEL}).schema.names("time")
    either_way = [f"{1 + n % 11}/{1 + n % 7}/2031" for n in ROWS]
    with pytest.raises(InputError, match="the day or the month first"):
        read({"seen": either_way, "label": LABEL}, time="seen")


def test_dates_in_parts_or_in_a_form_that_cannot_be_read():
    parts = {"year": DAYS.year, "month": DAYS.month, "day": DAYS.day, "label": LABEL}
    assert read(parts).schema.names("time") == ("year",)
    assert answers({"date": DAYS.strftime("%Hh on day %j"), "label": LABEL}) == ["--time none"]


def test_tuning_rows_reach_back_for_a_second_class():
    label = np.where((ROWS >= 72) & (ROWS < 90), 0, LABEL)
    dataset = read({"date": DAYS, "label": label})
    split = dataset.draw(dataset.full_counts, 0)
    assert {*split.validation.truth} == {*split.train.truth} == {0, 1}
    assert split.train.places.max() < split.validation.places.min()


def test_dropping_or_keeping_an_id_or_a_date_turns_no_guard_off():
    columns = {"date": DAYS, "patient_id": ROWS // 2, "label": LABEL}
    names = ("date", "patient_id")
    dropped, kept = read(columns, drop=names), read(columns, keep=names)
    assert dropped.content == read(columns).content != kept.content
    assert (
        kept.schema.names("time", "group") == names == kept.schema.names("number", "category")[1:]
    )
    assert kept.tested_rows().places.tolist() == dropped.tested_rows().places.tolist()


def test_ids_with_gaps_or_across_the_users_groups():
    gaps = {"patient_id": np.where(ROWS % 9, ROWS // 3, np.nan), "label": LABEL}
    assert answers(gaps) == ["--group patient_id", "--group none"]
    crossed = {"patient_id": ROWS // 3, "site": ROWS % 20, "label": LABEL}
    assert answers(crossed, group="site") == ["--drop patient_id"]
    assert read(crossed, group="site", drop=("patient_id",)).content.endswith("label/group='site'")


def test_a_good_flag_beside_a_very_rare_class_is_no_question():
    rare = np.arange(4000) % 200 == 0
    flag = (np.arange(4000) % 23 == 0) | (rare & (np.arange(4000) > 500))
    frame = pd.DataFrame({"size": RANDOM.normal(size=4000), "flag": flag, "label": rare})
    dataset = from_table(table(frame.to_csv(index=False)), "file", DataOptions())
    assert dataset.content == "own/1/file/label"


def test_keels_arff():
    head = "@relation r\n@attribute Kind{up, down}\n@attribute a real [-1.0, 3.4]\n"
    head += "@attribute b integer[0,1]\n@inputs a, b\n@outputs Kind\n@data\n"
    rows = [f"{'down' if n % 3 else 'up'}, {n / 7 if n else '<null>'}, {n % 2}" for n in range(30)]
    dataset = from_table(table(head + "\n".join(rows)), "file", DataOptions(folds=2))
    assert dict(zip(dataset.classes, dataset.full_counts, strict=True)) == {"down": 20, "up": 10}


@pytest.mark.parametrize("separator", ["\t", ","])
def test_a_stray_quote_swallows_no_rows(separator):
    texts = [f"word{n}" for n in range(12)]
    texts[2], texts[8] = '"open', 'closed"'
    lines = [f"label{separator}text", *(f"ham{separator}{text}" for text in texts)]
    assert table("\r\n".join(lines)).columns[1].values.to_pylist() == texts
    two_lines = f'label{separator}text\nham{separator}"one\ntwo"\nspam{separator}three\n'
    assert table(two_lines).columns[1].values.to_pylist() == ["one\ntwo", "three"]


@pytest.mark.parametrize("header", ["comment,abuse", "remark,staff,topic,abuse"])
def test_a_header_may_end_in_the_name_of_a_class(header):
    between = "yes,web," if "staff" in header else ""
    rows = [f"late {'ab'[n % 2] * n},{between}{'fine' if n % 3 else 'abuse'}" for n in range(20)]
    assert len(table("\n".join([header, *rows]))) == len(table("\n".join(rows))) == 20
