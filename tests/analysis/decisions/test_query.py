"""Links in somebody's slides must go on meaning the same."""

from urllib.parse import parse_qs, urlencode

import pytest

from longtail.analysis.decisions.goals import MAXIMIZABLE
from longtail.analysis.decisions.query import read_query, write_query
from longtail.analysis.decisions.request import SETTINGS, Request
from longtail.prices import PriceTable

RELEASED = {
    "": {},
    "goal=f1": {"maximize": "f1"},
    "goal=f-beta": {"maximize": "f2"},
    "goal=f-beta&beta=0.5": {"maximize": "f0.5"},
    "goal=balanced": {"maximize": "balanced_accuracy"},
    "goal=recall": {"min_recall": 0.9},
    "goal=recall&target=0.8&confident=1": {"min_recall": 0.8, "confident": True},
    "goal=precision&confident=1": {"min_precision": 0.9},
    "goal=specificity": {"min_specificity": 0.99},
    "goal=budget": {"flag_share": 0.05},
    "goal=cost": {"cost": (10, 1)},
    "goal=cost&miss=20&alarm=3": {"cost": (20, 3)},
    "goal=forum&target=0.5": {"min_precision": 0.95, "confident": False},
    "goal=service": {"min_recall": 0.95, "confident": False},
    "goal=budget&confident=0": {"flag_share": 0.05, "confident": False},
    "miss=20&beta=3&target=0.5&threshold=0.3": {"threshold": 0.3},
    "positive=a&positive=b&prevalence=0.1": {"positive": ("a", "b"), "prevalence": 0.1},
    "assume=a%3D1,b%3D2&tau=0&deployment=reversed": {
        "assume": {"a": 1, "b": 2},
        "tau": 0,
        "deployment": "reversed",
    },
    "shift=1&metric=mcc&model=plain&seed=2": {
        "best_shift": True,
        "metric": "mcc",
        "model": "plain",
        "seed": 2,
    },
}


@pytest.mark.parametrize("link", RELEASED)
def test_released_links(link):
    address = read_query(parse_qs(link))
    assert (address.request, address.faults) == (Request(**RELEASED[link]), {})


@pytest.mark.parametrize(
    ("link", "options", "ignored"),
    [
        ("goal=f1&threshold=0.3", {"maximize": "f1"}, {"threshold"}),
        ("goal=f1&shift=1", {"maximize": "f1"}, {"shift"}),
        ("goal=recall&target=90", {"min_recall": 0.9}, {"target"}),
        (
            "goal=best&tau=nan&metric=cost&threshold=0.2",
            {"threshold": 0.2},
            {"goal", "tau", "metric"},
        ),
    ],
)
def test_what_makes_no_sense_takes_its_default_and_is_reported(link, options, ignored):
    address = read_query(parse_qs(link))
    assert (address.request, set(address.faults)) == (Request(**options), ignored)


WRITTEN = [
    {"min_precision": 0.95, "confident": False},
    *RELEASED.values(),
    *({"maximize": metric} for metric in (*MAXIMIZABLE, "f0.123456789")),
    {"min_recall": 1, "confident": False},
    {"min_precision": 1 / 3, "cost": (20, 0)},
    {"threshold": 1e-9, "cost": "amount:20"},
    {"cost": "amount:20:0", "by": ["region", "a & b, c"], "metric": "relative_cost"},
    {"cost": PriceTable(("a,b", "c"), ("pass", "block"), ((0, 1.5), (20, 0)))},
    {"assume": "estimate", "calibrate": True, "deployment": {"<=50K": 3, "a,b": 0.1}},
]


@pytest.mark.parametrize("options", WRITTEN, ids=str)
def test_a_written_address_reads_back_as_its_request(options):
    request = Request(**options)
    address = read_query(parse_qs(urlencode(write_query(request), doseq=True)))
    assert (address.request, address.faults) == (request, {})


def test_every_setting_is_written_and_two_prices_alone_are_their_goal():
    assert set().union(*WRITTEN) == set(SETTINGS)
    assert write_query(Request(cost="amount:20")) == parse_qs("goal=cost&miss=amount&alarm=20")
