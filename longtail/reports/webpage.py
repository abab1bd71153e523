"""The comparison as one HTML file that works offline. Every number is computed here, not there."""

import base64
from dataclasses import replace
from datetime import datetime
from pathlib import PurePath

from longtail.analysis.evaluation.effects import PLAIN, effects_of
from longtail.analysis.evaluation.mixes import is_mix_open
from longtail.analysis.evaluation.result import Result, evaluate
from longtail.analysis.metrics.catalogue import Metric
from longtail.panels import figures, ranking, shipping
from longtail.panels.panel import Frame, Frames, Panel
from longtail.panels.shared_threshold import SharedThreshold
from longtail.predictions import frequency_order
from longtail.reports.data import to_csv
from longtail.reports.live import live_view, offline_page, still_view
from longtail.spelling import Spelling
from longtail.text import listing, percent
from longtail.version import VERSION
from longtail.wording.effects import (
    CHANGES_KEY,
    change_rows,
    effect_heading,
    effects_sentence,
    lacking_sentence,
)
from longtail.wording.names import called, named, title, with_titles
from longtail.wording.notes import all_notes, warnings
from longtail.wording.prices import reviewed_caption
from longtail.wording.settings import describe


def html_report(result: Result, spell: Spelling, command: str, show_rows: bool = False) -> str:
    """The whole result as one HTML page.

    It is made to be passed on, so it holds none of the user's rows without `show_rows`.

    `command` is what made it, with no folder's name in it.
    """
    if (titled := with_titles(result.comparison)) is not result.comparison:
        result = evaluate(titled, result.request)
    result.estimates(result.rankable)  # resamples for all the metrics in one pass
    metrics = _metrics(result)
    description = describe(result)
    data: dict[str, object] = {
        "ranking": live_view(_rankings(result), spell),
        "metric": metrics.index(result.metric) if result.metric in metrics else 0,
        "shared": [],
        "settings": description,
    }
    if SharedThreshold.suits(result):
        shared = SharedThreshold(result)
        by_metric = (shared.frames(metric) for metric in metrics)
        data["shared"] = [frames and live_view(frames, spell) for frames in by_metric]
        data["threshold"] = shared.start
    sections = _before_shipping(result, show_rows)
    data["charts"] = [
        still_view(Frame(figure=p.figures[0])) if p.figures else None for p in sections
    ]
    return offline_page(
        "report.html",
        data,
        title=_title(result),
        full_names={
            title(result, name): name for name in result.names if title(result, name) != name
        },
        date=datetime.now().astimezone().date().isoformat(),
        version=VERSION,
        command=command,
        description=description,
        plain=called(result, PLAIN),
        changes=_changes(result, spell),
        sections=[_section(panel, spell) for panel in sections],
        reviewed=reviewed_caption(result),
        classes=_by_class(result),
        notes=[spell(note.message) for note in all_notes(result) if note.level == "info"],
    )


def _title(result: Result) -> str:
    settings = result.comparison.settings
    if dataset := settings.get("dataset"):
        return f"Who wins on {PurePath(str(dataset)).name}?"
    if learner := settings.get("learner"):
        return f"Which remedy helps {learner}?"
    if len(result.names) == 1:
        return f"How good is {named(result, result.names)}?"
    return f"Who wins: {listing((title(result, name) for name in result.names), 4, 'or')}?"


def _changes(result: Result, spell: Spelling) -> dict[str, object] | None:
    effects = effects_of(result)
    if not effects:
        return None
    headings = [": ".join(effect_heading(effect)) for effect in effects]
    return {
        "answer": effects_sentence(result, effects),
        "cells": [["Model", *headings], *change_rows(result, effects)],
        "caption": spell(f"Changes are {CHANGES_KEY}. {lacking_sentence(result, effects)}"),
    }


def _by_class(result: Result) -> list[list[str]]:
    """Every class by name, however many there are, from common to rare."""
    recalls = [result.per_class(name) for name in result.names]
    rows = [
        [result.classes[index], *(percent(recall[index]) for recall in recalls)]
        for index in frequency_order(result.frequencies)
    ]
    return [["Class", *(title(result, name) for name in result.names)], *rows]


def _before_shipping(result: Result, show_rows: bool) -> list[Panel]:
    request, sections = result.request, []
    if request.acts_on_prices and result.binarisation:
        actions = shipping.actions.answer(result, show_rows)
        sections.append(replace(actions, question=shipping.actions.text))
    wanted = (
        (shipping.cost, request.cost),
        (shipping.segments, request.by),
        (shipping.mistakes, show_rows),
    )
    sections += [replace(each.answer(result), question=each.text) for each, on in wanted if on]
    return sections


def _section(panel: Panel, spell: Spelling) -> dict[str, object]:
    sheet, download = panel.sheet, ""
    if sheet and sheet.raw is not None:
        download = base64.b64encode(to_csv(sheet.raw).encode("utf-8-sig")).decode()
    return {
        "question": panel.question,
        "answer": panel.answer,
        "caption": spell(" ".join(filter(None, panel.captions))),
        "cells": sheet.cells if sheet and not sheet.shown.empty else [],
        "file_name": sheet.file_name if sheet else "",
        "download": download,
    }


def _metrics(result: Result) -> list[Metric]:
    """The page cannot ask for a class mix, so it leaves out the rankings that wait for one."""
    return [each for each in ranking.metrics_on_offer(result) if not is_mix_open(result, each)]


def _rankings(result: Result) -> Frames:
    """The report's own rules under each metric, with every model's row as a table."""
    ranked = {metric: result.ranked_by(metric.id) for metric in _metrics(result)}
    frames = ranking.by_metric({metric: _panel(each) for metric, each in ranked.items()})
    tables = (figures.ranking_sheet(each).cells for each in ranked.values())
    stops = [replace(frame, table=table) for frame, table in zip(frames.stops, tables, strict=True)]
    return replace(frames, stops=stops)


def _panel(result: Result) -> Panel:
    return replace(ranking.who_wins.answer(result), result=result, warnings=warnings(result))
