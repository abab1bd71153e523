"""Prices and segments on Your models, in a real browser."""

import io

import numpy as np
import pandas as pd
import pytest
from browsing import choose, click, query, settle, upload
from playwright.sync_api import expect
from pytest import approx

from benchmarks.harness import visit
from longtail.examples.files import EXAMPLE_SETS
from longtail.prices import PriceTable

PETS = pd.DataFrame(
    {
        "y_true": ["cat", "dog", "fox"] * 20,
        "p_cat": [0.6, 0.5, 0.1] * 20,
        "p_dog": [0.3, 0.4, 0.1] * 20,
        "p_fox": [0.1, 0.1, 0.8] * 20,
        "site": np.repeat(["north", "south"], 30),
    }
)


def with_a_table(page, server):
    visit(page, f"{server.url}/models?open=prices,segments")
    upload(page, {"pets.csv": PETS.to_csv(index=False).encode()})
    settle(page)
    click(page, "A table of classes and actions")
    expect(page.get_by_text("costs 0.333 a case").first).to_be_visible()
    settle(page)


def prices(page):
    settle(page)
    return PriceTable.from_text(query(page)["cost"][0])


def upload_prices(page, text):
    settle(page)
    box = page.get_by_test_id("stFileUploader").filter(has_text="Or a file of prices")
    file = {"name": "prices.csv", "mimeType": "text/csv", "buffer": text.encode()}
    box.locator("input[type=file]").set_input_files(file)


@pytest.mark.journey
def test_a_typed_price_changes_the_actions_and_back_undoes_it(page, server):
    with_a_table(page, server)
    grid = page.get_by_test_id("stDataFrame")
    grid.scroll_into_view_if_needed()
    grid.click(position={"x": 20, "y": 88})  # the name of the second row
    page.keyboard.press("ArrowRight", delay=100)
    page.keyboard.press("Enter")
    page.locator("#portal textarea").fill("500,5")
    page.keyboard.press("Enter")
    # Calling a dog a cat is now so dear that cats and dogs are both called dogs.
    expect(page.get_by_text("choosing 'dog' for 20 rows of 'cat'")).to_be_visible()
    assert prices(page).cells[1] == (500.5, 0, 1)
    assert "500,5" in grid.locator("td").all_text_contents()  # what the canvas has drawn
    page.go_back()
    expect(page.get_by_text("choosing 'cat' for 20 rows of 'dog'")).to_be_visible()


def test_a_bad_file_of_prices_loses_nothing_and_a_good_one_fills_the_grid(page, server):
    with_a_table(page, server)
    before = prices(page)
    upload_prices(page, "true,cat,dog,fox\ncat,0,1,1\ndog,1,0,1\n")
    expect(page.get_by_text("no row for 'fox'")).to_be_visible()
    assert prices(page) == before

    upload_prices(page, "true,fox,dog,cat,review\nfox,0,5,5,2\ndog,5,0,5,2\ncat,5,5,0,2\n")
    expect(page.get_by_text("sends 33.3% of cases to review").first).to_be_visible()
    choose(page, "Segments", "site")
    expect(page.get_by_text("Every segment is too small to judge")).to_be_visible()
    assert query(page)["by"] == ["site"]


def test_a_table_outlasts_a_threshold_and_being_switched_off(page, server):
    with_a_table(page, server)
    upload_prices(page, "true,cat,dog,fox\ncat,0,1,2\ndog,3,0,4\nfox,5,6,0\n")
    expect(page.get_by_text("costs 0.333 a case").first).to_be_visible()
    typed = prices(page)
    assert typed.cells[2] == (5, 6, 0)
    expect(page.get_by_role("button", name="Choose a threshold")).to_have_count(0)
    for _ in range(2):
        click(page, "A table of classes and actions")
        settle(page)
    assert prices(page) == typed

    click(page, "Threshold")
    expect(page.get_by_text("this page's rule ignores the prices")).to_be_visible()
    click(page, "Best F1")
    expect(page.get_by_text("The table of prices is not used here")).to_be_visible()
    click(page, "Your models")
    settle(page)
    page.get_by_text("What do its mistakes cost?").click()
    settle(page)
    click(page, "A table of classes and actions")
    assert prices(page) == typed and "goal" not in query(page)


def with_the_example(page, server):
    visit(page, f"{server.url}/models")
    page.get_by_text("a review queue and regions").click()
    expect(page.get_by_text("wins on cost")).to_be_visible()
    settle(page)


def test_a_slip_among_the_prices_loses_none_of_them(page, server):
    with_the_example(page, server)
    before, box = query(page), page.get_by_label("Review cost")
    for slip in ("$5", "-5"):
        box.fill(slip)
        box.press("Enter")
        settle(page)
        expect(page.get_by_text("Review cost: ")).to_be_visible()
        expect(box).to_have_value(slip)
        assert query(page) == before
    box.fill("4")
    box.press("Enter")
    expect(page.get_by_text("Review cost: ")).to_have_count(0)
    for _ in range(2):
        settle(page)
        click(page, "A miss and a false alarm")
    settle(page)
    assert query(page) == before | {"review": ["4"]}

    choose(page, "Miss cost by", "Fixed")
    settle(page)
    amounts = pd.read_csv(io.BytesIO(EXAMPLE_SETS[0].files()["linear.csv"]))["amount"]
    assert float(query(page)["miss"][0]) == approx(amounts.mean(), rel=0.005)


def test_the_threshold_page_opens_on_the_model_that_costs_the_least(page, server):
    with_the_example(page, server)
    click(page, "Threshold")
    expect(page.get_by_text("Download the rule for rebalanced-net")).to_be_visible()
    expect(page.get_by_role("combobox", name="Model on this page")).to_have_value("rebalanced-net")
