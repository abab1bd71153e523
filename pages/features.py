"""What did the remedy do to the features?"""

import numpy as np
import streamlit as st

from longtail.experiments.remedies import TITLES
from longtail.experiments.source import NotTrainedError
from longtail.panels.features import inside, swap
from longtail.panels.panel import Panel
from longtail.ui.controls import classes, widgets
from longtail.ui.sections import panels, parts, progress
from longtail.ui.sections.screen import current_screen
from longtail.views import features

screen = current_screen()
view, waits_for = screen.view, None
try:
    panel = view.panel
except NotTrainedError as error:  # the menus stay, so that there is a way back
    panel, waits_for = Panel(question=inside.text), error.spec
layout = panels.show(screen, panel)
experiment = view.experiment
assert experiment  # the panel has refused prediction files

with layout.above, st.container(horizontal=True):
    bodies = {name: TITLES[name] for name in features.bodies(view.query, experiment)}
    shown = features.body_shown(view.query, experiment)
    widgets.menu("remedy", "Remedy", bodies, shown, widgets.setter("remedy"), width=290)
    classes.pair(experiment.dataset.classes, np.array(experiment.counts))

if waits_for:
    progress.wait_for(view, waits_for)
else:
    st.subheader(swap.text, anchor=False)
    try:
        layout.detail("swap", features.swap(view))
    except NotTrainedError:
        parts.text("The new last layers are not trained yet. The sidebar has what is missing.")
