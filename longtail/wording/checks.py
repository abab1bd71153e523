"""What `longtail check` found, in a few lines for a log."""

from longtail.analysis.evaluation.checking import BASELINE, NEW, Check
from longtail.analysis.evaluation.segments import FEWEST_TO_JUDGE
from longtail.analysis.evaluation.tally import flagged_share
from longtail.text import count, listing, percent, percent_beside, share_text
from longtail.wording.segments import segment_name, small_sentence


def check_lines(check: Check) -> list[str]:
    """The result, a line for each thing that was checked, and the rows that it rests on."""
    lines = [_goal(check), _baseline(check), _segments(check), _rows(check)]
    return [check.status.upper(), *filter(None, lines)]


def _goal(check: Check) -> str:
    goal = check.goal
    if goal is None or goal.requires is None:
        return ""
    if not check.can_measure:
        lack = "none is flagged" if check.result.test_rows(NEW).all() else "they lack a class"
        return f"These rows say nothing about {goal.plainly}, since {lack}."
    rates = check.rate.value, *check.rate.interval()
    value, low, high = (percent_beside(float(rate), goal.target) for rate in rates)
    measured = f"{goal.requires.label} is {value} (95% interval {low} to {high})"
    verb = {"pass": "meets", "fail": "misses"}.get(check.goal_status or "", "may meet or miss")
    line = f"{measured}, which {verb} the goal of {goal.plainly}."
    if check.goal_status != "undecided":
        return line
    if check.more_rows is None:
        return f"{line} It is too near the goal for any likely number of labels to decide."
    more = count(check.more_rows, "more labelled row")
    if check.more_positives:
        more = f"{count(check.more_positives, 'more labelled positive')}, in {more},"
    return f"{line} At this rate, about {more} would decide it."


def _baseline(check: Check) -> str:
    result, lead = check.result, check.lead
    if lead is None:
        return ""
    metric = result.metric
    ours, theirs = (metric.show(result.value(name, metric)) for name in (NEW, BASELINE))
    standing = "no clear difference"
    if lead.clear:
        standing = f"clearly {'better' if lead.gap > 0 else 'worse'}"
    if lead.clear and lead.gap < 0 and check.baseline_misses_goal:
        standing = "worse, but the baseline misses the goal, so that does not count"
    if check.baseline_status == "undecided":
        standing = f"too few rows to compare, which takes {FEWEST_TO_JUDGE} of each side"
    return f"{metric.label} is {ours}, against the baseline's {theirs}: {standing}."


def _segments(check: Check) -> str:
    segments = check.segments
    if segments is None:
        return ""
    short = [
        f"{segment_name(each)} ({percent(each.rate)})" for each in segments.those("clearly short")
    ]
    every = count(len(segments.every), "segment")
    found = f"None of {every} clearly misses the goal."
    if short:
        found = f"The goal is clearly missed in {len(short)} of {every}: {listing(short)}."
    return f"{found} {small_sentence(segments)}".strip()


def _rows(check: Check) -> str:
    result = check.result
    request, cases = result.request, result.comparison.cases
    words = count(len(cases), "weighted row" if result.comparison.weighted else "row")
    if result.binarisation:
        words += f", {check.positives:,} of them {result.binarisation.positive_name}"
    if cases.groups is not None:
        words += f", in {count(int(cases.groups.max()) + 1, 'group')}"
    if request.prevalence is not None:
        words += f", scored as if {share_text(request.prevalence)} were positive"
    elif request.deployment not in (None, "test"):
        mix = zip(result.classes, result.deployment_shares(NEW), strict=True)
        words += f", scored as if {listing(f'{share_text(s)} were {name}' for name, s in mix)}"
    flags = f" It flags {percent(flagged_share(result, NEW))} of cases."
    reviews = " A case sent to review is not flagged." * bool(
        result.pricing and result.pricing.reviews
    )
    return f"From {words}." + (
        flags + reviews if result.binarisation and result.has_decisions(NEW) else ""
    )
