"""Options that several commands share, and what they stand for."""

import inspect
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

from longtail.analysis.decisions.request import SETTINGS
from longtail.errors import InputError

if TYPE_CHECKING:
    from longtail.experiments.spec import Experiment
    from longtail.predictions import Comparison
    from longtail.readers.files import ReadFile

DatasetName = Annotated[
    str | None,
    Option(
        metavar="NAME|PATH",
        help="shapes (default), shapes-upright, digits, odd-even, fashion-mnist, mnist, "
        "or your own: a table, an NPZ, or a folder with a subfolder of images for each class.",
    ),
]
Ratio = Annotated[
    float | None,
    Option(metavar="R", help="Commonest class over rarest. Default: the dataset's own."),
]
Remedies = Annotated[
    list[str] | None,
    Option(
        metavar="ID",
        help="Repeatable; 'all' is every one that suits. Default: the learner's usual ones.",
    ),
]
Seeds = Annotated[list[int] | None, Option(metavar="S", help="Repeatable. Default: 0 to 4.")]
Steps = Annotated[int | None, Option(metavar="N", help="A network's steps. Default: 3000.")]
LearnerName = Annotated[
    str | None,
    Option(
        "--learner",
        metavar="ID",
        help="mlp (default), cnn, logistic (default with --backbone), forest or boosting.",
    ),
]
BackboneName = Annotated[
    str | None,
    Option(
        "--backbone",
        metavar="NAME|FOLDER",
        help="Learn from a frozen pretrained model's features, such as facebook/dinov2-small's "
        "or sentence-transformers/all-MiniLM-L6-v2's. A name is downloaded from Hugging Face.",
    ),
]
FoldCount = Annotated[
    int | None,
    Option("--folds", metavar="K", help="Cross-validate on your own data, in K folds."),
]
TextColumns = Annotated[
    list[str] | None,
    Option(metavar="COLUMN", help="A column of free text. Repeatable. 'none': there is none."),
]
Dropped = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="Do not learn from this column. Repeatable.")
]
Kept = Annotated[
    list[str] | None,
    Option(metavar="COLUMN", help="Learn from a column that would be left out. Repeatable."),
]
Time = Annotated[
    str | None,
    Option(metavar="COLUMN", help="Train on the past, and test on the future. 'none': at random."),
]
Resplit = Annotated[
    bool, Option("--resplit", help="Pool the data's own training and test rows, and split afresh.")
]
AllowResampled = Annotated[
    bool, Option("--allow-resampled", help="Go on, though the table looks resampled with SMOTE.")
]
Shuffle = Annotated[int, Option(metavar="N", help="Another order of classes from head to tail.")]
FixedTotal = Annotated[
    bool, Option("--fixed-total", help="Keep the number of training rows the same at every ratio.")
]
LessonFile = Annotated[
    str | None,
    Option(metavar="FILE", help="Your own lesson, or the built-in 'borrowed'."),
]
DeviceName = Annotated[
    str, Option("--device", metavar="DEVICE", help="auto, cpu, cuda, cuda:N or mps.")
]
Jobs = Annotated[
    int | None,
    Option(
        metavar="N",
        min=1,
        help="Training processes. Default: one a GPU, else one a core as memory allows.",
    ),
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Train on the Dask cluster at this address.")
]

Files = Annotated[
    list[str] | None, Argument(metavar="[FILE]...", help="Prediction files.", show_default=False)
]
Truth = Annotated[str | None, Option(metavar="COLUMN", help="The column of true classes.")]
ScoreColumns = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="A score column. Repeatable.")
]
ScoreClass = Annotated[
    str | None, Option(metavar="CLASS", help="The class that a lone score column is for.")
]
KindName = Annotated[
    str | None,
    Option(
        "--kind",
        metavar="KIND",
        help="probability, log-probability, logit, score, confidence or label.",
    ),
]
LabelFiles = Annotated[
    list[str] | None,
    Option(metavar="FILE", help="True classes: one file for all, or one for each FILE."),
]
ValidationFiles = Annotated[
    list[str] | None, Option(metavar="FILE", help="Rows to tune on, one file for each FILE.")
]
ValidationLabelFiles = Annotated[
    list[str] | None,
    Option(metavar="FILE", help="True classes of the validation rows: one file, or one for each."),
]
Key = Annotated[
    str | None,
    Option(metavar="COLUMN", help="Each row's id, to join and pair on. 'none': go by row order."),
]
ModelColumns = Annotated[
    list[str] | None,
    Option(
        metavar="COLUMN",
        help="Says which model each row is from. Repeatable. 'none': all rows are one model's.",
    ),
]
SplitColumn = Annotated[
    str | None,
    Option(metavar="COLUMN", help="Says train, validation or test. 'none': score every row."),
]
Weight = Annotated[
    str | None, Option(metavar="COLUMN", help="How much each row counts. 'none': all the same.")
]
WeightKind = Annotated[
    str | None,
    Option(metavar="KIND", help="count (so many independent cases) or sampling (one case)."),
]
NoLabel = Annotated[
    list[str] | None,
    Option(
        metavar="VALUE",
        help="A true value that means no label. Repeatable. 'none': every value is a class.",
    ),
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="Of text files, such as cp949. Default: guessed.")
]
Group = Annotated[
    str | None,
    Option(
        metavar="COLUMN", help="Rows that share this value are not independent. 'none': all are."
    ),
]
TrainCounts = Annotated[
    str | None, Option(metavar="a=900,b=100", help="Training rows of each class.")
]
ScorePriors = Annotated[
    list[str] | None,
    Option(
        metavar="MODEL=PRIOR",
        help="The prior that a rebalanced model's scores reflect. Repeatable.",
    ),
]
ShowRows = Annotated[
    bool,
    Option("--show-rows", help="Let others see your rows, texts and images. Default: left out."),
]
Positives = Annotated[
    list[str] | None, Option(metavar="CLASS", help="A positive class. Repeatable.")
]


class Command(TyperCommand):
    """Refuses a repeat of an option that takes one value. Typer would keep only the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and not option.multiple and not getattr(option, "is_flag", False):
                raise InputError(
                    f"{option.opts[0]} is given {times} times. Give it once: one value "
                    "applies to all the files and models."
                )
        return super().parse_args(ctx, args)


def with_request_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command that takes `**settings` an option for each setting of a `Request`.

    Typer reads a command's options from its signature. `Request` checks their values.
    """
    own = inspect.signature(command).parameters.values()
    parameters = [each for each in own if each.kind is not each.VAR_KEYWORD]
    for name, setting in SETTINGS.items():
        if setting.help:
            flag = f"--{name.replace('_', '-')}"
            option = Option(flag, metavar=setting.placeholder or None, help=setting.help)
            form = {False: bool, (): list[str] | None}.get(setting.default, str | None)
            default = False if setting.default is False else None
            parameters.append(
                inspect.Parameter(
                    name,
                    inspect.Parameter.KEYWORD_ONLY,
                    default=default,
                    annotation=Annotated[form, option],
                )
            )
    return _with_signature(command, parameters)


def _with_signature(
    command: Callable[..., None], parameters: list[inspect.Parameter]
) -> Callable[..., None]:
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command


@dataclass(frozen=True)
class TrainingOptions:
    """What is trained on what. Every command that has an experiment takes these."""

    dataset: DatasetName = None
    learner: LearnerName = None
    backbone: BackboneName = None
    seed: Seeds = None
    steps: Steps = None
    truth: Truth = None
    no_label: NoLabel = None
    text: TextColumns = None
    drop: Dropped = None
    keep: Kept = None
    group: Group = None
    time: Time = None
    split_column: SplitColumn = None
    resplit: Resplit = False
    folds: FoldCount = None
    allow_resampled: AllowResampled = False

    def beside_files(self) -> "TrainingOptions":
        """With prediction files, these four options are about those."""
        return replace(self, truth=None, no_label=None, group=None, split_column=None)

    def experiment(
        self,
        ratio: float | None = None,
        remedies: list[str] | None = None,
        shuffle: int = 0,
        fixed_total: bool = False,
        model: str | None = None,
    ) -> "Experiment":
        from longtail.readers.options import DataOptions
        from longtail.running.experiment import define_experiment

        return define_experiment(
            self.dataset,
            DataOptions.of(asdict(self)),
            ratio=ratio,
            remedies=remedies,
            seeds=self.seed,
            steps=self.steps,
            learner=self.learner,
            backbone=self.backbone,
            shuffle=shuffle,
            fixed_total=fixed_total,
            model=model,
        )


def with_training_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command that takes `training` an option for each field of `TrainingOptions`."""
    own = inspect.signature(command).parameters.values()
    added = inspect.signature(TrainingOptions).parameters

    @wraps(command)
    def with_options(**given: Any) -> None:
        training = TrainingOptions(**{name: given.pop(name) for name in added if name in given})
        command(training=training, **given)

    parameters = [
        each.replace(kind=max(each.kind, inspect.Parameter.KEYWORD_ONLY))
        for parameter in own
        for each in (added.values() if parameter.name == "training" else [parameter])
    ]
    return _with_signature(with_options, parameters)


@dataclass(frozen=True)
class ReadingOptions:
    """The options that only prediction files have a use for."""

    score: list[str] | None = None
    score_class: str | None = None
    kind: str | None = None
    labels: list[str] | None = None
    validation: list[str] | None = None
    train_counts: str | None = None
    score_prior: list[str] | None = None
    validation_labels: list[str] | None = None
    key: str | None = None
    model_column: list[str] | None = None
    weight: str | None = None
    weight_kind: str | None = None
    encoding: str | None = None

    @property
    def partner_files(self) -> list[str]:
        return [*(self.labels or ()), *(self.validation or ()), *(self.validation_labels or ())]

    def read(
        self,
        files: list[str],
        shared: TrainingOptions = TrainingOptions(),
        positive: Sequence[str] = (),
        describing: Sequence[str] = (),
    ) -> "tuple[Comparison, list[ReadFile]]":
        from longtail import sources
        from longtail.analysis.decisions.priors import parse_pairs
        from longtail.readers.options import Options

        options = Options(
            truth=shared.truth,
            scores=tuple(self.score or ()),
            kind=self.kind,
            positive=positive[0] if positive else None,
            group=shared.group,
            score_class=self.score_class,
            key=self.key,
            model_columns=tuple(self.model_column or ()),
            split_column=shared.split_column,
            weight=self.weight,
            weight_kind=self.weight_kind,
            no_label=tuple(shared.no_label or ()),
            describing=tuple(describing),
        )
        partners = (self.labels or (), self.validation or (), self.validation_labels or ())
        read = sources.read_paths(files, options, *partners, self.encoding)
        comparison = sources.with_positive(sources.comparison_of(read, files), positive)
        counts = (
            None if self.train_counts is None else parse_pairs(self.train_counts, "--train-counts")
        )
        reflected = dict(
            sources.parse_score_prior(text, comparison) for text in self.score_prior or ()
        )
        return sources.with_training(comparison, counts, reflected), read

    def refuse(self, **others: object) -> None:
        refuse_unused("is for prediction files, and none was given", **asdict(self), **others)


def refuse_unused(reason: str, **options: object) -> None:
    """An option that would be ignored is more likely a mistake than a wish."""
    for name, value in options.items():
        if value is not None and value is not False:
            raise InputError(f"--{name.replace('_', '-')} {reason}.")
