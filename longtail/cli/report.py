"""`longtail report`."""

import shlex
import sys
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from longtail.analysis.decisions.request import Request
from longtail.cli import options as o
from longtail.cli.output import escape_json, escape_lines, write_file, write_standard_output
from longtail.errors import InputError
from longtail.running.console import say
from longtail.running.trainer import Trainer
from longtail.spelling import for_command_line

if TYPE_CHECKING:
    from longtail.analysis.evaluation.result import Result


class ReportFormat(StrEnum):
    """What `longtail report` can write."""

    text = "text"
    json = "json"
    csv = "csv"
    html = "html"
    rule = "rule"
    segments = "segments"
    mistakes = "mistakes"


TABLES = (ReportFormat.csv, ReportFormat.segments, ReportFormat.mistakes)
NOT_WRITTEN = {"png", "jpg", "jpeg", "gif", "webp", "svg", "pdf", "docx", "pptx", "xlsx", "xls",
               "ods", "parquet", "npz", "npy", "pkl", "zip", "gz", "tsv", "jsonl",
               "xml"}  # fmt: skip
"""Endings that promise another kind of file than any format here."""


@o.with_request_options
@o.with_reading_options
@o.with_training_options
def report(
    files: o.Files = None,
    *,
    training: o.TrainingOptions,
    ratio: o.Ratio = None,
    remedy: o.Remedies = None,
    shuffle: o.Shuffle = 0,
    fixed_total: o.FixedTotal = False,
    device: o.DeviceName = "auto",
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
    reading: o.ReadingOptions,
    cost_rows: o.CostRows = None,
    form: Annotated[
        ReportFormat | None,
        Option("--format", help="Default: by the ending of --output, else text."),
    ] = None,
    output: Annotated[
        Path | None, Option(metavar="PATH", help="Write here, not to standard output.")
    ] = None,
    show_rows: o.ShowRows = False,
    **settings: Any,
) -> None:
    """Compare prediction files, or an experiment's remedies (training what is missing)."""
    from longtail.analysis.evaluation.mixes import ask_about_mixes
    from longtail.analysis.evaluation.result import evaluate
    from longtail.sources import read_prices

    prices = settings.pop("cost")
    request = Request(**settings, cost=read_prices(prices, reading.options.encoding, cost_rows))
    if form is ReportFormat.segments and not request.by:
        raise InputError("--format segments needs --by COLUMN.")
    _check_output(
        output, [*(files or ()), *reading.partner_files, *filter(None, (training.dataset, prices))]
    )
    form = _format(form, output)
    if show_rows and form is not ReportFormat.html:
        raise InputError("--show-rows is for --format html. For a table, use --format mistakes.")
    if files:
        o.refuse_unused(
            "is for training, and does not go with prediction files",
            **training.beside_files().given(),
            ratio=ratio,
            remedy=remedy,
            shuffle=shuffle or None,
            fixed_total=fixed_total,
            jobs=jobs,
            scheduler=scheduler,
        )
        comparison, _ = reading.read(files, request.positive, request.columns)
    else:
        from longtail.running.experiment import trained_comparison

        reading.refuse()
        experiment = training.experiment(ratio, remedy, shuffle, fixed_total, request.model)
        comparison = trained_comparison(experiment, request, Trainer(device, jobs, scheduler))
    result = evaluate(comparison, request)
    ask_about_mixes(result, result.metric)
    _write(_render(result, form, show_rows), form, output)


def _format(asked: ReportFormat | None, output: Path | None) -> ReportFormat:
    ending = output.suffix[1:].lower() if output else ""
    if ending in NOT_WRITTEN:
        raise InputError(
            f"--output cannot write a .{ending} file. End its name in .html for charts, or in "
            ".csv, .json or .txt."
        )
    return asked or {**ReportFormat.__members__, "htm": ReportFormat.html}.get(
        ending, ReportFormat.text
    )


def _render(result: "Result", form: ReportFormat, show_rows: bool) -> str:
    from longtail.reports import data

    match form:
        case ReportFormat.json:
            return data.to_json(data.json_report(result)) + "\n"
        case ReportFormat.text:
            from longtail.reports.terminal import text_report

            return text_report(result, for_command_line)
        case ReportFormat.html:
            from longtail.reports.webpage import html_report

            return html_report(result, for_command_line, _command(), show_rows)
    from longtail.analysis.evaluation.segments import segment_table
    from longtail.analysis.evaluation.suspects import confident_mistakes
    from longtail.reports.rule import default_model, export_rule
    from longtail.wording.notes import warnings
    from longtail.wording.verdict import verdict

    for note in warnings(result):  # these formats have no room for notes
        say(f"Warning: {for_command_line(note.message)}")
    if form is ReportFormat.csv:
        return data.to_csv(data.wide_table(result))
    if form is ReportFormat.segments:
        return data.to_csv(segment_table(result))
    if len(result.names) > 1:
        say(for_command_line(verdict(result)))
    if form is ReportFormat.mistakes:
        return data.to_csv(confident_mistakes(result, result.shipping))
    return data.to_json(export_rule(result, default_model(result))) + "\n"


def _command() -> str:
    """As it was typed, but for others to read: without its folders, or a cluster's address."""
    words = []
    for typed in sys.argv[1:]:
        words += typed.split("=", 1) if typed.startswith("--") else [typed]
    for place, word in enumerate(words):
        if words[place - 1] == "--scheduler":
            words[place] = "ADDRESS"
        elif words[place - 1] == "--output" or _is_a_path(word):
            words[place] = Path(word).name or word
    return shlex.join(["longtail", *words])


def _is_a_path(word: str) -> bool:
    with suppress(OSError, RuntimeError):  # it may be too long for one, or name nobody's home
        return Path(word).expanduser().exists()
    return False


def _check_output(output: Path | None, inputs: list[str]) -> None:
    if output is None:
        return
    if output.is_dir() or not output.absolute().parent.is_dir():
        raise InputError(f"--output must be a file in a folder that exists, not {output}.")
    if output.exists() and any(Path(path).exists() and output.samefile(path) for path in inputs):
        raise InputError(f"--output would overwrite the input {output}. Choose another name.")


def _write(text: str, form: ReportFormat, output: Path | None) -> None:
    escape = escape_json if form in (ReportFormat.json, ReportFormat.rule) else escape_lines
    if output is None:
        write_standard_output(text, escape)
        return
    # Without a byte-order mark, Excel garbles all but ASCII. Programs are better off with none.
    encoding = "utf-8-sig" if form in TABLES and not text.isascii() else "utf-8"
    write_file(text, output, encoding, escape)
