"""What `assets/lesson.js` shows of a step, in the dashboard and in the exported lesson."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from longtail.datasets.images import images_to_show
from longtail.experiments import links
from longtail.experiments.spec import Experiment
from longtail.predictions import frequency_order
from longtail.teaching.steps import Lesson
from longtail.text import shorten

MOST_PICTURES = 24


@dataclass(frozen=True)
class Card:
    """What a lesson shows of one step: its question, or its answer.

    `action` is on the button that moves on. `strayed` offers the way back to the step's data.
    """

    action: str
    heading: str = ""
    question: str = ""
    pictures: Sequence[tuple[str, str]] = ()
    choices: Sequence[str] = ()
    revealed: bool = False
    takeaway: str = ""
    explanation: str = ""
    strayed: bool = False
    correct: str = ""
    lang: str = "en"


START = Card("Start the lesson")


def asking(lesson: Lesson, number: int, start: Experiment, show_rows: bool) -> Card:
    """The card that asks a step's question."""
    step = lesson.steps[number - 1]
    pictures = []
    if step.pictures:
        pictures = _pictures(links.experiment_from(step.query, start), show_rows)
    place = f"Question {number} of {len(lesson.steps)}"
    heading = " · ".join(filter(None, [place, lesson.part_of(number)]))
    return Card("Reveal", heading, step.question, pictures, step.choices, lang=lesson.lang)


def revealed(lesson: Lesson, number: int) -> Card:
    """The card that gives a step's answer."""
    step = lesson.steps[number - 1]
    return Card(
        _onwards(lesson, number),
        f"{number}/{len(lesson.steps)}  {step.question}",
        step.question,
        revealed=True,
        takeaway=step.takeaway,
        explanation=step.explanation,
        correct=step.correct,
        lang=lesson.lang,
    )


def strayed(lesson: Lesson, number: int) -> Card:
    """The card for a visitor who has left the step's data."""
    heading = f"Question {number} of {len(lesson.steps)} is about other data."
    return Card(_onwards(lesson, number), heading, strayed=True)


def _onwards(lesson: Lesson, number: int) -> str:
    return "Next" if number < len(lesson.steps) else "Finish"


def _pictures(experiment: Experiment, show_rows: bool) -> list[tuple[str, str]]:
    """From the commonest class to the rarest."""
    images = images_to_show(experiment.dataset, show_rows)
    drawn = images.of_classes if images else {}
    order = frequency_order(np.array(experiment.counts))
    names = [experiment.dataset.classes[index] for index in order]
    return [(shorten(name, 24), drawn[name]) for name in names if name in drawn][:MOST_PICTURES]
