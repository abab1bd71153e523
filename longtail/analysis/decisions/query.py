"""The request that a page's address stands for.

Names and values here are a contract with every link in somebody's slides. A link never fails: what
makes no sense takes its default, and is reported.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from longtail.analysis.decisions.goals import MAXIMIZABLE
from longtail.analysis.decisions.request import SETTINGS, THRESHOLD_SETTINGS, Request
from longtail.errors import InputError, SettingError
from longtail.parameters import Query, faults_in, last, switch
from longtail.prices import ErrorPrices, PriceTable
from longtail.spelling import mention
from longtail.text import quoted


@dataclass(frozen=True)
class NamedGoal:
    """A value of `goal`: the setting that it stands for, and that setting's value as text.

    `numbers` are the parameters, with their defaults, that fill the blanks in `value`. With no
    `value`, they are the setting's value themselves. One that `aims` is met with no margin.
    """

    setting: str
    value: str
    numbers: tuple[tuple[str, float | None], ...] = ()
    aims: bool = False

    def filled(self, numbers: Mapping[str, object]) -> object:
        """The setting's value, with these numbers in its blanks."""
        return self.value.format_map(numbers) if self.value else tuple(numbers.values())


GOALS = {
    **{metric: NamedGoal("maximize", metric) for metric in MAXIMIZABLE},
    "balanced": NamedGoal("maximize", "balanced_accuracy"),
    "f-beta": NamedGoal("maximize", "f{beta}", (("beta", 2),)),
    "recall": NamedGoal("min_recall", "{target}", (("target", 0.9),)),
    "precision": NamedGoal("min_precision", "{target}", (("target", 0.9),)),
    "specificity": NamedGoal("min_specificity", "{target}", (("target", 0.99),)),
    "budget": NamedGoal("flag_share", "{target}", (("target", 0.05),)),
    "cost": NamedGoal("cost", "", (("miss", 10), ("alarm", 1), ("review", None))),
    "forum": NamedGoal("min_precision", "0.95", aims=True),
    "service": NamedGoal("min_recall", "0.95", aims=True),
}
GOAL_PARAMETERS = ("goal", "target", "beta", "miss", "alarm", "review", "confident")


@dataclass(frozen=True)
class QueryParameters:
    """What a link asks for: its request, and what was ignored."""

    request: Request
    faults: Mapping[str, str]
    """Each parameter that was ignored, and why."""


def read_query(query: Query) -> QueryParameters:
    """Read a link's parameters into a request, setting aside those that make no sense.

    >>> address = read_query({"goal": ["recall"], "target": ["0.8"], "tau": ["much"]})
    >>> print(address.request.goal, "|", *address.faults.values())
    a recall of at least 80% with 95% confidence | `--tau` takes a number, not 'much'.
    """
    values: dict[str, Any] = {}
    faults: dict[str, str] = {}
    for name, setting in SETTINGS.items():
        text = last(query, setting.parameter)
        if setting.parameter == "goal" or not text:
            continue
        if isinstance(setting.default, bool):
            parameter = switch(setting.parameter, setting.default)
            values[name] = parameter.value(query)
            faults |= faults_in(query, [parameter])
        else:
            values[name] = query[setting.parameter] if setting.default == () else text

    goal_name = last(query, "goal")
    if goal_name in GOALS:
        goal = GOALS[goal_name]
        if goal.setting in values:
            faults["cost"] = "The goal has prices of its own."
        values[goal.setting] = _goal_value(goal, query, faults)
        if goal.aims:
            values["confident"] = False
        if values.pop("threshold", None):
            faults["threshold"] = "The goal chooses the threshold."
    elif goal_name:
        faults["goal"] = f"There is no goal {quoted([goal_name])}."

    while True:
        try:
            return QueryParameters(Request(**values), faults)
        except SettingError as error:
            faults[SETTINGS[error.settings[0]].parameter] = error.message
            del values[error.settings[0]]


def _goal_value(goal: NamedGoal, query: Query, faults: dict[str, str]) -> Any:
    check, option = SETTINGS[goal.setting].check, mention(goal.setting)
    defaults = dict(goal.numbers)
    linked = {name: last(query, name) for name in defaults if last(query, name)}
    try:
        return check(goal.filled(defaults | linked), option)
    except InputError as error:
        faults.update(dict.fromkeys(linked, error.message))
        return goal.filled(defaults)


def idle_goal_parameters(query: Query) -> set[str]:
    """The parameters of goals other than the link's own."""
    name = last(query, "goal")
    numbers = dict(GOALS[name].numbers) if name in GOALS else {}
    return set(GOAL_PARAMETERS) - {
        "goal",
        *numbers,
        *(["confident"] if "target" in numbers else []),
    }


def parameters_of(setting: str, query: Query) -> tuple[str, ...]:
    """The parameters to take out of a link to clear a setting."""
    goal = GOALS.get(last(query, "goal"))
    own = SETTINGS[setting].parameter
    return (*GOAL_PARAMETERS, own) if goal and goal.setting == setting else (own,)


def write_query(request: Request) -> Query:
    """The parameters that `read_query` reads as this request.

    >>> write_query(Request(maximize="f2", by="region"))
    {'goal': ['f-beta'], 'beta': ['2'], 'by': ['region']}
    """
    # A page's boxes for two prices belong to their goal, which is free unless it has a rival.
    has_threshold = any(name in request.given for name in THRESHOLD_SETTINGS)
    query = {} if request.confident else {"confident": ["0"]}
    for name in request.given:
        setting, value = SETTINGS[name], getattr(request, name)
        if setting.parameter == "goal" or (isinstance(value, ErrorPrices) and not has_threshold):
            query |= _goal_parameters(name, value)
        else:
            query[setting.parameter] = list(value) if setting.default == () else [_as_text(value)]
    return query


def _goal_parameters(setting: str, value: Any) -> dict[str, list[str]]:
    """Of the first goal that can stand for this value."""
    for name, goal in GOALS.items():
        if goal.setting != setting:
            continue
        before_the_blank = goal.value.partition("{")[0]
        parts = [_as_text(value).removeprefix(before_the_blank)] if goal.value else value
        numbers = dict(zip(dict(goal.numbers), parts, strict=False))
        if not goal.value or goal.filled(numbers) == _as_text(value):
            given = {key: [_as_text(part)] for key, part in numbers.items() if part is not None}
            return {"goal": [name], **given}
    raise AssertionError(f"No goal stands for {setting}={value}.")


def _as_text(value: Any) -> str:
    """As the setting's check reads it."""
    match value:
        case bool():
            return "1" if value else "0"
        case float():
            return repr(value).removesuffix(".0")
        case PriceTable():
            return value.as_text()
        case ErrorPrices():
            return ":".join(map(_as_text, value.given.values()))
        case tuple():  # a prior's shares
            return ",".join(f"{name}={_as_text(share)}" for name, share in value)
    return str(value)
