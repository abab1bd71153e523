"""Options that several commands share, and what they stand for."""

import inspect
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

from longtail.analysis.decisions.request import SETTINGS
from longtail.errors import InputError
from longtail.readers.options import DataOptions, Declared, Options, TableOptions
from longtail.text import listing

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
CostRows = Annotated[
    str | None, Option(metavar="true|predicted", help="What the rows of a table of prices are.")
]


class Command(TyperCommand):
    """A command that refuses a repeat of a one-value option. Typer would keep only the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and not option.multiple and not getattr(option, "is_flag", False):
                raise InputError(
                    f"{option.opts[0]} is given {times} times. Give it once: one value "
                    "applies to all the files and models."
                )
        return super().parse_args(ctx, args)


def with_request_options(
    command: Callable[..., None], names: Collection[str] = SETTINGS
) -> Callable[..., None]:
    """Give a command that takes `**settings` an option for each setting of a `Request`.

    Typer reads a command's options from its signature. `Request` checks their values.
    """
    own = inspect.signature(command).parameters.values()
    parameters = [each for each in own if each.kind is not each.VAR_KEYWORD]
    for name, setting in SETTINGS.items():
        if setting.help and name in names:
            flag = f"--{name.replace('_', '-')}"
            flag += f"/--no-{flag[2:]}" * (setting.default is True)
            option = Option(
                flag, metavar=setting.placeholder or None, help=setting.help, show_default=False
            )
            is_switch = isinstance(setting.default, bool)
            form = bool if is_switch else list[str] | None if setting.default == () else str | None
            default = setting.default if is_switch else None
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
    data: DataOptions = field(default_factory=DataOptions)

    def beside_files(self) -> "TrainingOptions":
        """The same without the options that prediction files take too, which are then theirs."""
        shared = {name: option.default for name, option in TableOptions.declared().items()}
        return replace(self, data=replace(self.data, **shared))

    def given(self) -> dict[str, object]:
        """Each option's value by its name, with only those data options that were given."""
        own = {each.name: getattr(self, each.name) for each in fields(self) if each.name != "data"}
        return own | dict(self.data.settings())

    def experiment(
        self,
        ratio: float | None = None,
        remedies: list[str] | None = None,
        shuffle: int = 0,
        fixed_total: bool = False,
        model: str | None = None,
    ) -> "Experiment":
        """The experiment that these options define, with a command's further ones."""
        from longtail.running.experiment import define_experiment

        return define_experiment(
            self.dataset,
            self.data,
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


def _declared(record: type[Declared]) -> dict[str, inspect.Parameter]:
    """An option for each field of a record of reading options."""
    parameters = {}
    for name, declared in record.declared().items():
        text = declared.help
        text += f" One of {listing(declared.choices, last='or')}." if declared.choices else ""
        text += " Repeatable." * declared.several
        text += f" 'none': {declared.off}." if declared.off else ""
        option = Option(f"--{name.replace('_', '-')}", metavar=declared.takes or None, help=text)
        single = {"": bool, "K": int | None}.get(declared.takes, str | None)
        form = list[str] | None if declared.several else single
        parameters[name] = inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None if declared.takes else False,
            annotation=Annotated[form, option],
        )
    return parameters


def _with_group(
    command: Callable[..., None],
    name: str,
    added: dict[str, inspect.Parameter],
    make: Callable[[dict[str, Any]], object],
) -> Callable[..., None]:
    """Swap the command's parameter `name` for the options from which `make` makes its value."""

    @wraps(command)
    def with_options(**given: Any) -> None:
        others = {key: value for key, value in given.items() if key not in added}
        command(**others, **{name: make(given)})

    parameters = [
        each.replace(kind=max(each.kind, inspect.Parameter.KEYWORD_ONLY))
        for parameter in inspect.signature(command).parameters.values()
        for each in (added.values() if parameter.name == name else [parameter])
    ]
    return _with_signature(with_options, parameters)


def with_training_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command that takes `training` an option for each field of `TrainingOptions`."""
    own = dict(inspect.signature(TrainingOptions).parameters)
    del own["data"]

    def make(given: dict[str, Any]) -> TrainingOptions:
        said = {name: given[name] for name in own if name in given}
        return TrainingOptions(**said, data=DataOptions.of(given))

    return _with_group(command, "training", own | _declared(DataOptions), make)


@dataclass(frozen=True)
class ReadingOptions:
    """How to read prediction files, and what their models were trained on."""

    train_counts: TrainCounts = None
    score_prior: ScorePriors = None
    options: Options = field(default_factory=Options)

    @property
    def partner_files(self) -> list[str]:
        options = self.options
        return [*options.labels, *options.validation, *options.validation_labels]

    def read(
        self, files: list[str], positive: Sequence[str] = (), describing: Sequence[str] = ()
    ) -> "tuple[Comparison, list[ReadFile]]":
        """The files' comparison, and how each of them was read."""
        from longtail import sources
        from longtail.analysis.decisions.priors import parse_pairs

        first_positive = next(iter(positive), None)
        options = replace(self.options, positive=first_positive, describing=tuple(describing))
        read = sources.read_paths(files, options)
        comparison = sources.with_positive(sources.comparison_of(read, files), positive)
        counts = (
            None if self.train_counts is None else parse_pairs(self.train_counts, "--train-counts")
        )
        source_priors = dict(
            sources.parse_score_prior(text, comparison) for text in self.score_prior or ()
        )
        return sources.with_training(comparison, counts, source_priors), read

    def refuse(self) -> None:
        """Refuse any of these options that was given, for a command that has no files."""
        shared = TableOptions.declared()
        given = {name: value for name, value in self.options.settings() if name not in shared}
        refuse_unused(
            "is for prediction files, and none was given",
            **given,
            train_counts=self.train_counts,
            score_prior=self.score_prior,
        )


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command that takes `reading` and `training` the options for prediction files."""
    own = dict(inspect.signature(ReadingOptions).parameters)
    del own["options"]
    shared = TableOptions.declared()  # `with_training_options` has added these
    declared = {name: each for name, each in _declared(Options).items() if name not in shared}

    def make(given: dict[str, Any]) -> ReadingOptions:
        return ReadingOptions(**{name: given.get(name) for name in own}, options=Options.of(given))

    return _with_group(command, "reading", declared | own, make)


def with_file_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command that takes `reading` the options for a file on which nothing is tuned."""
    tuning = ("validation", "validation_labels", "allow_backwards")
    declared = {name: each for name, each in _declared(Options).items() if name not in tuning}
    return _with_group(command, "reading", declared, Options.of)


def refuse_unused(reason: str, **options: object) -> None:
    """Refuse the first of these options that was given. Ignoring it would hide a mistake."""
    for name, value in options.items():
        if value is not None and value is not False:
            raise InputError(f"--{name.replace('_', '-')} {reason}.")
