"""Prices and segments on Your models, in a real browser."""

import numpy as np
import pandas as pd
from browsing import choose, click, query, settle, upload
from playwright.sync_api import expect

from benchmarks.harness import visit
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


def test_a_typed_price_changes_the_actions_and_back_undoes_it(page, server):
    with_a_table(page, server)
    grid = page.get_by_test_id("stDataFrame")
    grid.scroll_into_view_if_needed()
    grid.click(position={"x": 20, "y": 88})  # the name of the second row
    page.keyboard.press("ArrowRight", delay=100)
    page.keyboard.press("Enter")
    page.locator("#portal input").fill("9")
    page.keyboard.press("Enter")
    # Calling a dog a cat is now so dear that cats and dogs are both called dogs.
    expect(page.get_by_text("choosing 'dog' for 20 rows of 'cat'")).to_be_visible()
    assert prices(page).cells[1] == (9, 0, 1)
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
