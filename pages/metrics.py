"""What do the metrics measure?"""

import numpy as np

from longtail.panels import metrics
from longtail.teaching.worked import EXAMPLES
from longtail.ui.controls import widgets
from longtail.ui.sections import panels, parts
from longtail.ui.state import url

name = url.choice("example", EXAMPLES, "digits")
example, parameter = EXAMPLES[name], f"cells_{name.replace('-', '_')}"
numbers = np.array(example.numbers, dtype=float)
linked = url.numbers(parameter, numbers.size)
if linked is not None:
    numbers = linked.reshape(numbers.shape)

places = panels.show(metrics.worked(example, numbers, url.request()), controls_first=True)
with places.above:
    titles = {each: EXAMPLES[each].title for each in EXAMPLES}
    widgets.switch("example", "Example", titles, name, joined=False)
with places.beside:
    parts.text(example.story)
    step = 1.0 if example.counts else 0.05
    widgets.number_grid(parameter, numbers, example.rows, example.columns, step)
