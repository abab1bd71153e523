"""Can the scores be trusted?"""

from longtail.panels import calibration
from longtail.ui.controls import priors
from longtail.ui.sections import panels, take_home
from longtail.ui.sections.screen import current_screen

screen = current_screen()
panel = screen.view.panel
layout = panels.show(screen, panel, own_controls=["model"])

if panel.result:
    priors.deployment(panel.result)
    layout.expanders(estimate=calibration.estimate, wrong=calibration.wrong_prior)
    take_home.downloads(panel)
