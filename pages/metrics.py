"""What do the metrics measure?"""

from longtail.examples.worked import EXAMPLES
from longtail.ui.controls import numbers, widgets
from longtail.ui.sections import panels, parts
from longtail.ui.sections.screen import current_screen
from longtail.views import parameters

screen = current_screen()
view = screen.view
name = parameters.EXAMPLE.value(view.query)
example, cells = EXAMPLES[name], parameters.CELLS[name]

layout = panels.show(screen, view.panel, controls_first=True)
with layout.above:
    titles = {each: EXAMPLES[each].title for each in EXAMPLES}
    widgets.switch("example", "Example", titles, name, joined=False)
with layout.beside:
    parts.text(example.story)
    values = cells.value(view.query)
    numbers.grid(cells.name, values, example.rows_of(values), example.columns)
