"""Applies a Longtail rule: `decide(scores, rule)`, where `rule` is its JSON as a dict.

Every exported rule carries this file's text, so it may import only NumPy and the standard library.
"""

import re
import unicodedata
from typing import Any

import numpy as np

Document = dict[str, Any]
TIE = 1e-12
CURRENCY = r"[A-Z]{0,2}\$|\b(USD|EUR|GBP|CHF|JPY|CNY|KRW|INR|CAD|AUD)\b|^Rs\.?|\uc6d0$"
THOUSANDS = r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?"


def decide(scores: Any, rule: Document, columns: Any = None) -> np.ndarray:
    """Each case's decision, as text.

    Args:
        scores: a frame, matched by its headers; an array with a column for each of the rule's
            `column_classes`, in that order; or one score a case.
        columns: a frame or a dict with any prices that vary by row, if `scores` lacks them.
    """
    if columns is None and hasattr(scores, "columns"):
        columns = scores
    return decide_by_class(by_class(scores, rule), rule, columns)


def decide_by_class(scores: np.ndarray, rule: Document, columns: Any = None) -> np.ndarray:
    """Each case's decision, from an array with a column for each of the rule's `classes`."""
    is_adjusted = rule["temperature"] != 1 or any(offset != 0 for offset in rule["offsets"])
    # Untouched scores are compared as they are, since a trip through the logarithm breaks ties.
    as_given = rule["kind"] in ("probability", "score") and not is_adjusted
    as_given = as_given and rule["log_odds_threshold"] is None
    if not as_given:
        offsets = [-np.inf if offset is None else offset for offset in rule["offsets"]]
        with np.errstate(divide="ignore"):
            logits = np.log(scores) if rule["kind"] == "probability" else scores
        scores = np.maximum(logits / rule["temperature"] + offsets, -1e300)

    if "prices" in rule:
        if not as_given:
            scores = np.exp(scores - scores.max(axis=1, keepdims=True))
            scores /= scores.sum(axis=1, keepdims=True)
        expected = expected_prices(scores, rule, columns)
        # Of actions that are equally cheap but for rounding, the first is taken.
        cheapest = expected <= expected.min(axis=1, keepdims=True) * (1 + TIE)
        return np.asarray(np.take(rule["actions"], cheapest.argmax(axis=1)))
    if rule["positive"] is None:
        return np.asarray(np.take(rule["classes"], scores.argmax(axis=1)))

    positive = np.isin(rule["classes"], rule["positive"])
    if as_given:
        combined = np.max if rule["kind"] == "score" else np.sum
        flagged = combined(scores[:, positive], axis=1) >= rule["threshold"]
    else:
        yes, no = (np.logaddexp.reduce(scores[:, side], axis=1) for side in (positive, ~positive))
        flagged = np.clip(yes - no, -1e30, 1e30) >= rule["log_odds_threshold"]
    return np.asarray(np.take(rule["decisions"], flagged.astype(int)))


def expected_prices(probabilities: np.ndarray, rule: Document, columns: Any) -> np.ndarray:
    """The expected cost of each action, as (cases, actions)."""
    if isinstance(rule["prices"], list):
        return np.asarray(probabilities @ np.array(rule["prices"]))
    positive = np.isin(rule["classes"], rule["positive"])
    yes, no = (probabilities[:, side].sum(axis=1) for side in (positive, ~positive))
    price = row_prices(columns, rule, len(probabilities))
    review = [price["review"]] if "review" in price else []
    return np.column_stack([no * price["alarm"], yes * price["miss"], *review])


def price_columns(rule: Document) -> set[str]:
    """The names of the columns that the rule takes prices from."""
    prices = rule["prices"].values() if isinstance(rule.get("prices"), dict) else ()
    return {price for price in prices if isinstance(price, str)}


def row_prices(columns: Any, rule: Document, rows: int) -> dict[str, np.ndarray]:
    """Each case's price of a miss, an alarm and any review."""
    names = price_columns(rule)
    if len(names) == 1 and np.ndim(columns) == 1:  # for one such column, bare values will do
        columns = dict.fromkeys(names, columns)
    given = by_header(columns) if hasattr(columns, "keys") else {}
    if not names <= given.keys():
        raise ValueError(f"Give each row's {sorted(names)} too, as `columns`.")
    found = {}
    for key, price in rule["prices"].items():
        found[key] = numbers(given[price], rule) if price in names else np.full(rows, price)
        if found[key].shape != (rows,):
            raise ValueError(f"There are {rows} rows, but {found[key].size} values of {price!r}.")
        if not (np.isfinite(found[key]) & (found[key] >= 0)).all():
            raise ValueError(f"Every row needs a price from 0 up in {price!r}.")
    return found


def by_class(scores: Any, rule: Document) -> np.ndarray:
    """The scores as the rule was fitted to them, as (cases, classes)."""
    classes, kind, whose = rule["classes"], rule["kind"], None
    if hasattr(scores, "to_frame") and isinstance(scores.name, str):
        says_whose = scores.name in rule["columns"] or class_in(scores.name, rule) is not None
        scores = scores.to_frame() if says_whose else scores
    if hasattr(scores, "columns"):
        scores, whose = from_frame(scores, rule)
    in_percent = rule["percentages"] and not rule["prediction_column"]  # which scales its own
    values = numbers(scores, rule) / (100 if in_percent else 1)
    values = values[:, None] if values.ndim == 1 else values
    whose = whose or classes_by_position(values.shape[1], rule)
    if values.shape[1:] != (len(whose),) or np.isnan(values).any():
        raise ValueError("The scores have the wrong shape, or some are missing.")
    is_lone = len(whose) == 1
    if kind == "probability":
        if (values < -1e-6).any() or (values > (1.0001 if is_lone else 1.11)).any():
            raise ValueError("This rule takes probabilities, and these scores are not.")
        values = np.clip(values, 0, 1 if is_lone else None)
        total = 1 if is_lone else values.sum(axis=1, keepdims=True)
        values = values / np.where(abs(total - 1) > 1e-9, total, 1)  # rounded ones sum to about 1

    if not is_lone:  # a class with no column is never predicted
        rest = np.array(0.0 if kind == "probability" else -np.inf)
    elif kind == "log-probability":
        with np.errstate(divide="ignore"):
            rest = np.log1p(-np.exp(values))
    else:
        rest = {"probability": 1 - values, "score": -values}.get(kind, np.array(0.0))
    whole = np.broadcast_to(rest, (len(values), len(classes))).copy()
    whole[:, [classes.index(name) for name in whose]] = values
    return whole


def classes_by_position(width: int, rule: Document) -> list[str]:
    """Whose scores are in so many columns with no names."""
    own = list(rule["column_classes"])
    if width == len(own):
        return own
    if width != 1 or len(rule["classes"]) != 2:
        return list(rule["classes"])
    if (lone := lone_class(rule)) is None:
        raise ValueError(f"One score could mean several things. Give a column for each of {own}.")
    return [lone]


def lone_class(rule: Document) -> str | None:
    """Whose score it is if each case has only one, and that is certain."""
    own = rule["column_classes"]
    # `predict_proba(X)[:, 1]` and "the positive's score" must be the same thing.
    second_is_positive = len(rule["classes"]) == 2 and own[1:] == rule["positive"]
    stands_alone = rule["kind"] != "logit" and not rule["prediction_column"]
    lone: str | None = own[1] if second_is_positive and stands_alone else rule["scored_class"]
    return lone


def by_header(frame: Any) -> dict[str, Any]:
    """A frame's or a dict's columns, by their headers as text."""
    return {str(header).strip(): frame[header] for header in getattr(frame, "columns", frame)}


def from_frame(frame: Any, rule: Document) -> tuple[Any, list[str] | None]:
    """A frame's scores, and the class of each column if its headers say."""
    given, own = by_header(frame), rule["columns"]
    if own and rule["prediction_column"] in given and own[0] in given:
        return from_confidence(given[own[0]], given[rule["prediction_column"]], rule)
    pairs = zip(own, rule["column_classes"], strict=False)
    known = {name: header for header, name in pairs if header in given}
    if known and len(own) < len(rule["column_classes"]) and not rule["prediction_column"]:
        vectors = (
            re.findall(r"[^][(),;\s]+", v.removeprefix("tensor")) if isinstance(v, str) else v
            for v in given[own[0]]
        )
        return list(vectors), None
    is_enough = len(known) == len(own) or (len(own) == 2 and rule["kind"] == "probability")
    if not (known and is_enough) or rule["prediction_column"]:
        given = {header: given[header] for header in given if header not in price_columns(rule)}
        if len(given) > 1 and list(frame.columns) == list(range(len(given))):
            is_named = set(given) == set(rule["classes"])
            return np.asarray(frame), list(given) if is_named else None
        known = named_columns(given, rule)
    return np.column_stack([numbers(given[h], rule) for h in known.values()]), list(known)


def class_in(header: str, rule: Document) -> str | None:
    """The class that a header names, as cat, p_cat, P (animal=cat) and cat_prob do."""
    text = re.sub(r"(?i)(?<=\d)\.0$|[\W_](prob|proba|probability|score|logit)$", "", header)
    pattern = r"(?is)(.*[\W_]|p)?{}\)?"
    named = [
        name for name in rule["classes"] if re.fullmatch(pattern.format(re.escape(name)), text)
    ]
    return max(named, key=lambda name: (len(name), name in text), default=None)


def named_columns(given: dict[str, Any], rule: Document) -> dict[str, str]:
    """Each class's header, in a frame that lacks those which the rule was made from."""
    found: dict[str, list[str]] = {name: [] for name in rule["classes"]}
    for header in given:
        if (name := class_in(header, rule)) is not None:
            found[name].append(header)
    if all(len(headers) == 1 for headers in found.values()):
        return {name: header for name, (header,) in found.items()}
    if (lone := lone_class(rule)) is not None:
        if len(found[lone]) == 1:
            return {lone: found[lone][0]}
        scores = [h for h in given if len(given) == 1 or np.asarray(given[h]).dtype.kind == "f"]
        may_be_any = rule["scored_class"] and not rule["columns"] and not any(found.values())
        if len(scores) == 1 and (list(given) == ["0"] or may_be_any):
            return {lone: scores[0]}
    wanted = f"the columns {rule['columns']}, or " if rule["columns"] else ""
    raise ValueError(
        f"Give {wanted}one column for each of {rule['classes']}, named after it: {list(given)}"
    )


def from_confidence(
    confidence: Any, predicted: Any, rule: Document
) -> tuple[np.ndarray, list[str]]:
    """Two classes' probabilities, from the confidence in the predicted one."""

    def plain(name: object) -> str:
        text = str(name).strip().removesuffix(".0").casefold()
        return {"true": "1", "false": "0"}.get(text, text)

    said = np.array(list(map(plain, predicted)))
    is_predicted = np.column_stack([said == plain(name) for name in rule["classes"]])
    if not is_predicted.any(axis=1).all():
        raise ValueError(f"Every {rule['prediction_column']!r} must be one of {rule['classes']}.")
    probability = numbers(confidence, rule) / (100 if rule["percentages"] else 1)
    winner = np.maximum(probability, 0.5 + 1e-9)[:, None]
    return np.where(is_predicted, winner, 1 - winner), rule["classes"]


def numbers(values: Any, rule: Document) -> np.ndarray:
    """Values as floats, even if written as $1,209.28, 9,28 € or 93%. What is no number is NaN."""
    try:
        return np.array(values, dtype=np.float64, ndmin=1)
    except (TypeError, ValueError):
        cells = np.array(values, dtype=object, ndmin=1)
    read = [number(str(cell), rule["decimal_comma"]) for cell in cells.ravel()]
    return np.reshape(read, cells.shape)


def number(text: str, decimal_comma: bool) -> float:
    """A written number as a float, or NaN. `decimal_comma` settles 1,234."""
    text = re.sub(r"^tensor\(([^,)]*).*", r"\1", text)  # as torch prints one
    text = "".join("$" if unicodedata.category(letter) == "Sc" else letter for letter in text)
    text = re.sub(rf"{CURRENCY}|[\s'\u2019]", "", text.strip())
    if re.fullmatch(THOUSANDS, text) and ("." in text or not decimal_comma):
        text = text.replace(",", "")
    elif "," in text:
        text = re.sub(r"\.(?=\d{3}[.,])", "", text).replace(",", ".")
    try:
        return float(re.sub("%$", "e-2", text))
    except ValueError:
        return np.nan
