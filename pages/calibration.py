"""Can the scores be trusted?"""

from longtail.panels import calibration
from longtail.ui.controls import priors
from longtail.ui.sections import panels, take_home
from longtail.ui.state import source

view = source.view()
comparison, request, panel = view.comparison, view.request, view.panel
panels.show(panel, own_controls=["model"])

if panel.result:
    priors.deployment(panel.result)
    panels.folds(comparison, request, estimate=calibration.estimate, wrong=calibration.wrong_prior)
    take_home.downloads(panel)
