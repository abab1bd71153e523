"""What would actually help the tail?"""

from longtail.analysis.metrics.catalogue import METRICS
from longtail.experiments.whatif import BASELINE, what_if_runs, what_if_specs
from longtail.panels import tail
from longtail.ui.controls import widgets
from longtail.ui.sections import panels, parts
from longtail.ui.state import source, url

request, data = url.request(), source.current()
if not isinstance(data, source.TrainedSource):
    raise source.NothingToShowError(
        "This page trains new models, so it needs a dataset. Choose one in the sidebar, or start "
        "with your own: longtail app --dataset PATH"
    )
runs, impossible = what_if_runs(data.experiment)
data.wanted = what_if_specs(data.experiment)
comparison = data.ready(runs)
if BASELINE not in comparison.models:
    raise source.NotTrainedError(runs[BASELINE][0])

measure = url.choice("gain", tail.MEASURES, tail.MEASURES[0])
places = panels.show(tail.what_helps(comparison, request, measure))
with places.below:
    widgets.switch(
        "gain", "Change in", {name: METRICS[name].label for name in tail.MEASURES}, measure
    )
for reason in impossible:
    parts.text(f"Not possible here: {reason}")
panels.folds(comparison, request, table=tail.table)
