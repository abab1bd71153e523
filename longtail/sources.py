"""From users' prediction files, and what they say about training, to a `Comparison`."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

from longtail.analysis.decisions import priors
from longtail.analysis.decisions.priors import Prior
from longtail.errors import InputError
from longtail.predictions import Comparison
from longtail.readers import limits
from longtail.readers.combine import combine, with_priors
from longtail.readers.files import ReadFile, as_far_as_present, read_file
from longtail.readers.formats.containers import RawFile, read_table
from longtail.readers.formats.table import Table
from longtail.readers.headers import words
from longtail.readers.limits import MAX_MODELS
from longtail.readers.options import Options
from longtail.readers.predicted.checks import check_readings
from longtail.readers.price_tables import read_price_table
from longtail.readers.reading import following
from longtail.spelling import mention
from longtail.text import count, quoted


def read_paths(paths: Sequence[str | Path], options: Options) -> list[ReadFile]:
    """Read prediction files, with the labels and validation files that `options` name.

    Labels of either kind are one file for all or one each. Validation rows are one each.
    """
    labels, validation = options.labels, options.validation
    validation_labels = options.validation_labels
    if not 1 <= len(paths) <= MAX_MODELS:
        raise InputError(f"Give from 1 to {MAX_MODELS} prediction files, not {len(paths)}.")
    for option, given, allowed in (
        ("`--labels`", labels, (0, 1)),
        ("`--validation`", validation, (0,)),
        ("`--validation-labels`", validation_labels, (0, 1)),
    ):
        if len(given) not in (*allowed, len(paths)):
            raise InputError(
                f"{option} names {count(len(given), 'file')} for "
                f"{count(len(paths), 'prediction file')}. "
                f"Give one for each, in the same order."
            )
        if len(given) > 1:
            _check_order(option, paths, given)

    # The limit is on the search for models, which named columns make needless.
    widest = math.inf if options.score else limits.MAX_COLUMNS

    names = short_paths([*paths, *labels, *validation, *validation_labels])

    def table(path: str | Path) -> Table:
        with limits.lowered_to(replace(limits.in_force(), columns=widest)):
            return read_table(RawFile.from_path(path, names[path]), options.encoding)

    def one_each(given: Sequence[str | Path]) -> Iterator[Table | None]:
        """A shared file is read once, and the others only when their turn comes."""
        if len(given) > 1:
            return map(table, given)
        return repeat(table(given[0]) if given else None)

    partners = [one_each(given) for given in (labels, validation, validation_labels)]
    files: list[ReadFile] = []
    unused = set(options.settings())
    for path in paths:
        own_table, (own_labels, *held_out) = table(path), map(next, partners)
        own = as_far_as_present(options, own_table, own_labels) if len(paths) > 1 else options
        unused -= set(own.settings())
        if not own.score and all(map(own_table.get, own.likely_scores)):
            own = replace(own, score=own.likely_scores)
        in_step = following(own, files[0].test if files else None)
        files.append(read_file(own_table, in_step, own_labels, *held_out))
        del own_table  # it may be most of the memory in use
    if unused:
        option, name = min(unused)
        raise InputError(f"No file has a column {quoted([name])} for {mention(option)}.")
    check_readings([file.test for file in files], options)
    return files


def short_paths(paths: Sequence[str | Path]) -> dict[str | Path, str]:
    """Each file's name for others to see, with only the folders that tell it from a namesake.

    >>> list(short_paths(["/home/me/a/test.csv", "/home/me/b/test.csv", "/tmp/y.csv"]).values())
    ['a/test.csv', 'b/test.csv', 'y.csv']
    """
    names = {}
    for path in paths:
        own = Path(path)
        rivals = {Path(each).parent for each in paths if _stem(each) == _stem(own)} - {own.parent}
        folders = list(own.parent.parts)
        kept: list[str] = []
        while folders and rivals:
            kept.insert(0, folders.pop())
            rivals = {rival for rival in rivals if list(rival.parts[-len(kept) :]) == kept}
        names[path] = Path(*kept, own.name).as_posix()
    return names


def _stem(path: str | Path) -> str:
    return Path(path).name.partition(".")[0]


def comparison_of(files: Sequence[ReadFile], paths: Sequence[str | Path]) -> Comparison:
    """The comparison of the files' models. Its settings record the paths as they were given."""
    return replace(combine(files), settings={"files": list(map(str, paths))})


def _check_order(option: str, paths: Sequence[str | Path], given: Sequence[str | Path]) -> None:
    """A shell sorts `*.csv`, so files that go by position can end up with the wrong partner."""
    named = [set(words(Path(path).stem)) for path in paths]
    shared = set.intersection(*named)
    for own, path, partner in zip(named, paths, given, strict=True):
        said = set(words(Path(partner).stem)) - shared
        fits = [other for other, name in zip(paths, named, strict=True) if said & name]
        if fits and not said & own:
            raise InputError(
                f"{option} {partner} would go with {path}, but is named like {fits[0]}. "
                f"Give the files in the same order, or rename them."
            )


def read_prices(cost: Any, encoding: str | None = None, rows: str | None = None) -> Any:
    """The prices that `--cost` gives: a file's table for a path, and anything else unchanged.

    Only the command line and Python call this, so no link can name a file.
    """
    if isinstance(cost, str) and "\n" not in cost:
        is_spelt_like_a_file = Path(cost).suffix[1:].isalpha() and ":" not in cost[2:]
        if os.path.exists(cost) or is_spelt_like_a_file:  # noqa: PTH110 (it takes any text)
            cost = Path(cost)
    return (
        read_price_table(RawFile.from_path(cost), encoding, rows)
        if isinstance(cost, Path)
        else cost
    )


def with_positive(comparison: Comparison, names: Sequence[str]) -> Comparison:
    """A comparison with these classes positive. With none, the reader's choice stays."""
    classes = comparison.classes
    found = sorted({priors.find_class(name, classes, "`--positive`") for name in names})
    return replace(comparison, positive=tuple(classes[i] for i in found)) if found else comparison


def with_training(
    comparison: Comparison,
    train_counts: Sequence[tuple[str, float]] | None,
    score_priors: Mapping[str, Prior],
) -> Comparison:
    """A comparison with what the user says about how its models were trained.

    `score_priors` names the models that were rebalanced, and the prior their scores reflect.
    """
    if train_counts is None and not score_priors:
        return comparison
    classes, counts = comparison.classes, comparison.train_counts
    if train_counts is not None:
        counts = priors.per_class(train_counts, classes, "`--train-counts`")
        if (counts == np.rint(counts)).all():
            counts = counts.astype(np.int64)
    source_priors = {}
    for name, prior in score_priors.items():
        tested = comparison.find(name)[0].test.cases.class_mass
        source_priors[name] = priors.resolve(prior, classes, counts, tested, "`--score-prior`")
    return with_priors(comparison, counts, source_priors)


def parse_score_prior(text: str, comparison: Comparison) -> tuple[str, Prior]:
    """The model and prior in `MODEL=PRIOR`. Either may hold `=`, so the model goes by its name."""
    names = [name for name in comparison.models if text.startswith(f"{name}=")]
    if not names:
        raise InputError(
            f"`--score-prior` takes MODEL=PRIOR, not '{text}'. The models are "
            f"{quoted(comparison.models, 15)}."
        )
    name = max(names, key=len)
    return name, priors.as_prior(text[len(name) + 1 :], "`--score-prior`")
