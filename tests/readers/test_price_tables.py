"""Tables of prices, and the columns beside a file's scores, as people save them."""

import gzip
import io

import pandas as pd
import pytest
from priced import TABLE, payments, saved
from pytest import approx

import longtail
from longtail.prices import PriceTable
from longtail.readers.formats.containers import RawFile
from longtail.readers.price_tables import price_table_of, read_price_table

WRITERS = {
    "plain": lambda table, path: table.to_csv(path),
    "named corner": lambda table, path: table.rename_axis("true \\ action").to_csv(path),
    "row count": lambda table, path: table.rename_axis("class").reset_index().to_csv(path),
    "european": lambda table, path: table.to_csv(path, sep=";", decimal=",", encoding="utf-8-sig"),
    "utf-16": lambda table, path: table.to_csv(path, sep="\t", encoding="utf-16"),
    "currency": lambda table, path: table.map("${:,.2f}".format).to_csv(path),
    "title": lambda table, path: path.write_text(f"Our prices\n\n{table.to_csv()}\n"),
    "workbook": lambda table, path: table.to_excel(path.open("wb"), engine="openpyxl"),
    "parquet": lambda table, path: table.to_parquet(path),
    "parquet, named": lambda table, path: table.rename_axis("animal").to_parquet(path),
    "records": lambda table, path: (
        table.rename_axis("class").reset_index().to_json(path, orient="records")
    ),
    "gzip": lambda table, path: path.write_bytes(gzip.compress(table.to_csv().encode())),
}
NAMES = [("a", "b", "c"), ("0", "1", "2"), ("1", "2", "3"), ("target", "label", "None")]


@pytest.mark.parametrize("names", NAMES, ids=str)
@pytest.mark.parametrize("form", WRITERS)
@pytest.mark.parametrize("review", [True, False])
def test_a_table_reads_the_same_however_it_is_saved(tmp_path, form, names, review):
    table = (TABLE * 123.5).set_axis(names).set_axis([*names, "review"], axis=1)
    table = table if review else table.drop(columns="review")
    WRITERS[form](table, tmp_path / "prices")
    assert read_price_table(RawFile.from_path(tmp_path / "prices")) == price_table_of(
        table.round(2), names
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",a,b\na,0,\nb,5,0\n", "The price of 'b' for a true 'a' is empty"),
        (",a,b\na,0,-1\nb,5,0\n", "The price of 'b' for a true 'a' is -1"),
        (",a,b\na,0,lots\nb,5,0\n", "row 2, column 'b': 'lots' is no price"),
        (",a,b\na,0,1\na,5,0\n", "more than one row for 'a'"),
        (",a,a\na,0,1\nb,5,0\n", "more than one column for 'a'"),
        ("true,a,b\na,1,0\nb,0,6\n", "look like gains"),
        ("true,pred,cost\na,b,1\na,b,2\nb,a,1\n", "more than one price of 'b' for a true 'a'"),
        ("true,pred,cost\na,b,1\nb,a,1\nc,a,1\n", "price of 'c' for a true 'a' is empty"),
        ("0,1\n5,0\n", "does not name its rows and columns"),
        ("class,price\na,1\nb,5\n", "at least two actions"),
        ("y,p,q\n" + "a,0.5,0.5\n" * 3000, "a row for each class, and not for each case"),
    ],
    ids=lambda text: text[:25],
)
def test_a_bad_table_is_refused_with_its_cause(text, message):
    with pytest.raises(longtail.InputError, match=f"^p.csv.*{message}"):
        read_price_table(RawFile("p.csv", text.encode()))


def figures(read):
    report = longtail.compare(read, cost="amount:40", by="region")
    return report.segments[["rows", "cost"]].to_numpy()


def test_columns_may_be_in_any_file_and_follow_their_rows(tmp_path):
    rows = payments(rows=400)
    expected = figures(longtail.read(saved(rows, tmp_path / "whole.csv")))
    scores = saved(rows[["id", "p_fraud"]], tmp_path / "m.csv")
    labels = saved(rows.drop(columns="p_fraud").iloc[::-1], tmp_path / "labels.csv")
    assert figures(longtail.read(scores, labels=labels)) == approx(expected)

    bare = saved(rows[["id", "actual", "p_fraud"]].iloc[::-1], tmp_path / "bare.csv")
    assert figures(longtail.read(bare, tmp_path / "whole.csv"))[:4] == approx(expected)

    unlabelled = payments(1, 50).assign(actual=None, amount=None, id=lambda f: "u" + f.id)
    untidy = pd.concat([unlabelled, rows.assign(amount=rows.amount.map("${:,.2f}".format))])
    untidy = untidy.rename(columns={"amount": "Amount "})
    assert figures(longtail.read(saved(untidy, tmp_path / "untidy.csv"))) == approx(expected)

    stack = pd.concat([rows.assign(model="a"), rows.iloc[::-1].assign(model="b")])
    assert figures(longtail.read(saved(stack, tmp_path / "stack.csv")))[4:] == approx(expected)


def test_a_missing_amount_is_named_by_its_row(tmp_path):
    rows = payments(rows=50)
    rows.loc[[7, 9], "amount"] = None
    with pytest.raises(
        longtail.InputError, match="row 9, column 'amount': an empty cell is no price"
    ):
        figures(longtail.read(saved(rows, tmp_path / "m.csv")))


def test_the_true_classes_may_be_in_a_later_column():
    table = read_price_table(RawFile("p.csv", b"review,fraud,ok,true\n5,20,0,ok\n5,0,400,fraud\n"))
    assert (table.classes, table.actions) == (("ok", "fraud"), ("review", "fraud", "ok"))
    assert table.cells == ((5, 20, 0), (5, 0, 400))


LOANS = PriceTable(("paid", "late"), ("paid", "late"), ((0, 1), (6, 0)))


@pytest.mark.parametrize(
    "text",
    [
        "predicted,paid,late\npaid,0,6\nlate,1,0\n",
        "Prediction \\ Actual,paid,late\npaid,0,6\nlate,1,0\n",
        "actual / predicted,paid,late\npaid,0,1\nlate,6,0\n",
        ",actual_paid,actual_late\npaid,0,6\nlate,1,0\n",
        ",paid (true),late (true)\nPredicted paid,0,6\nPredicted late,1,0\n",
        "class,pred_paid,pred_late\npaid,0,1\nlate,6,0\n",
        "truth,estimate,cost\npaid,late,1\nlate,paid,6\n",
        "cost,predicted,actual\n$0,paid,paid\n$1,late,paid\n$6,paid,late\n$0,late,late\n",
    ],
)
def test_the_headers_say_which_way_round_a_table_is(text):
    assert read_price_table(RawFile("p.csv", text.encode())) == LOANS
    frame = pd.read_csv(io.StringIO(text)).rename(columns={"Unnamed: 0": ""})
    assert price_table_of(frame, ("late", "paid")) == LOANS


def test_a_long_table_of_numbered_classes_and_a_review():
    text = b"actual,predicted,cost\n0,1,1\n1,0,6\n0,review,0.5\n1,review,0.5\n"
    table = read_price_table(RawFile("p.csv", text))
    assert (table.actions, table.cells) == (("0", "1", "review"), ((0, 1, 0.5), (6, 0, 0.5)))


@pytest.mark.parametrize(
    "text",
    [b"a,b,cost\nlate,paid,1\npaid,late,6\n", b"true,true_paid,true_late\npaid,0,6\nlate,1,0\n"],
)
def test_it_asks_which_way_round_where_the_headers_do_not_say(text):
    with pytest.raises(longtail.InputError, match="cost_rows='true'\n  cost_rows='predicted'"):
        read_price_table(RawFile("p.csv", text))
    assert read_price_table(RawFile("p.csv", text), rows="predicted") == LOANS
