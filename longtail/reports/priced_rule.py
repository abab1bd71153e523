"""The parts of an exported rule in which prices decide. Only such a rule has version 2."""

from typing import Any

from longtail.analysis.decisions.pricing import TIE, ErrorPricing, Pricing, TablePricing
from longtail.predictions import Cases

FORMAT_VERSION = 2
READING_PRICES = """def row_prices(columns, rule, rows):
    # A price is a number or a column's name. If there is one such name, bare values will do.
    names = {price for price in rule["prices"].values() if isinstance(price, str)}
    if len(names) == 1 and np.ndim(columns) == 1:
        columns = dict.fromkeys(names, columns)
    if names and not (hasattr(columns, "keys") and names <= set(columns.keys())):
        raise ValueError(f"Give each row's {sorted(names)} too: decide(scores, rule, columns).")
    found = {}
    for key, price in rule["prices"].items():
        given = columns[price] if price in names else [price] * rows
        found[key] = np.array(given, dtype=float, ndmin=1)
        if found[key].shape != (rows,):
            raise ValueError(f"There are {rows} rows, but {found[key].size} values of {price!r}.")
        if not (np.isfinite(found[key]) & (found[key] >= 0)).all():
            raise ValueError(f"Every row needs a price from 0 up in {price!r}.")
    return found


"""
TAKING_PRICES_OUT = [
    'if hasattr(scores, "columns"):  # one frame may hold the prices too',
    "    columns = scores if columns is None else columns",
    '    scores = scores[[c for c in scores.columns if c not in rule["prices"].values()]]',
]


def fields(pricing: Pricing, cases: Cases) -> dict[str, Any]:
    """A table's rows are in the order of the classes. A column is spelt as its file has it."""
    prices: object
    if isinstance(pricing, TablePricing):
        prices = [pricing.cells[pricing.classes.index(name)] for name in cases.classes]
    else:
        assert isinstance(pricing, ErrorPricing)
        prices = {
            key: cases.details_for("`--cost`").title(price) if isinstance(price, str) else price
            for key, price in pricing.prices.given.items()
        }
    return {"format_version": FORMAT_VERSION, "actions": pricing.actions, "prices": prices}


def deciding_lines(pricing: Pricing, as_given: bool) -> list[str]:
    """They follow the lines that leave adjusted logits in `s`, or probabilities if `as_given`."""
    lines = []
    if not as_given:
        lines += [
            "s = np.exp(s - s.max(axis=1, keepdims=True))",
            "s /= s.sum(axis=1, keepdims=True)",
        ]
    if isinstance(pricing, TablePricing):
        lines.append('expected = s @ np.array(rule["prices"])')
    else:
        review = ', price["review"]' * bool(pricing.queues)
        lines += [
            'positive = np.isin(rule["classes"], rule["positive"])',
            "yes = s[:, positive].sum(axis=1)",
            "no = 1 - yes" if as_given else "no = s[:, ~positive].sum(axis=1)",
            "price = row_prices(columns, rule, len(s))",
            f'expected = np.column_stack([no * price["alarm"], yes * price["miss"]{review}])',
        ]
    return [
        *lines,
        "# Of actions that are equally cheap but for rounding, the first is taken.",
        f"cheapest = expected <= expected.min(axis=1, keepdims=True) * (1 + {TIE})",
        'return np.array(rule["actions"])[cheapest.argmax(axis=1)]',
    ]
