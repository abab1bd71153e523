"""Which of a user's rows are trained on, and which are tested. `--dataset` and `compare_remedies`
both ask here.

The data's own split comes first, then its order in time, and otherwise rows are dealt at random.
In each case, a group is never both trained on and held out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from longtail.datasets import splitting
from longtail.datasets.splitting import TEST, TRAIN, VALIDATION, Groups
from longtail.datasets.streams import stream
from longtail.errors import AmbiguityError, Answer, InputError
from longtail.notes import Note
from longtail.predictions import Array
from longtail.readers.labelled.build import Structure
from longtail.readers.options import OFF, DataOptions
from longtail.text import count, quoted

FEWEST_TEST_GROUPS = 3
FIRST_TRAINED, FIRST_TESTED = 0.3, 0.5
"""With folds in time, validation rows lie between these shares of the rows."""
MOST_PURGED = 0.1
"""Of a class's training rows. Beyond this, a given split is at fault, and not a few rows."""
NO_ROWS = np.empty(0, dtype=int)


class Partition(NamedTuple):
    """The row numbers for one fit."""

    train: Array
    validation: Array
    test: Array


@dataclass(frozen=True, eq=False)
class SplitPlan:
    """Which rows each fit trains on and is tested on.

    Attributes:
        fixed: one partition, or one for each fold. Empty if each seed deals its own folds.
        folds: how many, if there is more than one partition.
        key: what a run's key needs, beyond the data, to tell this plan from others.
        at_random: whether the test rows are a sample of the same rows as the training rows.
    """

    truth: Array
    groups: Groups
    fixed: tuple[Partition, ...]
    folds: int | None
    notes: tuple[Note, ...]
    key: str = ""
    at_random: bool = False

    def partitions(self, seed: int) -> tuple[Partition, ...]:
        """The row numbers of each fit under a seed: one, or one for each fold."""
        if self.fixed:
            return self.fixed
        assert self.folds
        fold_of_row = splitting.stratified_group_folds(
            self.truth, self.groups.of_row, self.folds, seed
        )
        return _in_turn(fold_of_row)

    @cached_property
    def tested(self) -> Array:
        """The rows that are tested, in the order of the file. Every seed has the same."""
        return np.sort(np.concatenate([each.test for each in self.partitions(0)]))

    @cached_property
    def trained_on(self) -> Array:
        """The rows that any partition trains on."""
        return np.unique(np.concatenate([each.train for each in self.partitions(0)]))


@dataclass(frozen=True, eq=False)
class Planner:
    """Chooses how to split a user's rows.

    `alike` numbers the distinct rows of features, and `name` is what messages call the data.
    """

    name: str
    classes: tuple[str, ...]
    truth: Array
    alike: Array
    structure: Structure
    options: DataOptions

    def plan(self) -> SplitPlan:
        """The split that the data and the options call for."""
        parts, times = self.structure.parts, self.structure.times
        # Of a split whose test rows have no labels, only one part is left.
        if parts is not None and len(set(parts.tolist())) > 1:
            return self._as_given(parts)
        return self._at_random() if times is None else self._in_time(times)

    def by_splitter(self, pairs: Sequence[tuple[Array, Array]]) -> SplitPlan:
        """Each of a scikit-learn splitter's (train, test) rows, unless they leak."""
        groups, times = self.structure.groups, self.structure.times
        safely = Answer.of("folds", 5, comment="let Longtail deal the folds")
        if groups is not None and any(np.isin(groups[b], groups[a]).any() for a, b in pairs):
            raise AmbiguityError(
                f"These folds train and test on rows of one {self._group}. Is that meant?",
                [safely, *self._turning_off("group", "the rows are independent")],
            )
        order = np.arange(len(self.truth)) if times is None else times
        is_forward = all(np.nanmax(order[a]) <= np.nanmin(order[b]) for a, b in pairs)
        if times is not None and not is_forward:
            raise AmbiguityError(
                f"These folds train on rows that are later in {self._time} than they test. Is "
                "that meant?",
                [safely, *self._turning_off("time", "the order does not matter")],
            )
        partitions = [Partition(train, NO_ROWS, test) for train, test in pairs]
        text = f"`--folds` gives {count(len(pairs), 'split')} of the rows."
        if is_forward and len(pairs) > 1:
            partitions[0] = Partition(pairs[0][0], pairs[0][1], NO_ROWS)
            text += " The first fold's rows are for tuning, since they come before all the others."
        return self._fixed(partitions, self._groups_alone(), [Note("given_split", text)], "")

    def _at_random(self) -> SplitPlan:
        groups = splitting.find_groups(self.truth, self.alike, self.structure.groups)
        key = self._group_key(groups) + "/huge blocks parted" * groups.huge_blocks_parted
        folds = self.options.folds
        if folds is not None:
            try:
                notes = splitting.check_folds(self.classes, self.truth, groups.of_row, folds)
            except InputError as error:
                found = self.structure.groups is not None and self.options.group is None
                why = f" The rows of each {self._group} stay together, unless `--group none`."
                raise InputError(error.message + why * found) from None
            text = (
                f"Every row is scored by a model trained on the other {folds - 1} of {folds} folds."
            )
            notes = [*groups.notes, Note("random_folds", text), *notes]
            return SplitPlan(
                self.truth, groups, (), folds, tuple(notes), f"{key}/folds={folds}", True
            )
        part = splitting.assign_parts(self.truth, groups.of_row)
        partition = Partition(*(np.flatnonzero(part == each) for each in (TRAIN, VALIDATION, TEST)))
        self._check_held_out(partition.test)
        notes = [*groups.notes, *splitting.tilt_notes(self.classes, self.truth, part)]
        if lacking := self._lacking(partition.test):
            notes.append(
                Note("too_small_to_score", f"Trained on but too small to score: {lacking}.")
            )
        return SplitPlan(self.truth, groups, (partition,), None, tuple(notes), key, True)

    def _group_key(self, groups: Groups) -> str:
        """An id that repeats only in copies of a row changes nothing."""
        if self.structure.groups is None:
            return ""
        copies = splitting.find_groups(self.truth, self.alike, None)
        if self.options.group is None and np.array_equal(copies.of_row, groups.of_row):
            return ""
        return f"/group={self.structure.names['group']!r}"

    def _check_held_out(self, test: Array) -> None:
        groups = self.structure.groups
        has_two_classes = len(np.unique(self.truth[test])) > 1
        if groups is None and not has_two_classes:
            raise InputError(
                f"{self.name}: at least two classes need three or more distinct rows, so that some "
                "can be held out for testing."
            )
        if groups is None or (
            has_two_classes and len(np.unique(groups[test])) >= FEWEST_TEST_GROUPS
        ):
            return
        folds = min(5, splitting.most_folds(self.truth, groups))
        raise AmbiguityError(
            f"{self.name}: by {self._group}, {count(int(groups.max()) + 1, 'group')} are too few "
            "to hold some out for testing.",
            [
                Answer.of("folds", max(2, folds), comment="test each in turn"),
                *self._turning_off("group", "the rows are independent"),
            ],
        )

    def _as_given(self, parts: Array) -> SplitPlan:
        source = self.structure.names["split"]
        train, validation, test = (
            np.flatnonzero(parts == n) for n in ("train", "validation", "test")
        )
        if not len(train) + len(validation) + len(test):
            partitions = _in_turn(np.unique(parts, return_inverse=True)[1])
            text = f"The {len(partitions)} folds in {source} are kept, and each is tested in turn."
        else:
            if not (len(train) and len(test)):  # the validation rows stand in for what is missing
                train, test = (rows if len(rows) else validation for rows in (train, test))
                validation = NO_ROWS
            partitions = (Partition(train, validation, test),)
            text = f"The split in {source} is kept: {_sizes(partitions[0])}."
        if self.options.folds is not None and len(partitions) != self.options.folds:
            text += " So `--folds` is not used."
        notes = [Note("given_split", f"{text} `--resplit` pools the rows, and splits them afresh.")]

        alike = np.arange(len(parts)) if self.options.group == OFF else self.alike
        groups = splitting.find_groups(self.truth, alike, self.structure.groups)
        purged = [self._without_overlap(partition, groups) for partition in partitions]
        if lost := sum(
            len(a.train) - len(b.train) for a, b in zip(partitions, purged, strict=True)
        ):
            text = f"Not trained on: {count(lost, 'row')} with a held-out copy or group."
            notes.append(Note("purged_rows", text))
        return self._fixed(
            purged, groups, notes, f"/split={source}/units={groups.of_row.max() + 1}"
        )

    def _without_overlap(self, partition: Partition, groups: Groups) -> Partition:
        train, held_out = partition.train, np.concatenate(partition[1:])
        overlaps = np.isin(groups.of_row[train], groups.of_row[held_out])
        lost = np.bincount(self.truth[train], overlaps)
        if (lost > np.maximum(2, MOST_PURGED * np.bincount(self.truth[train]))).any():
            tie = "features" if self.structure.groups is None else self._group
            raise AmbiguityError(
                f"{self.name}: in its own split, {count(int(lost.sum()), 'training row')} share "
                f"their {tie} with held-out rows, which a model could learn by heart.",
                [
                    Answer.of("resplit", True, comment="split afresh, and keep such rows together"),
                    *self._turning_off("group", "they are separate cases, so keep the split"),
                ],
            )
        return partition._replace(train=train[~overlaps])

    def _in_time(self, times: Array) -> SplitPlan:
        folds = self.options.folds
        shares = [1 - splitting.VALIDATION_SHARE - splitting.TEST_SHARE, 1 - splitting.TEST_SHARE]
        if folds is not None:
            splitting.check_fold_count(folds)
            shares = [FIRST_TRAINED, *np.linspace(FIRST_TESTED, 1, folds, endpoint=False)]
        dated = np.isfinite(times)
        period = np.where(dated, np.searchsorted(self._cuts(times, shares), times, "right"), -1)
        blocks = [np.flatnonzero(period == each) for each in range(period.max() + 1)]
        first = Partition(*blocks[:3])
        later = [
            Partition(np.flatnonzero(dated & (period < each)), NO_ROWS, blocks[each])
            for each in range(3, len(blocks))
        ]
        partitions = [self._groups_apart(partition) for partition in (first, *later)]
        tested = np.concatenate([partition.test for partition in partitions])
        first = partitions[0]
        if min(len(np.unique(self.truth[rows])) for rows in (first.train, tested)) < 2:
            raise self._not_by_time("leaves only one class to train on, or to test on")

        text = f"In order of {self._time}, there are {_sizes(first._replace(test=tested))}."
        if later:
            text += f" Each of {len(partitions)} folds is trained on all the rows before it."
        if not dated.all():
            text += f" Left out {count(int((~dated).sum()), 'row')} with no time."
        if self.structure.groups is not None:
            text += (
                f" A {self._group} with rows on both sides of a cut keeps those of one side; "
                "`--group none` uses them all."
            )
        notes = [Note("split_in_time", f"{text} `--time none` splits at random.")]
        key = f"/time={self.structure.names['time']!r}/folds={folds}"
        return self._fixed(partitions, self._groups_alone(), notes, key)

    def _cuts(self, times: Array, shares: list[float]) -> Array:
        """The first time of the validation rows, and of each block of test rows. Rows of one moment
        stay together."""
        moments = np.unique(times[np.isfinite(times)])
        if len(moments) < 3:
            raise self._not_by_time("has under three different values")
        tuning, *testing = np.nanquantile(times, shares, method="higher")
        testing = np.unique(np.maximum(testing, moments[2])).tolist()
        tuning = np.clip(tuning, moments[1], moments[moments < testing[0]][-1])
        tuned_on = np.unique(self.truth[(tuning <= times) & (times < testing[0])])
        others = (times < tuning) & ~np.isin(self.truth, tuned_on)
        if len(tuned_on) < 2 and others.any():
            # Nothing can be tuned on one class, so it reaches back for a third of the others' rows.
            tuning = max(moments[1], np.quantile(times[others], 2 / 3, method="lower"))
        return np.array([tuning, *testing])

    def _groups_apart(self, partition: Partition) -> Partition:
        """A group on both sides of a cut is either trained on or held out, always the same one."""
        groups = self.structure.groups
        if groups is None:
            return partition
        is_held_out = stream(0, "held-out groups").random(groups.max() + 1)[groups] < 0.5
        train, *held_out = partition
        on_both = np.isin(groups, np.intersect1d(groups[train], groups[np.concatenate(held_out)]))
        return Partition(
            train[~(on_both & is_held_out)[train]],
            *(rows[~(on_both & ~is_held_out)[rows]] for rows in held_out),
        )

    def _not_by_time(self, cause: str) -> InputError:
        message = f"{self.name}: the rows cannot be split by {self._time}, which {cause}."
        answers = self._turning_off("time", "split at random")
        return AmbiguityError(message, answers) if answers else InputError(message)

    def _fixed(
        self, partitions: Sequence[Partition], groups: Groups, notes: list[Note], key: str
    ) -> SplitPlan:
        tested = np.concatenate([partition.test for partition in partitions])
        untrained = set[int]()
        for train, _, test in partitions:
            untrained |= set(np.setdiff1d(self.truth[test], self.truth[train]).tolist())
            if len(np.intersect1d(self.truth[train], self.truth[tested])) < 2:
                raise InputError(
                    f"{self.name}: under two classes are both trained and tested on. Check their "
                    "spelling on each side of the split, or use `--resplit`."
                )
        if untrained:
            names = quoted(self.classes[label] for label in sorted(untrained))
            text = f"Some test rows of {names} are scored by a model that never saw that class."
            notes.append(Note("class_in_one_fold", text, "warning"))
        first, *later = partitions
        if len(first.test) and len(np.unique(self.truth[first.validation])) == 1:
            partitions = [first._replace(validation=NO_ROWS), *later]  # so tuning is cross-fitted
        if lacking := self._lacking(tested):
            notes.append(
                Note("too_small_to_score", f"Without test rows, and so not scored: {lacking}.")
            )
        if self.structure.groups is not None:
            key += f"/group={self.structure.names['group']!r}"
        folds = len(partitions) if len(partitions) > 1 else None
        return SplitPlan(self.truth, groups, tuple(partitions), folds, (*notes, *groups.notes), key)

    def _groups_alone(self) -> Groups:
        """Equal rows at different times are different cases."""
        return splitting.find_groups(self.truth, np.arange(len(self.truth)), self.structure.groups)

    def _lacking(self, rows: Array) -> str:
        counts = np.bincount(self.truth[rows], minlength=len(self.classes))
        return quoted(np.array(self.classes)[counts == 0])

    def _turning_off(self, option: str, comment: str) -> list[Answer]:
        """It is no answer to someone who asked for that option."""
        return [] if getattr(self.options, option) else [Answer.of(option, OFF, comment=comment)]

    @property
    def _group(self) -> str:
        return quoted([self.structure.names["group"]])

    @property
    def _time(self) -> str:
        return quoted([self.structure.names["time"]])


def _in_turn(fold_of_row: Array) -> tuple[Partition, ...]:
    return tuple(
        Partition(np.flatnonzero(fold_of_row != fold), NO_ROWS, np.flatnonzero(fold_of_row == fold))
        for fold in range(int(fold_of_row.max()) + 1)
    )


def _sizes(partition: Partition) -> str:
    train, validation, test = map(len, partition)
    between = f", {validation:,} to tune on" if validation else ""
    return f"{count(train, 'row')} to train on{between} and {test:,} to test"
