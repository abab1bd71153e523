"""A result reads back the same however it is written, and a bad file gets one useful message."""

import gzip
import io
import json
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from readers.layouts import answers

import longtail
from longtail import InputError
from longtail.readers import limits
from longtail.readers.combine import combine
from longtail.readers.files import read_file
from longtail.readers.formats.containers import RawFile, read_table
from longtail.readers.options import Options
from longtail.readers.predicted.checks import check_readings

CLASS_SETS = [
    ("cat", "dog"),
    ("0", "1"),
    ("1", "2", "10"),
    ("NA", "None", "some"),
    ("None", "fraud"),
    ("big cat", "dog", "emu"),
]
ACCENTED = {"cp949": ("고양이", "개", "말"), "cp1252": ("café", "thé", "œuf")}


def read(data, **options):
    table = read_table(RawFile("f", data.encode() if isinstance(data, str) else data))
    file = read_file(table, Options(**options))
    check_readings([file.test], Options(**options))
    return combine([file])


def sample(seed, classes):
    random = np.random.default_rng(seed)
    truth = random.permutation(np.arange(30) % len(classes))
    return np.array(classes)[truth], pd.DataFrame(
        random.dirichlet(np.ones(len(classes)), 30), columns=classes
    )


def assert_holds(comparison, truth, chances):
    (run,) = comparison.runs
    assert set(comparison.classes) == set(chances.columns)
    assert np.array(comparison.classes)[run.test.truth].tolist() == truth.tolist()
    assert run.test.kind == "probability"
    np.testing.assert_allclose(run.test.scores, chances[list(comparison.classes)], atol=1e-9)


LAYOUTS = {
    "pandas": ("y_true", None, "proba_{}"),
    "tidymodels": ("species", ".pred_class", ".pred_{}"),
    "caret": ("obs", "pred", "{}"),
    "mlr3": ("truth", "response", "prob.{}"),
    "pycaret": ("species", "prediction_label", "prediction_score_{}"),
    "knime": ("species", "Prediction (species)", "P (species={})"),
    "mljar": ("target", None, "prediction_{}"),
    "openml": ("correct", "prediction", "confidence.{}"),
}


def laid_out(layout, truth, chances):
    truth_name, predicted, pattern = LAYOUTS[layout]
    frame = chances.rename(columns=pattern.format).assign(**{truth_name: truth})
    return frame.assign(**{predicted: chances.idxmax(axis=1)}) if predicted else frame


@pytest.mark.parametrize("layout", LAYOUTS)
@given(
    seed=st.integers(0, 9999),
    classes=st.sampled_from(CLASS_SETS),
    dialect=st.sampled_from(
        [(",", "."), (";", "."), (";", ","), ("\t", "."), ("\t", ","), (" ", ".")]
    ),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", *ACCENTED]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    zipped=st.booleans(),
)
def test_any_layout_separator_encoding_and_column_order(
    layout, seed, classes, dialect, encoding, line_end, zipped
):
    truth, chances = sample(seed, ACCENTED.get(encoding, classes))
    frame = laid_out(layout, truth, chances).sample(frac=1, axis=1, random_state=seed)
    text = frame.to_csv(
        sep=dialect[0], decimal=dialect[1], lineterminator=line_end, index=dialect[0] != " "
    )
    data = text.encode(encoding)
    assert_holds(read(gzip.compress(data) if zipped else data), truth, chances)


def written(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


CONTAINERS = {
    "xlsx": lambda f: written(lambda b: f.to_excel(b, startrow=2, startcol=1)),
    "parquet": lambda f: written(f.to_parquet),
    "jsonl": lambda f: f.to_json(orient="records", lines=True, double_precision=15),
    **{
        f"json {orient}": lambda f, orient=orient: f.to_json(orient=orient, double_precision=15)
        for orient in ("records", "columns", "split", "index")
    },
    "npz": lambda f: written(lambda b: np.savez(b, **{name: f[name].tolist() for name in f})),
    "title and blank rows": lambda f: "Model results\n\n" + f.to_csv().replace("\n", "\n\n"),
}


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("classes", CLASS_SETS)
def test_any_container(container, classes):
    truth, chances = sample(0, classes)
    assert_holds(read(CONTAINERS[container](laid_out("mlr3", truth, chances))), truth, chances)


def test_scores_inside_one_cell():
    truth, chances = sample(0, ("0", "1", "2"))
    rows = chances.to_numpy().tolist()
    spark = {
        "label": truth.astype(float),
        "rawPrediction": np.log(rows).tolist(),
        "probability": rows,
    }
    assert_holds(read(pd.DataFrame(spark).to_csv()), truth, chances)
    printed = {"y_true": truth, "scores": [str(row).replace(",", "") for row in rows]}
    assert_holds(read(pd.DataFrame(printed).to_csv()), truth, chances)
    by_score = [
        {"label": label, "output": [{"label": c, "score": p} for c, p in row.sort_values().items()]}
        for label, (_, row) in zip(truth, chances.iterrows(), strict=True)
    ]
    assert_holds(read(json.dumps(by_score)), truth, chances)


@given(st.integers(0, 9999), st.sampled_from(CLASS_SETS))
def test_the_order_of_rows_and_columns_changes_no_metric(seed, classes):
    frame = laid_out("pandas", *sample(seed, classes))
    shuffled = frame.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    tables = [longtail.compare(read(each.to_csv())).table for each in (frame, shuffled)]
    pd.testing.assert_frame_equal(*tables)


@pytest.mark.parametrize(
    ("text", "kind", "positive"),
    [
        ("y,p\n0,0.2\n1,0.7\n1.0,0.9", "probability", "1"),
        ("y,p\nham,20%\nspam,70%\nham,9%", "probability", "spam"),
        ("y,p_ham\nham,0.8\nspam,0.3\nham,0.9", "probability", "ham"),
        ("정답,정상확률\n정상,0.8\n사기,0.3\n정상,0.9", "probability", "정상"),
        ("y,margin\nno,-2.5\nyes,1.5\nyes,0.2", "score", "yes"),
        ("y,logit\nno,-2.5\nyes,1.5\nno,0.2", "logit", "yes"),
        ("y,a,b\na,2.5,-1.5\nb,0.1,3.5\na,1.5,0.5", "logit", "b"),
        ("y,a,b\na,-0.105,-2.303\nb,-1.609,-0.223\na,-0.693,-0.693", "log-probability", "b"),
        ("y,prediction_label,prediction_score\na,a,0.5\nb,c,0.4\nc,c,0.9", "confidence", None),
        ("actual,predicted\na,a\nb,c\nc,c", "label", None),
    ],
)
def test_kind_and_positive_class(text, kind, positive):
    comparison = read(text)
    assert (comparison.first.test.kind, comparison.positive) == (
        kind,
        (positive,) if positive else (),
    )
    assert "read_as" in {note.code for note in comparison.notes}


def test_a_binary_winners_confidence_is_not_the_positives_probability():
    test = read("y,prediction_label,prediction_score\n0,0,0.9\n1,1,0.8\n1,0,0.6").first.test
    assert test.scores[:, 1] == approx([0.1, 0.8, 0.4])


def test_rows_without_a_label_are_counted_and_kept_for_estimating():
    comparison = read("y,p\n0,0.2\n,0.5\n1,0.7\nNA,0.6")
    assert comparison.first.test.truth.tolist() == [0, 1]
    assert comparison.first.unlabelled[:, 1] == approx([0.5, 0.6])
    assert any("left out 2 rows" in note.message for note in comparison.notes)


def test_one_column_for_each_model():
    assert list(read("id,y,forest,net\n1,0,0.2,0.3\n2,1,0.7,0.6").models) == ["forest", "net"]


def test_files_are_joined_on_ids_or_said_to_be_unpaired(tmp_path):
    files = {
        "a": "id,y,p\nx,0,0.1\ny,1,0.8\nz,0,0.3",
        "b": "id,y,p\nz,0,0.4\nx,0,0.2\ny,1,0.9",
        "c": "y,p\n1,0.6\n0,0.5",
        "scores": "id,p\nz,0.4\nx,0.2\ny,0.9",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    joined = longtail.read(tmp_path / "a", tmp_path / "b")
    assert joined.paired and joined.models["b"][0].test.scores[:, 1] == approx([0.2, 0.9, 0.4])
    assert "unpaired" in {note.code for note in longtail.read(tmp_path / "a", tmp_path / "c").notes}
    assert longtail.read(tmp_path / "scores", labels=tmp_path / "a").first.test.truth.tolist() == [
        0,
        0,
        1,
    ]


def test_a_lone_score_may_be_for_the_negative_class():
    text = "y,score\nlegit,0.9\nfraud,0.2\nlegit,0.7"
    assert answers(text, reader=read) == [{"score_class": "legit"}, {"allow_backwards": True}]
    assert longtail.compare(read(text, allow_backwards=True)).table.loc["f", "roc_auc"] == 0
    report = longtail.compare(read(text, score_class="legit"))
    assert report.table.loc["f", "roc_auc"] == 1 and report.rule()["positive"] == ["fraud"]


def test_validation_files_in_another_order_are_refused(tmp_path):
    rf, gbm, rf_val, gbm_val = paths = [
        tmp_path / f"{name}.csv" for name in ("rf_test", "gbm_test", "rf_val", "gbm_val")
    ]
    for path in paths:
        path.write_text("y,p\n0,0.2\n1,0.7")
    assert longtail.read(rf, gbm, validation=[rf_val, gbm_val]).first.validation
    with pytest.raises(InputError, match="but is named like"):
        longtail.read(rf, gbm, validation=[gbm_val, rf_val])


def torch_style(buffer):
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("archive/data.pkl", pickle.dumps([1]))


BAD_FILES = {
    "empty": (b"", "is empty"),
    "header only": ("y,p\n", "no rows"),
    "word for a score": (
        "y,p\n0,0.1\n\n1,oops\n0,0.2",
        "row 4, column 'p': 'oops' is not a number",
    ),
    "missing score": ("y,p\n0,0.1\n1,\n0,0.2", "row 3, column 'p': an empty cell"),
    "infinite score": ("y,score\n0,0.1\n1,inf\n0,0.2", "row 3, column 'score'"),
    "short row": ("id,y,p\n1,0,0.1\n2,1\n3,0,0.2", "row 3: expected 3 cells"),
    "no truth": ("predict,p0,p1\n0,0.9,0.1\n1,0.2,0.8", "`labels`"),
    "Kaggle submission": ("id,target\n1,0.15\n2,0.83\n3,0.4", "`labels`"),
    "two truths": ("sex,ill,p\nm,yes,0.1\nf,no,0.8\nm,no,0.3", r"\n  truth='sex'.*\n  truth='ill'"),
    "class without a column": ("y,a,b\na,0.9,0.1\nb,0.2,0.8\nc,0.5,0.5", "true class 'c'"),
    "one class": ("y,p\ncat,0.1\ncat,0.8", "every row of 'y' is 'cat'"),
    "cut JSON": ('[{"y": 1, "p": 0.', "not valid JSON"),
    "commented JSON": ('// results\n[{"y": 1, "p": 0.5}]', "line 1, character 1: not valid JSON"),
    "cut gzip": (gzip.compress(b"y,p\n0,0.1\n" * 50)[:-9], "damaged or cut short"),
    "picture": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not a table"),
    "pickle": (pickle.dumps([1]), "never loads pickles"),
    "torch file": (written(torch_style), "never loads pickles"),
    "object array": (written(lambda b: np.savez(b, y=np.array([{}]))), "never loads pickles"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_names_itself_the_place_and_the_fix(name):
    data, message = BAD_FILES[name]
    with pytest.raises(InputError, match=f"^f.*{message}"):
        read(data)


@pytest.mark.parametrize("container", ["parquet", "npz", "jsonl", "xlsx", "title and blank rows"])
@given(st.data())
def test_a_corrupted_file_is_read_or_refused_but_never_crashes(container, choices):
    data = CONTAINERS[container](laid_out("mlr3", *sample(0, ("cat", "dog"))))
    data = bytearray(data.encode() if isinstance(data, str) else data)
    place = choices.draw(st.integers(0, 999)) * len(data) // 1000
    data[place : place + choices.draw(st.sampled_from([1, 20, 10**6]))] = choices.draw(
        st.binary(max_size=3)
    )
    try:
        assert len(read(bytes(data)).classes) >= 2
    except InputError as error:
        assert str(error).startswith("f")


@pytest.mark.parametrize(
    ("limit", "data"),
    [
        ("MAX_BYTES", gzip.compress(b"y,p\n" + b"0,0.1\n1,0.9\n" * 1000)),
        (
            "MAX_BYTES",
            written(lambda b: np.savez_compressed(b, y=np.zeros(9000), p=np.zeros(9000))),
        ),
        ("MAX_ROWS", "y,p\n" + "0,0.1\n1,0.9\n" * 1000),
        ("MAX_CELLS", written(pd.DataFrame({"y": [0, 1] * 500, "p": 0.5}).to_parquet)),
        ("MAX_CLASSES", "y,pred\n" + "".join(f"{i},{i}\n" for i in range(1500)) * 2),
    ],
    ids=["gzip", "npz", "rows", "cells", "classes"],
)
def test_limits_count_what_is_unpacked(monkeypatch, limit, data):
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(InputError, match="the limit"):
        read(data)
