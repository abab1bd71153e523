"""What does accuracy hide?"""

from longtail.panels import accuracy
from longtail.ui.controls import widgets
from longtail.ui.sections import images, panels
from longtail.ui.state import source, url

request = url.request()
comparison = source.current().for_one_model(request)
measures = accuracy.measures(comparison)
measure = url.choice("measure", measures, "recall")
panel = accuracy.hidden(comparison, request, measure)
places = panels.show(panel, own_controls=["model"])

if panel.result:
    with places.below:
        widgets.switch("measure", "Show", measures, measure)
    panels.folds(comparison, request, training=accuracy.drift, confusion=accuracy.mistakes)
    images.samples()
    panels.folds(comparison, request, classes=accuracy.class_table)
