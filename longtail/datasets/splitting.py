"""Which of a user's rows must stay together, and dividing them into parts or folds.

A *group* is some rows that stay together: copies of one row, or one patient's rows. Were they
parted, a model could pass its test by memory. The parts are training, validation and test.
"""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from longtail.datasets.streams import random_state, stream
from longtail.errors import InputError
from longtail.notes import Note
from longtail.predictions import Array
from longtail.text import count, listing, percent, quoted

TRAIN, VALIDATION, TEST = range(3)
VALIDATION_SHARE, TEST_SHARE = 0.15, 0.25
MOST_FOLDS = 20
HUGE_SHARE, HUGE_ROWS, HUGE_MULTIPLE = 0.1, 20, 10
LONGEST_CHAIN = 0.25
"""The greatest share of the rows that identical rows may join into one group, across given ones."""
TILTED, ROWS_TO_TELL = 1.25, 30
"""A class of this many rows should have its share of the training rows to within this factor."""


@dataclass(frozen=True, eq=False)
class Groups:
    """The group of each row, and notes on how the groups were found."""

    of_row: Array
    """Numbered from 0, in order of appearance."""
    huge_blocks_parted: bool
    notes: list[Note]

    def of(self, rows: Array | slice = slice(None)) -> Array | None:
        """These rows' groups, numbered afresh. None if each is a group of its own."""
        groups = pd.factorize(self.of_row[rows])[0]
        return groups if groups.max(initial=-1) + 1 < len(groups) else None


def same_rows(table: pd.DataFrame) -> Array:
    """One number for each distinct row."""
    return np.asarray(pd.factorize(pd.util.hash_pandas_object(table, index=False))[0])


def find_groups(truth: Array, alike: Array, given: Array | None) -> Groups:
    """Join copies of a row, which `alike` numbers, with the groups that the user has `given`."""
    huge = _in_huge_block(truth, alike)
    groups = pd.factorize(np.where(huge, -1 - np.arange(len(alike)), alike))[0]
    notes = []
    if huge.any():
        blocks = len(np.unique(alike[huge]))
        text = (
            f"{huge.sum():,} of the {len(truth):,} rows have identical features"
            f"{f' (in {blocks} blocks)' if blocks > 1 else ''}. Kept together they would distort "
            "the class mix, so they count as separate cases. If they are copies of one case, "
            "remove the copies."
        )
        notes.append(Note("identical_rows", text, "warning"))
    if given is not None:
        joined = _joined(groups, given)
        if np.bincount(joined).max() > max(LONGEST_CHAIN * len(truth), np.bincount(given).max()):
            text = "Identical rows are common between groups, so only the groups are kept together."
            return Groups(pd.factorize(given)[0], False, [Note("duplicate_rows", text)])
        text = f"The rows of each of {count(int(given.max()) + 1, 'group')} stay together."
        notes.append(Note("grouped_rows", text))
    if repeats := len(groups) - int(groups.max()) - 1:
        text = f"Repeats of another row ({count(repeats, 'row')}) stay on its side of the split."
        notes.append(Note("duplicate_rows", text))
    return Groups(groups if given is None else joined, bool(huge.any()), notes)


def _in_huge_block(truth: Array, alike: Array) -> Array:
    """Which rows share a commonplace value, such as all zeros, and are not copies of one case.

    Such a block holds much of some class. It also dwarfs the usual block or has mixed labels,
    which tells it from a file in which every case was simply saved many times.
    """
    width = int(truth.max()) + 1
    cells, rows = np.unique(alike.astype(np.int64) * width + truth, return_counts=True)
    block, label = np.divmod(cells, width)
    much_of_its_class = rows >= np.maximum(HUGE_ROWS, HUGE_SHARE * np.bincount(truth)[label])
    dwarfs_the_usual = rows >= HUGE_MULTIPLE * np.median(rows)
    mixed = np.bincount(block)[block] > 1
    return np.isin(alike, block[much_of_its_class & (dwarfs_the_usual | mixed)])


def _joined(groups: Array, given: Array) -> Array:
    """One group for rows that share either kind of group, directly or through other rows."""
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    given_nodes = groups.max() + 1 + given
    nodes = given_nodes.max() + 1
    links = sparse.coo_array((np.ones(len(groups)), (groups, given_nodes)), (nodes, nodes))
    return np.asarray(pd.factorize(connected_components(links, directed=False)[1][groups])[0])


def _class_of_group(truth: Array, groups: Array) -> Array:
    """Each group's class: the rarest, if its rows disagree."""
    rarest_first = np.argsort(np.bincount(truth)[truth], kind="stable")
    return np.asarray(truth[rarest_first[np.unique(groups[rarest_first], return_index=True)[1]]])


def assign_parts(truth: Array, groups: Array) -> Array:
    """Each row's part. A class with fewer than three groups is only trained on."""
    group_class = _class_of_group(truth, groups)
    part = np.full(len(group_class), TRAIN)
    for label in np.unique(group_class):
        own = stream(0, f"split {label}").permutation(np.flatnonzero(group_class == label))
        if len(own) >= 3:
            tested = max(1, round(TEST_SHARE * len(own)))
            part[own[:tested]] = TEST
            part[own[tested:][: max(1, round(VALIDATION_SHARE * len(own)))]] = VALIDATION
    return np.asarray(part[groups])


def tilt_notes(classes: tuple[str, ...], truth: Array, part: Array) -> list[Note]:
    """A warning if groups of uneven sizes left the training rows a class mix of their own."""
    rows = np.bincount(truth, minlength=len(classes))
    whole = rows / rows.sum()
    trained = np.bincount(truth[part == TRAIN], minlength=len(classes)) / (part == TRAIN).sum()
    tilted = (rows >= ROWS_TO_TELL) & ((trained > TILTED * whole) | (whole > TILTED * trained))
    if not tilted.any():
        return []
    shares = listing(
        f"{quoted([classes[index]])} is {percent(trained[index])} of the training rows and "
        f"{percent(whole[index])} of the data"
        for index in np.flatnonzero(tilted)[:2]
    )
    text = f"Keeping rows together has tilted the split: {shares}. `--folds` keeps the whole mix."
    return [Note("split_tilted", text, "warning")]


def check_fold_count(folds: int) -> None:
    """Refuse a `--folds` that is no whole number in range."""
    if not isinstance(folds, int | np.integer) or not 2 <= folds <= MOST_FOLDS:
        raise InputError(f"`--folds` takes a whole number from 2 to {MOST_FOLDS}, not {folds!r}.")


def most_folds(truth: Array, groups: Array) -> int:
    """The number of groups in the largest class, which is the most folds there can be."""
    return int(np.bincount(_class_of_group(truth, groups)).max())


def check_folds(classes: tuple[str, ...], truth: Array, groups: Array, folds: int) -> list[Note]:
    """Refuses folds that these rows cannot fill, and names classes that no fold can learn."""
    check_fold_count(folds)
    what = "rows" if groups.max() + 1 == len(groups) else "groups or distinct rows"
    class_of_pair = np.unique(groups.astype(np.int64) * len(classes) + truth) % len(classes)
    groups_with_class = np.bincount(class_of_pair, minlength=len(classes))
    if np.count_nonzero(groups_with_class >= 2) < 2:
        raise InputError(f"Folds need at least two classes that each have two or more {what}.")
    most = most_folds(truth, groups)
    if most < folds:
        raise InputError(
            f"No class has {folds} {what} of its own: the most is {most}, of {groups.max() + 1} "
            "in all. Give fewer `--folds`."
        )
    if (groups_with_class >= 2).all():
        return []
    lone = quoted(np.array(classes)[groups_with_class < 2])
    text = f"All the rows of {lone} fall in one fold, whose model has never seen that class."
    return [Note("class_in_one_fold", text, "warning")]


def stratified_group_folds(truth: Array, groups: Array, folds: int, seed: int) -> Array:
    """Each row's fold. Every fold gets its share of each class's groups."""
    from sklearn.model_selection import StratifiedKFold

    group_class = _class_of_group(truth, groups)
    splitter = StratifiedKFold(folds, shuffle=True, random_state=random_state(seed, "folds"))
    fold_of_group = np.empty(len(group_class), dtype=np.int8)
    with warnings.catch_warnings(action="ignore"):  # of a class that is smaller than `folds`
        for fold, (_, tested) in enumerate(splitter.split(group_class, group_class)):
            fold_of_group[tested] = fold
    return np.asarray(fold_of_group[groups])
