"""What do the metrics measure?"""

from longtail.examples.worked import EXAMPLES
from longtail.ui.controls import numbers, widgets
from longtail.ui.sections import panels, parts
from longtail.ui.state import source
from longtail.views import parameters

view = source.view()
name = parameters.EXAMPLE.value(view.query)
example, cells = EXAMPLES[name], parameters.CELLS[name]

places = panels.show(view.panel, controls_first=True)
with places.above:
    titles = {each: EXAMPLES[each].title for each in EXAMPLES}
    widgets.switch("example", "Example", titles, name, joined=False)
with places.beside:
    parts.text(example.story)
    values = cells.value(view.query)
    numbers.grid(cells.name, values, example.rows_of(values), example.columns)
