"""Frames and figures as the JSON that the live renderer draws, and the renderer itself."""

import base64
import json
from collections.abc import Mapping
from dataclasses import fields
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
from jinja2.utils import htmlsafe_json_dumps

from longtail.panels.panel import Frame, Frames
from longtail.reports.data import jsonable
from longtail.spelling import Spelling
from longtail.wording.glossary import GLOSSARY

_SAME = object()
_ON_THE_CONTROL = ("value", "label", "ready", "place", "pick")


@cache
def asset(name: str) -> str:
    """The text of a file in `assets/`."""
    return files(__package__).joinpath("assets", name).read_text(encoding="utf-8")


def renderer() -> str:
    """Plotly and the scripts that drive it, as one script that defines `Longtail.show`."""
    plotly = files("plotly").joinpath("package_data", "plotly.min.js").read_text(encoding="utf-8")
    own = "\n".join(map(asset, ("dom.js", "chart.js", "slide.js", "controls.js", "live.js")))
    return f"{plotly}\n;(() => {{\n{own}}})();\n"


@cache
def glossary() -> str:
    """The script that explains the terms on a page. It may be run again, and then does nothing."""
    code = f"{asset('dom.js')}{asset('glossary.js')}explainTerms({htmlsafe_json_dumps(GLOSSARY)});"
    return f"if (!document.getElementById('definition')) (() => {{\n{code}}})();"


@cache
def logo() -> str:
    """Longtail's mark, as a data URL."""
    return f"data:image/svg+xml;base64,{base64.b64encode(asset('mark.svg').encode()).decode()}"


def offline_page(template: str, data: Mapping[str, Any], **values: Any) -> str:
    """One HTML file that holds the renderer, and so needs no network."""
    pages = jinja2.Environment(loader=jinja2.FunctionLoader(asset), autoescape=True)
    return pages.get_template(template).render(
        renderer=renderer(),
        glossary=glossary(),
        logo=logo(),
        drawing=asset("mark.svg"),
        style=asset("live.css"),
        data=htmlsafe_json_dumps(data, dumps=compact),
        **values,
    )


def compact(value: Any) -> str:
    """A value as JSON with no spaces."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


def still_view(frame: Frame) -> dict[str, Any]:
    """What the renderer needs to draw one frame, with no control."""
    return {"base": jsonable(_contents(frame, str)), "changes": [{}]}


def live_view(frames: Frames, spell: Spelling) -> dict[str, Any]:
    """What the renderer needs to draw a control and all its frames.

    Each stop is sent as its changes from one of them, since most of a figure stays the same.
    """
    stops = frames.stops
    contents = [_contents(frame, spell) for frame in stops]
    base = next((each for each in contents if each["figure"]), contents[0])
    changes = [_changes(base, each) for each in contents]
    picker = frames.picker
    # Each of a picker's options has the same stops, though not the same ones ready.
    row = stops[: len(stops) // len(picker.options)] if picker else stops
    control = {
        "kind": frames.control,
        "parameter": frames.parameter,
        "label": frames.label,
        "in_view": frames.in_view,
        "values": [frame.value for frame in row],
        "labels": [frame.label for frame in row],
        "ready": [frame.ready for frame in stops],
        "places": [frame.place for frame in row],
    }
    longest = {part: max((each[part] for each in contents), key=len) for part in ("answer", "then")}
    return {
        "control": jsonable(control),
        "picker": picker
        and {
            "parameter": picker.parameter,
            "label": picker.label,
            "values": list(picker.options),
            "labels": list(picker.options.values()),
        },
        "cases": jsonable(vars(frames.cases)) if frames.cases else None,
        "longest": None if frames.control == "choice" else longest,
        "base": jsonable(base),
        "changes": [{} if change is _SAME else change for change in changes],
    }


def _contents(frame: Frame, spell: Spelling) -> dict[str, Any]:
    names = (field.name for field in fields(frame) if field.name not in _ON_THE_CONTROL)
    return {name: getattr(frame, name) for name in names} | {
        "answer": spell(frame.answer),
        "caption": spell(frame.caption),
        "warnings": list(map(spell, frame.warnings)),
        "tiles": list(map(vars, frame.tiles)),
    }


def _changes(old: Any, new: Any) -> Any:
    """What `patched` in `chart.js` needs to turn `old` into `new`.

    >>> _changes({"a": [{"x": 1}, {"x": 2}], "b": 3}, {"a": [{"x": 1}, {"x": 5}]})
    {'a': {1: {'x': 5}}, 'b': None}
    """
    if old is new:
        return _SAME
    if _holds_records(old) and _holds_records(new) and len(old) == len(new):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if isinstance(old, dict) and isinstance(new, dict):
        found = {key: _changes(old.get(key), new.get(key)) for key in old | new}
        return {key: change for key, change in found.items() if change is not _SAME} or _SAME
    plain = jsonable(new)
    return _SAME if plain == jsonable(old) else plain


def _holds_records(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
