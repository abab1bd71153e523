"""All of a table's doubts, as notes."""

from collections.abc import Sequence

from longtail.notes import Note
from longtail.readers.doubts.outputs import (
    about_being_a_model,
    about_confidence,
    about_direction,
    own_predictions,
)
from longtail.readers.doubts.truth import about_the_join, about_the_truth, about_unpredicted_classes
from longtail.readers.doubts.unused import about_unused
from longtail.readers.formats.table import Column
from longtail.readers.models import FoundModel
from longtail.readers.options import Options
from longtail.readers.rows.rows import Rows


def doubts(
    rows: Rows, models: Sequence[FoundModel], unused: Sequence[Column], options: Options
) -> list[Note]:
    """An option that settles a doubt also silences it."""
    file = rows.table.name
    found = [*about_the_truth(rows, models, unused), *about_unused(rows, models, unused, options)]
    if not options.no_label:
        found += about_unpredicted_classes(rows, models)
    if not options.key and all(note.code != "doubtful_join" for note in rows.notes):
        found += about_the_join(rows, models)
    for model in models:
        found += [*about_confidence(model, options), *about_direction(model)]
        if not options.scores:
            found += about_being_a_model(model, models, unused)
    notes = [Note(code, message, "warning", file) for code, message in found]
    return notes + [note for model in models for note in own_predictions(file, model)]
