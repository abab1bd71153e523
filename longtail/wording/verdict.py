"""Who wins, who else could, and who is out."""

from longtail.analysis.evaluation.derived import with_own_boundaries
from longtail.analysis.evaluation.mixes import uneven_class
from longtail.analysis.evaluation.ranking import Ranking
from longtail.analysis.evaluation.result import Result
from longtail.analysis.evaluation.tally import flags_everything
from longtail.analysis.evaluation.winners import break_evens, rules_follow_the_mix
from longtail.analysis.metrics.catalogue import Metric
from longtail.notes import Note
from longtail.predictions import Comparison
from longtail.text import count, listing, ordinal, percent_beside
from longtail.wording.names import called, named, names_that

NO_ROWS = "a class that it needs has no test rows"


def measured(result: Result, metric: Metric) -> str:
    """The metric's name, with the two sides if they were made of many classes."""
    binarisation = result.binarisation
    if binarisation and binarisation.from_multiclass:
        return (
            f"{metric.phrase} ({binarisation.positive_name} against {binarisation.negative_name})"
        )
    return metric.phrase


def still_to_come(result: Result) -> str:
    """A caution to follow any conclusion that the training under way could overturn."""
    comparison, words = result.comparison, ""
    if len(comparison.seeds) == 1 and (comparison.planned_seeds or 1) > 1:
        words += " That is from one seed so far, so it may be the luck of training."
    if comparison.untrained:
        words += f" Not trained yet, so not counted: {named(result, comparison.untrained, 4)}."
    return words


def unlike_mixes(result: Result, metric: Metric) -> str:
    """A caution to follow any ranking that the files' own class mixes could have decided."""
    if uneven_class(result, metric) is None:
        return ""
    return f" But the files' class mixes differ, and that alone moves {metric.phrase}."


def verdict(result: Result, metric: Metric | None = None) -> str:
    """Who leads, who else could be best and who is clearly behind."""
    return " ".join(filter(None, verdict_parts(result, metric)))


def verdict_parts(result: Result, metric: Metric | None = None) -> tuple[str, str]:
    """Who leads as the models come, and what is left of that once each has its best boundary."""
    ranking = result.ranking(metric)
    on = measured(result, ranking.metric)
    if ranking.leader is None:
        reason = result.reason(result.names[0], ranking.metric) or NO_ROWS
        return f"No model can be ranked by {on}: {reason}.", ""
    if not ranking.eligible:
        return _nobody_reaches(result, ranking, on) + still_to_come(result), ""

    if tuned := _tuned(result, ranking):
        sentences = [_as_they_come(result, ranking, tuned, on)]
    else:
        shifted = f"{with_best_boundaries(result)}, " * result.request.best_shift
        sentences = [shifted + _outcome(result, ranking, on), _leaders_miss(result, ranking.leader)]
        if ranking.behind and not ranking.clear:
            sentences.append(f"{names_that(result, ranking.behind, 'is', 'are')} clearly behind.")
    if ranking.ineligible:
        out = names_that(result, ranking.ineligible, "ranks last: it does", "rank last: they do")
        sentences.append(f"{out} not reach {_the_goal(result)}.")
    doubts = unlike_mixes(result, ranking.metric) + still_to_come(result)
    left = _once_tuned(result, ranking, tuned) if tuned else ""
    return " ".join(filter(None, sentences)) + doubts, left


def with_best_boundaries(result: Result) -> str:
    """The words that start a sentence about tuned models."""
    return f"With each at its own best {'threshold' if result.binarisation else 'boundary'}"


def before_tuning(result: Result, metric: Metric | None = None) -> str:
    """Which half of the verdict a chart or a table shows. Empty if the verdict has only one."""
    if _tuned(result, result.ranking(metric)) is None:
        return ""
    if not result.binarisation:
        is_adjusted = result.request.assumed_prior is not None or result.request.calibrates
        return "as adjusted" if is_adjusted else "as trained"
    return f"at {'the default' if result.request.threshold is None else 'this'} threshold"


def tuning_notes(result: Result) -> list[Note]:
    """Notes for programs that read the JSON report, on what the verdict says of tuning."""
    ranking = result.ranking()
    tuned = _tuned(result, ranking)
    if tuned is None:
        return []
    found = {
        "tuning_changes_winner": result.binarisation and ranking.leader not in tuned.leaders,
        "lead_is_boundary": set(ranking.behind) & set(tuned.contenders),
    }
    text = _once_tuned(result, ranking, tuned)
    return [Note(code, text, "warning") for code, holds in found.items() if holds]


def _tuned(result: Result, ranking: Ranking) -> Ranking | None:
    """The same ranking with every model at its best boundary, if it does not have that already."""
    # With many classes, a best shift is dear, and is worth finding only to test a clear gap.
    if len(ranking.eligible) < 2 or not (result.binarisation or ranking.behind):
        return None
    if not any(map(result.has_scores, result.names)):
        return None
    same_metric = ranking.metric == result.metric
    tuned = with_own_boundaries(result if same_metric else result.ranked_by(ranking.metric.id))
    return tuned.ranking() if tuned and len(tuned.ranking().eligible) > 1 else None


def _lead_lasts(ranking: Ranking, tuned: Ranking) -> bool:
    return ranking.clear and tuned.clear and tuned.leader == ranking.leader


def _as_they_come(result: Result, ranking: Ranking, tuned: Ranking, on: str) -> str:
    """It calls no model the winner whose lead the next sentence would take back."""
    if _lead_lasts(ranking, tuned):
        return _outcome(result, ranking, on)
    untuned = before_tuning(result, ranking.metric).capitalize()
    if not ranking.clear:
        return f"{untuned}, {_contest(result, ranking, f' on {on}')}."
    return f"{untuned}, {_first(result, ranking, f' on {on}')}, {_margin(result, ranking)}."


def _once_tuned(result: Result, ranking: Ranking, tuned: Ranking) -> str:
    if _lead_lasts(ranking, tuned):
        assert tuned.lead
        left = f"it still wins, by {tuned.metric.show_gap(tuned.lead.gap)}"
    elif tuned.clear:
        left = f"{_first(result, tuned)}: a clear lead, {_margin(result, tuned)}"
    else:
        left = _contest(result, tuned)
    return f"{with_best_boundaries(result)}, {left}."


def _first(result: Result, ranking: Ranking, on: str = "") -> str:
    value = ranking.metric.show(ranking.values[ranking.eligible[0]])
    return f"{names_that(result, ranking.leaders, f'leads{on} with', f'tie{on} at')} {value}"


def _margin(result: Result, ranking: Ranking) -> str:
    assert ranking.lead
    side = "ahead of" if ranking.metric.direction > 0 else "below"
    runner_up = called(result, ranking.eligible[1])
    return f"{ranking.metric.show_gap(ranking.lead.gap)} {side} {runner_up}"


def _contest(result: Result, ranking: Ranking, on: str = "") -> str:
    """Where no lead is clear: who is first, and who else could be best."""
    first = _first(result, ranking, on)
    rivals = [name for name in ranking.contenders if name not in ranking.leaders]
    if not rivals:
        return first
    if len(ranking.eligible) == 2:
        return f"{first}, {_margin(result, ranking)}: too close to call"
    who = count(len(rivals), "other") if result.comparison.titles else named(result, rivals)
    return f"{first}, but {who} could be best"


def _outcome(result: Result, ranking: Ranking, on: str) -> str:
    leader = called(result, ranking.eligible[0])
    value = ranking.metric.show(ranking.values[ranking.eligible[0]])
    if ranking.lead is None and ranking.ineligible:
        return f"{leader} scores {value} on {on}, and is the only model in the running."
    if ranking.lead is None:
        return f"{leader} scores {value} on {on}, with no other model to rank it against."
    if ranking.clear:
        return f"{leader} wins on {on} with {value}: a clear lead, {_margin(result, ranking)}."
    return f"{_contest(result, ranking, f' on {on}')}."


def _the_goal(result: Result) -> str:
    return f"the goal of {result.request.goal}"


def _nobody_reaches(result: Result, ranking: Ranking, on: str) -> str:
    nearest = called(result, ranking.order[0])
    value = ranking.metric.show(ranking.values[ranking.order[0]])
    if len(ranking.order) == 1:
        return f"{nearest} does not reach {_the_goal(result)}. It scores {value} on {on}."
    return (
        f"No model reaches {_the_goal(result)}, so none wins. {nearest} comes nearest, and scores "
        f"{value} on {on}."
    )


def _leaders_miss(result: Result, leader: str) -> str:
    attained, who = result.attainment(leader), called(result, leader)
    if attained is None:
        return ""
    if attained.obstacle:
        seeds = len(result.comparison.seeds)
        some = (
            f" with {attained.runs_short} of {seeds} seeds" if attained.runs_short < seeds else ""
        )
        if attained.too_few_rows:
            goal = attained.goal.plainly
            return f"But the rows are too few to promise {goal}{some}: {attained.obstacle}."
        return f"But {who} does not reach {_the_goal(result)}{some}."
    if flags_everything(result, leader):
        return f"But {who} meets the goal only by flagging every case."
    if attained.missed == "on average" and attained.goal.requires:
        achieved = percent_beside(attained.achieved, attained.goal.target)
        return (
            f"But {who} misses the goal on new rows: {attained.goal.requires.phrase} "
            f"{achieved}, which could be chance."
        )
    return ""


def notes_in_verdict(result: Result) -> list[str]:
    """The codes of the warnings that would add nothing to the verdict.

    It says why the leader's rows are too few, which covers every model if they all lack the same.
    """
    attained = [result.attainment(name) for name in result.names]
    lacks = {(each.obstacle, each.runs_short) for each in attained if each and each.obstacle}
    only_few_rows = all(each and each.too_few_rows for each in attained)
    return ["goal_not_met"] if only_few_rows and len(lacks) == 1 and result.ranking().winner else []


def winners(result: Result, ranking: Ranking) -> str:
    """The winner as a phrase, for a lesson's blank."""
    contenders = [called(result, name) for name in ranking.contenders]
    if len(contenders) < 2:
        return called(result, ranking.leader or "no model")
    if len(contenders) > 2:
        return f"{contenders[0]} (though {len(contenders) - 1} others could be best)"
    either = listing(contenders, last="or")
    if ranking.behind:
        return f"{either} (the rest are clearly behind)"
    return f"{either} ({'they tie' if len(ranking.leaders) > 1 else 'too close to call'})"


def since_sentence(result: Result, before: Ranking) -> str:
    """Who led under the metric before, and where they are in this result."""
    after = result.ranking()
    leaders = [name for name in before.leaders if name in before.eligible]
    if not leaders or len(before.order) < 2 or not after.eligible or before.metric == after.metric:
        return ""
    who, on = named(result, leaders, 4), before.metric.phrase
    if set(leaders) == set(after.leaders):
        return f"{who} {'led' if len(leaders) == 1 else 'tied for first'} on {on} too."
    if len(leaders) > (2 if result.comparison.titles else 4):
        return f"On {on}, {len(leaders)} models tied for first."
    places = [_place(after, name) for name in leaders]
    where = places[0] if len(set(places)) == 1 else listing(places)
    led = "led, and is" if len(leaders) == 1 else "tied for first, and are"
    of = f" of {len(after.order)}" if set(leaders) <= set(after.order) else ""
    return f"On {on}, {who} {led} now {where}{of}."


def _place(ranking: Ranking, name: str) -> str:
    if name not in ranking.ranks:
        return "unranked"
    rank = ranking.ranks[name]
    shared = list(ranking.ranks.values()).count(rank) > 1
    return f"joint {ordinal(rank)}" if shared else ordinal(rank)


def not_ranked(result: Result) -> str:
    """Which models lack the metric, and why."""
    ranking = result.ranking()
    left_out = [name for name in result.names if name not in ranking.order]
    if not left_out or not ranking.order:
        return ""
    reason = result.reason(left_out[0], ranking.metric) or NO_ROWS
    return f"Not ranked: {named(result, left_out)}, since {reason}."


def basis(result: Result) -> str:
    """What the intervals take into account."""
    seeds = result.comparison.seeds
    if result.comparison.folds:
        over = "out-of-fold rows" + (f" and {len(seeds)} seeds" if len(seeds) > 1 else "")
    elif len(seeds) > 1:
        over = f"test rows and {len(seeds)} seeds"
    else:
        over = "test rows only" if seeds == [None] else "test rows only (1 seed)"
    return f"95% intervals over {over}" + ("" if result.comparison.paired else ", unpaired")


def learner_text(comparison: Comparison) -> str:
    """The learner that was trained, in words. Empty for the usual network."""
    learner, backbone = (comparison.settings.get(key) for key in ("learner", "backbone"))
    if backbone:
        return f"{learner} on features from {backbone}"
    return "" if learner in (None, "mlp") else str(learner)


def sample_size_caption(result: Result) -> str:
    """What the numbers rest on: the learner, the seeds and the test rows."""
    if result.seed is None:
        return _test_rows(result)
    seeds, planned = len(result.comparison.seeds), result.comparison.planned_seeds
    waiting = planned is not None and seeds < planned
    so_far = f"{seeds} of {planned} seeds so far" if waiting else count(seeds, "seed")
    return ", ".join(filter(None, [learner_text(result.comparison), so_far, _test_rows(result)]))


def run_caption(result: Result, name: str) -> str:
    """The sample-size caption of a page about one run."""
    whose = called(result, name) + ("" if result.seed is None else f", seed {result.seed}")
    if learner := learner_text(result.comparison):
        whose = f"{learner}, {whose}"
    return f"{whose}: {_test_rows(result)}"


def _test_rows(result: Result) -> str:
    positive = f" Positive: {result.binarisation.positive_name}." if result.binarisation else ""
    sizes = [len(run.test.cases) for run in result.comparison.runs]
    fewest = "" if min(sizes) == max(sizes) else f"{min(sizes):,} to "
    row = "weighted test row" if result.comparison.weighted else "test row"
    folds = f" in {result.comparison.folds} folds" if result.comparison.folds else ""
    return f"{fewest}{count(max(sizes), row)}{folds}.{positive}"


def break_even_sentence(result: Result) -> str:
    """The class mixes at which one model overtakes another on accuracy."""
    if rules_follow_the_mix(result.request):
        return "Each cell fits every model's rule afresh, so there is no single break-even point."
    found = break_evens(result)
    if found is None:
        return ""
    first, changes = found
    if not changes:
        return (
            f"On accuracy, no model overtakes {called(result, first)} at any of these class mixes."
        )
    lasting: list[tuple[float, str, str]] = []
    for position, old, new in changes:  # a lead that ends where it began is not worth a mention
        if lasting and round(lasting[-1][0], 2) == round(position, 2):
            old = lasting.pop()[1]
        lasting.append((position, old, new))
    steps = [
        f"{called(result, new)} overtakes {called(result, old)} "
        f"once the mix is {position % 1:.0%} of the way "
        + ("to uniform" if position < 1 else "from uniform to reversed")
        for position, old, new in lasting[:3]
    ]
    return (
        f"On accuracy, {'; then '.join(steps)}. That is exact for these test rows, and other rows "
        "would move it."
    )
