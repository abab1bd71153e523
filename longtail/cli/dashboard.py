"""`longtail app`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from longtail.analysis.decisions.request import Request
from longtail.cli import options as o
from longtail.errors import InputError
from longtail.running.console import say

if TYPE_CHECKING:
    from longtail.experiments.spec import Experiment
    from longtail.parameters import Query
    from longtail.ui.state.server import Served


@o.with_request_options
@o.with_reading_options
@o.with_training_options
def serve(
    files: o.Files = None,
    *,
    training: o.TrainingOptions,
    host: Annotated[
        str, Option(metavar="H", help="The address to listen on. There is no login.")
    ] = "127.0.0.1",
    port: Annotated[
        int | None,
        Option(metavar="N", min=1, max=65535, help="Default: the first free one from 8501."),
    ] = None,
    headless: Annotated[bool, Option("--headless", help="Do not open a browser.")] = False,
    no_train: Annotated[bool, Option("--no-train", help="Show only what is in the cache.")] = False,
    lesson: o.LessonFile = None,
    device: o.DeviceName = "auto",
    jobs: o.Jobs = None,
    reading: o.ReadingOptions,
    cost_rows: o.CostRows = None,
    show_rows: o.ShowRows = False,
    **settings: Any,
) -> None:
    """Serve the dashboard. Everyone who opens it sees the prediction files' results.

    The options that it shares with `report` set the view that a visitor starts from.
    """
    from longtail.experiments.links import SERVED
    from longtail.sources import read_prices
    from longtail.teaching.lessons import load_lesson
    from longtail.ui.launch import launch
    from longtail.ui.state.server import Served, ServerSettings

    prices = read_prices(settings.pop("cost", None), reading.options.encoding, cost_rows)
    request = Request(**settings, cost=prices)
    if not files:
        reading.refuse()
    served = Served(*reading.read(files, request.positive, request.columns)) if files else None
    start = (training.beside_files() if files else training).experiment()
    loaded = load_lesson(lesson, start, say, SERVED if served else None)
    opening = _opening(request, served, start) if request.given else {}
    for_server = ServerSettings(
        start, served, loaded, not no_train, device, jobs, show_rows, opening
    )
    launch(for_server, host, port, headless)


def _opening(request: Request, served: "Served | None", start: "Experiment") -> "Query":
    """The URL of a request. A page would set a bad setting aside, so it is refused here."""
    from longtail.analysis.decisions.query import write_query
    from longtail.analysis.evaluation.mixes import ask_about_mixes
    from longtail.analysis.evaluation.result import evaluate
    from longtail.experiments.loading import assemble
    from longtail.prices import PriceTable
    from longtail.running.experiment import check_request
    from longtail.teaching.link_checks import stand_in
    from longtail.ui.controls.prices import MOST_IN_A_LINK

    if isinstance(request.cost, PriceTable) and len(request.cost.classes) > MOST_IN_A_LINK:
        raise InputError(
            f"A page's address holds prices for at most {MOST_IN_A_LINK} classes. "
            "Give this table to longtail report."
        )
    query = dict(write_query(request))
    if served:
        comparison = served.comparison
    else:
        if request.model and request.model not in start.remedies:
            start = replace(start, remedies=(*start.remedies, request.model))
            query["remedies"] = [",".join(start.remedies)]
        check_request(start, request)
        comparison = assemble(start, dict.fromkeys(start.remedies, (stand_in(start),)))
    result = evaluate(comparison, request)
    ask_about_mixes(result, result.metric)
    return query
