"""Whether the rule that would ship holds in every segment."""

from collections.abc import Iterator

from longtail.analysis.evaluation.result import Result
from longtail.analysis.evaluation.segmenting import FEWEST_ROWS, MOST_SEGMENTS
from longtail.analysis.evaluation.segments import FEWEST_TO_JUDGE, Segment, Segments, check_segments
from longtail.notes import Note
from longtail.text import count, listing, percent, percent_beside, quoted, shorten
from longtail.wording.thresholds import whose_rule


def segment_name(segment: Segment) -> str:
    """A segment's column and value, for a sentence or a table."""
    return f"{shorten(segment.column, 30)} {quoted([segment.value])}"


def segments_sentence(result: Result, name: str, check: Segments) -> str:
    """Whether any segment clearly falls short, and which."""
    who, metric = whose_rule(result, name), check.judged_by
    if metric is None:
        return f"The actions of {who} are no classes, so only its cost is shown for each segment."
    if found := _shortfall(result, name, check):
        return found
    overall, small = check.overall, len(check.those("too small to judge"))
    if small == len(check.every):
        return f"Every segment is too small to judge the {metric.phrase} of {who}."
    those = "no segment that is large enough to judge" if small else "no segment"
    goal = result.request.goal
    if goal and goal.requires and not goal.missed_by(overall):
        return f"With {who}, {those} clearly misses the goal of {goal.plainly}."
    if goal and goal.requires:
        return (
            f"{who} misses the goal overall, with a {metric.phrase} of "
            f"{percent_beside(overall, goal.target)}, and {those} is clearly worse than that."
        )
    usual = f"the overall {metric.phrase} of {percent(overall)}"
    return f"With {who}, {those} is clearly worse than {usual}."


def _shortfall(result: Result, name: str, check: Segments) -> str:
    metric, short = check.judged_by, check.those("clearly short")
    if metric is None or not short:
        return ""
    short.sort(key=lambda each: metric.direction * each.rate)
    places = listing(f"{percent(segment.rate)} in {segment_name(segment)}" for segment in short)
    who, some = whose_rule(result, name), count(len(short), "segment")
    fails = f"is clearly worse on {metric.phrase}"
    if (goal := result.request.goal) and goal.requires:
        fails = f"clearly misses the goal of {goal.plainly}"
    on_purpose = ""
    if result.request.price_columns and result.request.acts_on_prices:
        on_purpose = " Prices by row let cheap errors through on purpose, so look at the cost too."
    its = "With the rule that ships, its" if result.rule(name).cross_fitted else "Its"
    return (
        f"{who} {fails} in {some} of {len(check.every)}. {its} {metric.phrase} is "
        f"{percent(check.overall)} overall, but {places}.{on_purpose}"
    )


def small_sentence(check: Segments) -> str:
    """Which segments are too small to judge."""
    small = check.those("too small to judge")
    proportion = check.judged_by and check.judged_by.proportion
    if not small or not proportion:
        return ""
    rows = proportion.among
    names = listing(map(segment_name, small), 8)
    return f"Too small to judge, with under {FEWEST_TO_JUDGE} independent {rows}: {names}."


def shipped_rule_sentence(result: Result, name: str) -> str:
    """Why the figures of the rule that ships differ from the cross-fitted ones."""
    if not result.rule(name).cross_fitted:
        return ""
    return (
        "This is the rule that ships, on the rows that it was chosen on, so its figures differ a "
        "little from the cross-fitted ones."
    )


def method_sentence(result: Result, name: str, check: Segments) -> str:
    """How the segments were made and judged."""
    sentences = [
        "One rule is scored in every segment. Intervals are 95%, each alone, and a shortfall is "
        "called clear only after allowing for the number of segments.",
        shipped_rule_sentence(result, name),
    ]
    sentences += [
        # They go unnamed, since a rare value such as a name can point to one person.
        f"Of {quoted([each.column])}, {count(each.pooled, 'value is', 'values are')} pooled, "
        f"having under {FEWEST_ROWS} rows or being past the limit of {MOST_SEGMENTS} segments."
        for each in check.segmentations
        if each.pooled
    ]
    return " ".join(filter(None, sentences))


def segment_notes(result: Result) -> Iterator[Note]:
    """The notes on the segments of the model that would ship.

    A test of every model would raise more false warnings.
    """
    if not result.request.by:
        return
    name = result.shipping
    if (check := check_segments(result, name)) is None:
        text = f"{name} has raw scores, so its segments need `--threshold` or a goal."
        yield Note("segments_unchecked", text, "warning")
        return
    if found := _shortfall(result, name, check):
        yield Note(
            "segment_short" if check.target is None else "segment_misses_goal", found, "warning"
        )
    if small := small_sentence(check):
        yield Note("segments_too_small", small)
