"""Where should the threshold go?"""

from longtail.panels import threshold
from longtail.ui.controls import goals, widgets
from longtail.ui.sections import panels, shipping, take_home
from longtail.ui.state import source

view = source.view()
comparison, request, panel = view.comparison, view.request, view.panel
places = panels.show(panel, own_controls=["model"], side_width=0.26)

if panel.result:
    data = source.current()
    with places.beside:
        goals.positive_side(panel.result)
        goals.prevalence(panel.result)
        goals.goal("Choose the threshold for", panel.result)
    shipping.folds(panel)
    panels.folds(comparison, request, roc=threshold.roc_curves)
    if len(data.names) > 1 and (box := widgets.fold("models", threshold.best_model.text)):
        with box:
            panels.detail("models", threshold.best_model(data.chosen(), request))
    take_home.downloads(panel)
