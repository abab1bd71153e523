"""Rows find their labels, and each other, by the values of a key, whatever its header."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from readers.layouts import answers, every_reading
from sklearn.metrics import roc_auc_score

import longtail
from longtail import InputError
from longtail.readers.combine import combine
from longtail.readers.files import read_file
from longtail.readers.formats.containers import RawFile, read_table
from longtail.readers.options import Options

ROWS = 40
KEYS = {
    "names": [f"pic_{row}.png" for row in range(ROWS)],
    "numbers": [1000 + 7 * row for row in range(ROWS)],
    "row numbers": list(range(1, ROWS + 1)),
}


def cases(seed=0, key="names"):
    random = np.random.default_rng(seed)
    truth = random.permutation(np.arange(ROWS) % 4 == 0).astype(int)
    chance = (0.3 * truth + 0.7 * random.random(ROWS)).round(4)
    return pd.DataFrame({"image": KEYS[key], "label": truth, "prob": chance})


def table(name, frame, index=False):
    return read_table(RawFile(name, frame.to_csv(index=index).encode()))


def read(frame, labels=None, index=False, **options):
    labels = None if labels is None else table("labels.csv", labels, index)
    return combine([read_file(table("model.csv", frame, index), Options(**options), labels)])


def split(frame):
    return frame.drop(columns="label"), frame.drop(columns="prob")


def shuffled(frame, seed=1):
    return frame.sample(frac=1, random_state=seed).reset_index(drop=True)


def assert_reads_as(comparison, frame):
    test = comparison.runs[0].test
    assert len(test.truth) == len(frame)
    assert roc_auc_score(test.truth, test.scores[:, 1]) == approx(
        roc_auc_score(frame.label, frame.prob)
    )


def warnings(comparison):
    return {note.code for note in comparison.notes if note.level == "warning"}


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize("seed", range(8))
def test_order_headers_and_unrelated_columns_make_no_difference(seed, key):
    frame, random = cases(seed, key), np.random.default_rng(seed)
    ours, theirs = split(frame)
    ours = ours.assign(age=random.integers(1, 30, ROWS), site=random.choice(["n", "s"], ROWS))
    ours = ours.rename(columns={"image": random.choice(["image_id", "zork", "image"])})
    theirs = theirs.rename(columns={"label": random.choice(["label", "blip"])})
    ours, theirs = shuffled(ours, seed), shuffled(theirs, seed + 100) if seed % 2 else theirs
    # Under another header, the numbers 1 to 40 may be ranks, so the first answer is needed.
    found = every_reading(ours, theirs, reader=partial(read, index=seed % 3 == 0))
    assert len(found) == 1 or (key == "row numbers" and "image" not in ours)
    assert_reads_as(found[0], frame)


def test_a_real_key_beats_row_numbers_called_id():
    ours, theirs = split(cases())
    ours = shuffled(ours).assign(id=range(ROWS)).rename(columns={"image": "file"})
    assert_reads_as(read(ours, theirs.assign(id=range(ROWS))), cases())


def test_names_that_match_only_without_folders_or_extensions_are_asked_about():
    ours, theirs = split(cases())
    ours = shuffled(ours.assign(image="val/" + ours.image.str.upper()))
    theirs = theirs.assign(image=theirs.image.str[:-4])
    assert answers(ours, theirs, reader=read) == [{"key": "image"}, {"key": "none"}]
    assert_reads_as(read(ours, theirs, key="image"), cases())


def test_two_columns_can_be_a_key_together():
    frame = cases().drop(columns="image")
    frame = frame.assign(patient=np.arange(ROWS) // 4, visit=np.arange(ROWS) % 4)
    ours, theirs = split(frame)
    assert_reads_as(read(shuffled(ours), theirs, group="patient"), frame)


def test_a_truth_with_one_row_a_class_is_no_key():
    theirs = pd.DataFrame({"id": range(4), "species": ["ant", "bee", "cat", "dog"]})
    ours = pd.DataFrame({"id": range(4), "answer": ["bee", "ant", "cat", "dog"]})
    test = read(ours, theirs).runs[0].test
    assert (test.predicted == test.truth).tolist() == [False, False, True, True]


def test_a_key_that_lacks_a_row_is_refused():
    ours, theirs = split(cases())
    theirs = theirs.rename(columns={"image": "file"}).replace("pic_3.png", "other.png")
    with pytest.raises(InputError, match=r"the id 'pic_3\.png' is not in labels\.csv"):
        read(ours, theirs)


def test_two_keys_that_disagree_are_asked_about():
    ours, theirs = split(cases())
    ours = ours.rename(columns={"image": "left"}).assign(right=KEYS["names"][::-1])
    assert [each["key"] for each in answers(ours, theirs, reader=read)] == ["left", "right", "none"]
    assert_reads_as(read(ours, theirs, key="left"), cases())


def test_row_order_is_asked_about_only_when_a_shared_column_differs():
    ours, theirs = split(cases().drop(columns="image").assign(site=np.arange(ROWS) % 3 + 5))
    assert not warnings(read(ours, theirs))
    assert answers(shuffled(ours), theirs, reader=read) == [{"key": "none"}]


@pytest.mark.parametrize("second_file", [False, True])
def test_rows_repeated_whole_count_once(second_file):
    frame = cases()
    padded = pd.concat([frame, frame[:3]], ignore_index=True)
    files = (split(padded)[0], shuffled(split(frame)[1])) if second_file else (padded,)
    comparison = read(*files, index=True)
    assert_reads_as(comparison, frame)
    assert "repeated_rows" in {note.code for note in comparison.notes} - warnings(comparison)


def test_repeats_are_among_the_rows_left_out():
    padded = pd.concat([cases(), cases()[:3]])
    assert read_file(table("model.csv", padded), Options()).test.rows_left_out == 3


def test_equal_rows_with_no_id_or_of_one_group_are_different_cases():
    padded = pd.concat([cases(), cases()[:3]], ignore_index=True)
    assert_reads_as(read(padded.drop(columns="image")), padded)
    assert_reads_as(read(padded, group="image"), padded)


def compare_files(folder, *frames):
    paths = [folder / f"{number}.csv" for number in range(len(frames))]
    for frame, path in zip(frames, paths, strict=True):
        frame.to_csv(path, index=False)
    return longtail.read(*paths)


def test_an_answer_about_one_file_leaves_the_others_as_they_are(tmp_path):
    frame = cases()
    frame.rename(columns={"prob": "rf"}).assign(ours=frame.prob).to_csv(tmp_path / "a", index=False)
    frame.to_csv(tmp_path / "b", index=False)
    paths = tmp_path / "a", tmp_path / "b"
    found = every_reading(*paths, reader=longtail.read)
    assert [list(each.models) for each in found] == [["a", "b"], ["rf", "ours", "b"]]
    with pytest.raises(InputError, match="No file has a column 'orus'"):
        longtail.read(*paths, score=["rf", "orus"])


def test_files_pair_on_names_under_any_header(tmp_path):
    other = shuffled(cases()).rename(columns={"image": "zork"})
    comparison = compare_files(tmp_path, cases(), other)
    assert comparison.paired
    assert comparison.runs[1].test.scores == approx(comparison.runs[0].test.scores)


@pytest.mark.parametrize("first_id", [0, 500])
def test_files_with_equal_truths_and_other_ids_are_unpaired(tmp_path, first_id):
    frame = cases().drop(columns="image").sort_values("label")
    files = (frame.assign(id=start + np.arange(ROWS)) for start in (first_id, 1000))
    comparison = compare_files(tmp_path, *files)
    assert not comparison.paired
    assert any("ids differ" in note.message for note in comparison.notes)


def test_a_weighted_file_and_a_bare_one_are_unpaired(tmp_path):
    frame = cases()
    weighted = frame.assign(sample_weight=np.linspace(0.5, 2, ROWS))
    notes = {note.code: note.message for note in compare_files(tmp_path, weighted, frame).notes}
    assert notes["unpaired"].startswith("The files' weights differ, so the comparison is unpaired")


def test_row_numbers_and_sentences_do_not_part_files(tmp_path):
    frame = cases().drop(columns="image")
    assert compare_files(tmp_path, *(frame.assign(id=np.arange(ROWS) + s) for s in (0, 1))).paired
    reasons = ([f"{judge} says {row}" for row in range(ROWS)] for judge in "ab")
    assert compare_files(tmp_path, *(frame.assign(why=why) for why in reasons)).paired


def test_the_class_limit_reports_the_true_count():
    frame = pd.DataFrame({"label": np.arange(5000), "pred": np.arange(5000)})
    with pytest.raises(InputError, match="5,000 different values"):
        read(frame)


@pytest.mark.parametrize("header", ["response_id", "prediction_id", "reference", "target"])
@pytest.mark.parametrize("key", ["names", "numbers"])
def test_a_key_may_have_another_roles_header(header, key):
    ours, theirs = (part.rename(columns={"image": header}) for part in split(cases(key=key)))
    assert_reads_as(read(shuffled(ours), theirs.rename(columns={"label": "active"})), cases())


def test_a_key_may_have_decimals():
    ours, theirs = split(cases().assign(image=np.arange(ROWS) / 4))
    assert_reads_as(read(shuffled(ours), theirs), cases())


@pytest.mark.parametrize("key", [None, "image"])
def test_a_labels_file_may_list_a_case_twice(key):
    ours, theirs = split(cases())
    assert_reads_as(read(shuffled(ours), pd.concat([theirs[:3], theirs]), key=key), cases())


def test_a_submission_names_the_truth_among_a_solutions_columns():
    ours, theirs = split(cases())
    theirs = theirs.rename(columns={"label": "Survived"}).assign(Sex=np.arange(ROWS) % 2)
    comparison = read(shuffled(ours).rename(columns={"prob": "Survived"}), theirs)
    assert_reads_as(comparison, cases())
    assert any("Its other columns: 'Sex'." in note.message for note in comparison.notes)


def test_key_chooses_between_two_ways_to_join():
    ours, theirs = split(cases())
    ours = shuffled(ours).assign(code=KEYS["numbers"])
    theirs = theirs.assign(code=KEYS["numbers"])
    assert_reads_as(read(ours, theirs, key="image"), cases())
    by_order = cases().assign(prob=ours.prob)
    assert_reads_as(read(ours, theirs, key="code"), by_order)
    assert_reads_as(read(ours, theirs, key="none"), by_order)


def test_repeats_under_an_unknown_header_of_numbers_are_asked_about():
    frame = cases(key="numbers")
    padded = pd.concat([frame, frame[:4]])
    assert answers(padded, reader=read) == [{"key": "image"}, {"key": "none"}]
    assert_reads_as(read(padded, key="image"), frame)
    assert_reads_as(read(padded, key="none"), padded)


def test_two_columns_are_a_key_together_under_other_headers():
    frame = cases().drop(columns="image")
    ours, theirs = split(frame.assign(patient=np.arange(ROWS) // 4, visit=np.arange(ROWS) % 4))
    ours = shuffled(ours).rename(columns={"patient": "pt", "visit": "vis"})
    assert_reads_as(read(ours, theirs), frame)


def test_with_no_shared_column_rows_match_in_order_whatever_the_model_then_scores():
    ours, theirs = split(cases().drop(columns="image"))
    assert_reads_as(read(ours, theirs), cases())
    assert_reads_as(read(shuffled(ours), theirs), cases().assign(prob=shuffled(ours).prob))


def test_ids_that_were_saved_as_floats_still_join():
    ours, theirs = split(cases(key="numbers"))
    assert_reads_as(read(shuffled(ours).astype({"image": float}), theirs), cases())


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("named", [True, False])
def test_saved_series_join_on_their_index(tmp_path, header, named):
    frame = cases().set_index("image").rename_axis(None)
    for column, rows in (("prob", frame.sample(frac=1, random_state=0)), ("label", frame)):
        rows[column].rename(column if named else None).to_csv(tmp_path / column, header=header)
    assert_reads_as(longtail.read(tmp_path / "prob", labels=tmp_path / "label"), frame)


@pytest.mark.parametrize("both_classes", [True, False])
def test_the_header_of_joined_frames_is_no_case(both_classes):
    frame = cases()
    scores = np.column_stack([1 - frame.prob, frame.prob] if both_classes else [frame.prob])
    joined = pd.concat([pd.Series(frame.label.to_numpy()), pd.DataFrame(scores)], axis=1)
    assert_reads_as(read(joined), frame)
