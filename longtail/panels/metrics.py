"""What do the metrics measure?"""

from longtail.analysis.decisions.request import Request
from longtail.charts import worked as charts
from longtail.errors import InputError
from longtail.examples.worked import Example
from longtail.panels.panel import Panel
from longtail.panels.question import without_models
from longtail.predictions import Array


def worked(example: Example, numbers: Array, request: Request) -> Panel:
    """A worked example on the user's numbers, or what is wrong with them."""
    try:
        working = example.solve(numbers)
    except InputError as error:
        panel = Panel(error.message)
    else:
        figure = charts.bars(working.values)
        settings = f"{example.title}. {example.story}"
        panel = Panel(
            working.sentence, figures=[figure], formulas=working.formulas, settings=settings
        )
    return without_models("What do the metrics measure?", panel, request)
