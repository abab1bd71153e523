"""What would actually help the tail?"""

from longtail.analysis.metrics.catalogue import METRICS
from longtail.experiments.whatif import what_if_runs
from longtail.panels import tail
from longtail.teaching import options
from longtail.ui.controls import widgets
from longtail.ui.sections import panels, parts
from longtail.ui.state import source

view = source.view()
places = panels.show(view.panel)
with places.below:
    labels = {name: METRICS[name].label for name in tail.MEASURES}
    widgets.switch("gain", "Change in", labels, options.choice(view.query, "gain"), joined=False)
_, impossible = what_if_runs(source.current().experiment)
for reason in impossible:
    parts.text(f"Not possible here: {reason}")
panels.folds(view.comparison, view.request, table=tail.table)
