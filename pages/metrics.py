"""What do the metrics measure?"""

from longtail.teaching import options
from longtail.teaching.worked import EXAMPLES
from longtail.ui.controls import widgets
from longtail.ui.sections import panels, parts
from longtail.ui.state import source

view = source.view()
name = options.choice(view.query, "example")
example, numbers = EXAMPLES[name], options.cells(view.query, name)

places = panels.show(view.panel, controls_first=True)
with places.above:
    titles = {each: EXAMPLES[each].title for each in EXAMPLES}
    widgets.switch("example", "Example", titles, name, joined=False)
with places.beside:
    parts.text(example.story)
    step = 1.0 if example.counts else 0.05
    widgets.number_grid(options.cells_parameter(name), numbers, example.rows, example.columns, step)
