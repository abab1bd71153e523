"""Where should the threshold go?"""

from longtail.panels import threshold
from longtail.ui.controls import goals, widgets
from longtail.ui.sections import panels, shipping, take_home
from longtail.ui.sections.screen import current_screen

screen = current_screen()
view = screen.view
panel, data = view.panel, view.source
layout = panels.show(screen, panel, own_controls=["model"], controls_width=0.26)

if panel.result and data:
    with layout.beside:
        goals.positive_class(panel.result)
        goals.prevalence(panel.result)
        goals.goal("Choose the threshold for", panel.result)
    shipping.expanders(layout)
    layout.expanders(roc=threshold.roc_curves)
    if len(data.names) > 1 and (box := widgets.expander("models", threshold.best_model.text)):
        with box:
            layout.detail("models", threshold.best_model(data.chosen(), view.request))
    take_home.downloads(panel)
