"""The role of each column of a prediction file, from headers and exact checks. Else a question.

No step looks at how well a model does, so a good model and a bad one are read alike.
"""

from collections.abc import Sequence
from dataclasses import replace

from longtail.errors import InputError
from longtail.readers.columns.spellings import as_classes
from longtail.readers.columns.structure import names_a_person
from longtail.readers.formats.table import Column, Table
from longtail.readers.options import Options
from longtail.readers.predicted import ids, long_format
from longtail.readers.predicted.joining import Joined
from longtail.readers.predicted.markers import find_no_label
from longtail.readers.predicted.models import find_models
from longtail.readers.predicted.onehot import from_one_hot
from longtail.readers.predicted.truth import WEAK, find_truth, trust
from longtail.readers.predicted.weights import find_weights
from longtail.readers.schema import OPTION_OF_ROLE, Model, Role, Schema, Use
from longtail.spelling import mention


def propose(joined: Joined, options: Options, models: Sequence[Model] = ()) -> Schema:
    """The schema of a prediction file, or else a question about it.

    What the options say comes first. Each later step sees only the columns that are left.

    `models` are those of another file with the same columns, as a validation file has.
    """
    draft = _Draft(joined, options, models)
    if options.split_column is None:
        draft.assign("split", long_format.find_split(joined.own, draft.free()))
    truth, one_hot = draft.find_truth()
    named_weight = next(iter(draft.holders("weight")), None)
    factors = [*draft.free(), *draft.holders("model", "split"), *draft.chosen]
    draft.roles |= find_weights(joined.own, truth, factors, named_weight, options)
    key = draft.find_cases(truth)

    models = models or draft.find_models(truth)
    return schema_of(joined, draft.roles, truth, models, options, one_hot, key)


def schema_of(
    joined: Joined,
    roles: dict[Column, Role],
    truth: Column,
    models: Sequence[Model],
    options: Options,
    one_hot: tuple[str, ...] = (),
    key: Column | None = None,
) -> Schema:
    """The schema with these models. `roles` are those of the columns that are no model's."""
    table, own = joined.table, {column.name: column for column in joined.own.columns}
    roles, named = dict(roles), set[str]()
    for model in models:
        role: Role = "confidence" if model.kind == "confidence" else "score"
        roles |= {own[name]: role for name in model.scores}
        named.update(model.classes)
        if model.prediction is not None:
            roles[own[model.prediction]] = "prediction"
            named.update(own[model.prediction].labels.names)
    uses = {column: Use(roles.get(column, "other")) for column in table.columns}
    return replace(
        Schema.of(table, uses, find_no_label(table, truth, named, options)),
        one_hot=one_hot,
        key=None if key is None else table.columns.index(key),
        models=tuple(models),
    )


class _Draft:
    """The roles that have been given so far."""

    def __init__(self, joined: Joined, options: Options, models: Sequence[Model]) -> None:
        self.joined, self.table, self.options = joined, joined.table, options
        scores = [name for model in models for name in model.columns] or options.score
        self.chosen = list(dict.fromkeys(joined.own.find(name, "`--score`") for name in scores))
        self.roles: dict[Column, Role] = {}
        for role in ("group", "split", "weight", "model"):
            self._take_named(role)
        for column in (column for column in joined.keys if column not in self.chosen):
            self.roles.setdefault(column, "id")

    def _take_named(self, role: Role) -> None:
        option = OPTION_OF_ROLE[role]
        given = getattr(self.options, option)
        for name in given if isinstance(given, tuple) else filter(None, [given]):
            if self.joined.own.is_off(name):
                continue
            column = self.joined.find(name, mention(option))
            if column.is_vector:
                raise InputError(
                    f"{self.table.name}: {mention(option)} needs one value a row, unlike '{name}'."
                )
            self.assign(role, column)

    def assign(self, role: Role, *columns: Column | None) -> None:
        for column in filter(None, columns):
            earlier = "score" if column in self.chosen else self.roles.get(column, role)
            if earlier not in (role, "id"):
                raise InputError(
                    f"{self.table.name}: '{column.title}' cannot be both the {earlier} column and "
                    f"the {role} column."
                )
            self.roles[column] = role

    def holders(self, *roles: Role) -> list[Column]:
        return [column for column, role in self.roles.items() if role in roles]

    def own(self) -> list[Column]:
        return [column for column in self.joined.own.columns if column not in self.roles]

    def free(self) -> list[Column]:
        """The columns that may describe the rows. One that both files have counts once."""
        headers = {column.name for column in self.joined.own.columns}
        theirs = [c for c in self.joined.theirs if c not in self.roles and c.name not in headers]
        return [column for column in (*self.own(), *theirs) if column not in self.chosen]

    def find_truth(self) -> tuple[Column, tuple[str, ...]]:
        """One class a row, and the classes of its columns if it is one-hot."""
        joined, name = self.joined, self.options.truth
        source = replace(joined.labels, columns=joined.theirs) if joined.labels else joined.own
        if name:
            found = {source.find(name, "`--truth`"): ""}
        else:
            # Naming the evident truth for `--by` is a slip, and makes no other column the truth.
            named = [each for each in self.options.describing if trust(each) >= WEAK]
            named += filter(None, [self.options.key])
            others = {*self.roles, *self.chosen, *map(source.get, named)}
            columns = [column for column in source.columns if column not in others]
            found = find_truth(source, columns, self.own(), is_alone=joined.labels is not None)
        self.assign("truth", *found)
        one_hot = tuple(found.values()) if len(found) > 1 else ()
        truth = truth_in(source, list(found), one_hot)
        if not truth.labels.classes:
            raise InputError(f"{source.name}: column '{truth.name}' has no labels. Fill it in.")
        return truth, one_hot

    def find_cases(self, truth: Column) -> Column | None:
        """Gives the roles of ids, models' names and groups, and returns the cases' own id."""
        table, options = self.table, self.options
        counts = next(iter(self.holders("count")), None)
        key = self._given_key()
        has_none = counts is not None or self.joined.own.is_off(options.key)
        free = [*self.free(), *self.holders("group")]
        candidates = [key] if key else [] if has_none else ids.id_candidates(free, truth)

        is_one_model = any(map(self.joined.own.is_off, options.model_column))
        if not is_one_model:
            parts = self.holders("model", "split")
            names = long_format.find_model_columns(
                table, truth, self.free(), candidates, parts, counts, options
            )
            self.assign("model", *names)
        parts = self.holders("model", "split")
        key = key or ids.find_key(table, candidates, parts)
        if options.group is None:
            others = [column for column in self.free() if not has_none or names_a_person(column)]
            group = ids.find_group(table, others, candidates, key, parts, is_one_model)
            self.assign("group", group)

        # Failing any other, ids that repeat or a saved index still pair one file with another.
        shared = [column for column in candidates if column in self.holders("group")]
        index = [] if has_none else filter(ids.is_fresh_index, self.own())
        key = key or next(iter((*shared, *index)), None)
        if key:
            self.roles.setdefault(key, "id")
        return key

    def _given_key(self) -> Column | None:
        keys, name = self.joined.keys, self.options.key
        if len(keys) == 2:
            return keys[-1]  # as the labels file spells it, which all the models share
        is_named = name and not keys and not self.joined.own.is_off(name)
        return self.joined.find(name, "`--key`") if name and is_named else None

    def find_models(self, truth: Column) -> tuple[Model, ...]:
        if not self.own():
            raise InputError(
                f"{self.table.name} has true classes in '{truth.name}' but no scores or predicted "
                f"classes. If it holds the truth for another file, give it with `--labels FILE`."
            )
        outputs = replace(self.joined.own, columns=self.own())
        return find_models(outputs, truth, self.chosen, self.options)


def truth_in(table: Table, columns: Sequence[Column], one_hot: Sequence[str]) -> Column:
    """The true classes as one column, even if they are spread over one-hot columns."""
    return from_one_hot(columns, one_hot) if one_hot else as_classes(table, columns[0])
