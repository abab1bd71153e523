"""Where should the threshold go?"""

from longtail.panels import threshold
from longtail.ui.controls import goals, widgets
from longtail.ui.sections import panels, take_home
from longtail.ui.state import source, url

request, data = url.request(), source.current()
comparison = data.for_one_model(request, one_run=True)
panel = threshold.placing(comparison, request)
places = panels.show(panel, own_controls=["model"], side_width=0.28)

if panel.result:
    with places.beside:
        goals.positive_side(panel.result)
        goals.prevalence(panel.result)
        goals.goal("Choose the threshold for", panel.result)
    panels.folds(comparison, request, curves=threshold.along_threshold, roc=threshold.roc_curves)
    if len(data.names) > 1 and (box := widgets.fold("models", threshold.best_model.text)):
        with box:
            panels.detail("models", threshold.best_model(data.chosen(), request))
    take_home.downloads(panel)
