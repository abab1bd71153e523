"""One simulated model, written out in the many ways that people write one."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

from longtail import compare
from longtail.errors import AmbiguityError, InputError
from longtail.readers.combine import combine
from longtail.readers.files import read_file
from longtail.readers.formats.containers import RawFile, read_table
from longtail.readers.options import OPTIONS, Options
from longtail.readers.predicted.checks import check_readings
from longtail.spelling import by_name


def read_frames(frame, labels=None, validation=None, validation_labels=None, **options):
    def table(name, content):
        if content is None:
            return None
        text = content if isinstance(content, str) else content.to_csv(index=False)
        return read_table(RawFile(name, text.encode()))

    partners = table("labels", labels), table("val", validation), table("vl", validation_labels)
    read = read_file(table("f", frame), Options(**options), *partners)
    check_readings([read.test], Options(**options))
    return read


def read(*frames, **options):
    return combine([read_frames(*frames, **options)])


def answers(*frames, reader=read, **options):
    """The answers to the question that these files must ask, each as keywords."""
    with pytest.raises(AmbiguityError) as question:
        reader(*frames, **options)
    return [as_keywords(answer) for answer in question.value.answers]


def as_keywords(answer):
    named = by_name(answer.settings).items()
    return {name: tuple(values) if OPTIONS[name].several else values[0] for name, values in named}


def every_reading(*frames, reader=read, questions=3, **options):
    """What each way of answering leads to. Each answer is added to the options."""
    try:
        return [reader(*frames, **options)]
    except AmbiguityError as question:
        offered = list(map(as_keywords, question.answers)) if questions else []
    found = []
    for answer in offered:
        assert all(OPTIONS[name].several for name in answer.keys() & options.keys()), answer
        added = {name: options[name] + answer[name] for name in answer.keys() & options.keys()}
        with suppress(InputError):  # a wrong answer may lead nowhere
            said = options | answer | added
            found += every_reading(*frames, reader=reader, questions=questions - 1, **said)
    return found


def warnings(comparison):
    return {note.code: note.message for note in comparison.notes if note.level == "warning"}


def figures(comparison):
    """Each model's accuracy, AUC and log loss, where it has them."""
    models = compare(comparison).to_dict()["models"]
    by_name = {model["name"]: model["metrics"] for model in models}
    wanted = ("accuracy", "roc_auc", "log_loss")
    return [
        {metric: value for metric in wanted if (value := by_name[name].get(metric)) is not None}
        for name in comparison.models
    ]


FLAWS = {None: (1, 0), "weak": (0.3, 0), "guessing": (0, 0), "never the rare class": (1, 8)}
"""How much of a model's skill is left, and how far it leans away from the rare class."""


class Binary:
    """`truth` is 0 or 1, and `chance` and `rival` are two models' probabilities of 1."""

    def __init__(self, seed=0, rows=120, flaw=None):
        random, (skill, lean) = np.random.default_rng(seed), FLAWS[flaw]
        self.truth = random.permutation(np.arange(rows) % 4 == 0).astype(int)
        self.chance, self.rival = (
            np.round(
                1 / (1 + np.exp(1 + lean - skill * gap * self.truth - random.normal(0, 1, rows))), 4
            )
            for gap in (1.8, 1.2)
        )
        for chance in (self.chance, self.rival):
            chance[chance == 0.5] = 0.51  # a tie has no winner
        self.ids = [f"case{number:03d}" for number in random.permutation(rows)]

    @staticmethod
    def words(bits):
        return np.where(bits, "fraud", "ok")

    @staticmethod
    def confidence(chance):
        return np.maximum(chance, 1 - chance)


class Multiclass:
    NAMES = np.array(["crack", "dent", "rust"])

    def __init__(self, seed=0, rows=120, flaw=None):
        random, (skill, lean) = np.random.default_rng(seed), FLAWS[flaw]
        self.truth = random.permutation(np.array([1, 1, 1, 0, 0, 2])[np.arange(rows) % 6])
        odds = np.exp(
            random.normal(0, 1, (rows, 3)) + 1.3 * skill * np.eye(3)[self.truth] - [0, 0, lean]
        )
        self.chances = odds / odds.sum(axis=1, keepdims=True)
        self.predicted = self.chances.argmax(axis=1)

    def columns(self, pattern, names=NAMES):
        return {pattern.format(name): self.chances[:, i] for i, name in enumerate(names)}


def layouts(seed, rows=120, flaw=None):
    """Each layout's frame, or its frame and labels file."""
    b, m = Binary(seed, rows, flaw), Multiclass(seed, rows, flaw)
    said, words, names = (b.chance > 0.5).astype(int), b.words, m.NAMES
    sure = b.confidence(b.chance)
    one = {"id": b.ids, "label": b.truth, "prob": b.chance}
    single = {
        "lone": one,
        "lone with words": {"y_true": words(b.truth), "score": b.chance},
        "with prediction": {"y_true": b.truth, "y_pred": said, "y_prob": b.chance},
        "with a flag": {
            "label": b.truth,
            "pred": said,
            "prob": b.chance,
            "correct": said == b.truth,
        },
        "two models": {"label": b.truth, "forest": b.chance, "net": b.rival},
        "labels": {"actual": words(b.truth), "predicted": words(said)},
        "bits": {"y_true": b.truth, "y_pred": said},
        "confidence": {"gold": words(b.truth), "prediction": words(said), "confidence": sure},
        "confidence in bits": {"label": b.truth, "prediction": said, "confidence": sure},
        "percent": {"gold": words(b.truth), "prediction": words(said), "confidence": 100 * sure},
        "logprob": {"gold": words(b.truth), "prediction": words(said), "logprob": np.log(sure)},
        "per class": {"label": names[m.truth], **m.columns("prob_{}")},
        "by number": {"label": m.truth, "pred": m.predicted, **m.columns("p{}", range(3))},
        "many labels": {"label": names[m.truth], "pred": names[m.predicted]},
        "many with confidence": {
            "label": names[m.truth],
            "pred": names[m.predicted],
            "confidence": m.chances.max(axis=1),
        },
        "weights": {"y_true": b.truth, "y_prob": b.chance, "sample_weight": 1 + 9 * b.rival},
    }
    found = {name: (pd.DataFrame(columns),) for name, columns in single.items()}
    first = pd.DataFrame(one)
    long = pd.concat([first.assign(model="a"), first.assign(model="b", prob=b.rival)])
    found["long format"] = (long,)
    found["split"] = (first.assign(split=np.array(["train", "val", "test"])[np.arange(rows) % 3]),)
    found["keyed"] = first[["id", "prob"]], first[["id", "label"]]
    found["keyed long format"] = long.drop(columns="label"), first[["id", "label"]]
    one_hot = pd.DataFrame(np.eye(3, dtype=int)[m.truth], columns=names)
    found["one-hot"] = pd.DataFrame({"id": b.ids, **m.columns("{}")}), one_hot.assign(id=b.ids)
    return found
