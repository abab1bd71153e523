"""Tables whose rows are several models', or are for training, validation and testing."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from readers.layouts import Binary, answers, every_reading, figures, read, warnings
from sklearn.metrics import roc_auc_score

from longtail import InputError

ROWS = 60
B = Binary(0, ROWS)
FIRST = pd.DataFrame({"id": B.ids, "label": B.truth, "prob": B.chance})
SECOND = FIRST.assign(prob=B.rival)


def auc(frame):
    return approx(roc_auc_score(frame.label, frame.prob))


def aucs(comparison):
    return [found["roc_auc"] for found in figures(comparison)]


def in_long_format(column, names):
    parts = zip((FIRST, SECOND), names, strict=True)
    return pd.concat([part.assign(**{column: name}) for part, name in parts])


@pytest.mark.parametrize(
    ("column", "values", "names"),
    [
        ("model", "ab", ["a", "b"]),
        ("candidate", "ab", ["a", "b"]),
        ("score_type", "ab", ["a", "b"]),
        ("lr", (0.1, 0.01), ["lr=0.1", "lr=0.01"]),
        ("smote", (0, 1), ["smote=0", "smote=1"]),
    ],
)
@pytest.mark.parametrize("dropped", [[], ["id"]], ids=["ids", "no ids"])
def test_a_long_tables_models_are_split_and_paired(column, values, names, dropped):
    comparison, *others = every_reading(in_long_format(column, values).drop(columns=dropped))
    assert bool(others) == (column != "model")
    assert list(comparison.models) == names
    assert aucs(comparison) == [auc(FIRST), auc(SECOND)]
    assert comparison.paired


def test_a_tuning_grid_is_split_by_all_its_columns():
    parts = [in_long_format("kernel", ("rbf", "poly")).assign(C=cost) for cost in (1, 10)]
    comparison, *_ = every_reading(pd.concat(parts))
    assert len(comparison.models) == 4
    assert aucs(comparison) == [auc(FIRST), auc(SECOND)] * 2


def test_model_column_overrides_the_guess():
    frame = in_long_format("candidate", "ab")
    assert aucs(read(frame, model_column=("none",))) == [auc(frame)]
    halves = FIRST.assign(arm=np.repeat(["a", "b"], ROWS // 2))
    assert aucs(read(halves)) == [auc(FIRST)]
    comparison = read(halves, model_column=("arm",))
    assert aucs(comparison) == [auc(FIRST[: ROWS // 2]), auc(FIRST[ROWS // 2 :])]
    assert not comparison.paired


@pytest.mark.parametrize(
    "stray", [{"id": "Total", "prob": 60.2}, {**FIRST.iloc[0], "model": "bb"}], ids=["sum", "typo"]
)
def test_a_stray_row_in_a_long_table_is_named(stray):
    frame = pd.concat([in_long_format("model", "ab"), pd.DataFrame([stray])])
    with pytest.raises(InputError, match=r"row 122: by 'model', '.*' would be a model with 1 row"):
        read(frame)


def test_a_long_table_gives_one_reason_for_its_positive_class():
    frame = in_long_format("model", "ab")
    frame["label"] = np.where(frame.label == frame.label.mode()[0], "fair", "fraud")
    (said,) = (note.message for note in read(frame).notes if note.code == "positive_class")
    assert said.count("the positive class is") == 1
    assert "'fraud' (the rarer class)" in said


POOLED = {
    "other rows for each": FIRST.assign(model=np.repeat(["a", "b"], ROWS // 2)),
    "shuffled, with no ids": in_long_format("way", "ab")
    .drop(columns="id")
    .sample(frac=1, random_state=0),
    "no names": pd.concat([FIRST, SECOND]).rename(columns={"id": "image"}),
    "no names and no ids": pd.concat([FIRST, SECOND]).drop(columns="id"),
    "a flag that may be a blood test": FIRST.assign(test=np.arange(ROWS) % 2),
    "training rows only": FIRST.assign(split="train"),
    "a third split": FIRST.assign(sample=np.tile(["train", "test", "oot"], ROWS // 3)),
    "a split in Korean": FIRST.assign(split=np.tile(["학습", "평가"], ROWS // 2)),
    "training rows and others": FIRST.assign(period=np.tile(["train", "oot"], ROWS // 2)),
    "seeds, with no ids": in_long_format("seed", (0, 1))
    .drop(columns="id")
    .sample(frac=1, random_state=0),
    "an unknown split": FIRST.assign(split=np.tile(["oof", "test"], ROWS // 2)),
}


@pytest.mark.parametrize("frame", POOLED.values(), ids=POOLED)
def test_rows_are_never_pooled_unasked(frame):
    assert answers(frame)
    assert [auc(frame)] in map(aucs, every_reading(frame))


def test_folds_are_one_models_rows():
    comparison = read(FIRST.assign(fold=np.arange(ROWS) % 5))
    assert aucs(comparison) == [auc(FIRST)]
    assert not warnings(comparison)


def test_a_split_column_gives_each_model_its_validation_and_test_rows():
    frame = in_long_format("model", "ab").assign(
        part=np.tile(["train", "Val", "test"], 2 * ROWS // 3)
    )
    comparison = read(frame)
    assert aucs(comparison) == [auc(FIRST[2::3]), auc(SECOND[2::3])]
    for run, chance in zip(comparison.runs, (B.chance, B.rival), strict=True):
        assert run.validation.scores[:, 1] == approx(chance[1::3])
    assert aucs(read(frame, split_column="none")) == [auc(FIRST), auc(SECOND)]


@pytest.mark.parametrize(("header", "first_tested"), [("is_test", 1), ("is_train", 0)])
def test_a_flag_may_be_the_split(header, first_tested):
    frame = FIRST.assign(**{header: np.arange(ROWS) % 2})
    assert (
        aucs(read(frame)) == aucs(read(frame, split_column=header)) == [auc(FIRST[first_tested::2])]
    )


def test_eval_beside_test_is_for_validation():
    comparison = read(FIRST.assign(split=np.tile(["train", "eval", "test"], ROWS // 3)))
    assert aucs(comparison) == [auc(FIRST[2::3])]
    assert len(comparison.runs[0].validation.truth) == ROWS // 3


def test_a_stage_of_dev_and_test_may_be_no_split():
    found = every_reading(FIRST.assign(stage=np.tile(["dev", "test"], ROWS // 2)))
    assert list(map(aucs, found)) == [[auc(FIRST[1::2])], [auc(FIRST)]]


def test_repeats_of_a_cross_validation_are_one_models_and_resampled_by_case():
    (comparison, _) = every_reading(in_long_format("id2", ("Repeat1", "Repeat2")))
    assert aucs(comparison) == [auc(pd.concat([FIRST, SECOND]))]
    assert len(set(comparison.cases.groups)) == ROWS


def test_one_persons_rows_are_a_group_unless_told_otherwise():
    frame = FIRST.assign(patient_id=np.arange(ROWS) // 4)
    assert read(frame).cases.groups.tolist() == frame.patient_id.tolist()
    assert read(frame, group="none").cases.groups is None


def test_several_models_tallies_are_split_where_each_has_the_same_classes():
    rows = ["a,0,0,90", "a,0,1,5", "a,1,0,3", "a,1,1,2", "b,0,0,80", "b,0,1,15", "b,1,1,5"]
    comparison, _ = every_reading("\n".join(["way,actual,predicted,count", *rows]))
    assert figures(comparison) == [{"accuracy": approx(0.92)}, {"accuracy": approx(0.85)}]


def test_a_named_split_column_must_name_splits():
    with pytest.raises(InputError, match="holds 'north' and 'south'"):
        read(FIRST.assign(region=np.tile(["north", "south"], ROWS // 2)), split_column="region")


def test_one_row_for_each_case_and_class_is_refused():
    frame = pd.concat([FIRST.assign(of=1), FIRST.assign(of=0, prob=1 - B.chance)])
    with pytest.raises(InputError, match="Pivot it"):
        read(frame)


def test_validation_rows_take_their_labels_from_a_second_file():
    other = Binary(1, ROWS)
    scores = pd.DataFrame({"id": other.ids, "prob": other.chance})
    labels = pd.DataFrame({"id": other.ids, "label": other.truth})[::-1]
    (run,) = read(FIRST, None, scores, labels).runs
    assert run.validation.truth.tolist() == other.truth.tolist()
    assert run.validation.scores[:, 1] == approx(other.chance)
    with pytest.raises(InputError, match="`validation_labels`"):
        read(FIRST, None, scores)
