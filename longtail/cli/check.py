"""`longtail check`."""

from enum import StrEnum
from functools import partial
from typing import Annotated, Any

from typer import Argument, Exit, Option

from longtail.analysis.decisions.request import CHECK_SETTINGS
from longtail.cli import options as o
from longtail.cli.output import escape_json, escape_lines, write_standard_output
from longtail.readers.options import Options
from longtail.spelling import for_command_line


class CheckFormat(StrEnum):
    """What `longtail check` can print."""

    text = "text"
    json = "json"


@partial(o.with_request_options, names=CHECK_SETTINGS)
@o.with_file_options
def check(
    file: Annotated[
        str, Argument(metavar="FILE", help="New predictions, with their true classes.")
    ],
    *,
    rule: Annotated[str, Option(metavar="FILE", help="The rule that shipped, as JSON.")],
    baseline: Annotated[
        str | None,
        Option(metavar="FILE", help="The current model's predictions. A clearly worse one fails."),
    ] = None,
    baseline_rule: Annotated[
        str | None, Option(metavar="FILE", help="The rule that decides the baseline's scores.")
    ] = None,
    form: Annotated[CheckFormat, Option("--format", help="What to print.")] = CheckFormat.text,
    reading: Options,
    **settings: Any,
) -> None:
    """Hold a shipped rule to its goal on new predictions, and refit nothing.

    It exits with 0 for a pass, 3 for a fail, and 4 if the rows are too few to decide.
    """
    from longtail.reports.checking import check_rule, file_reader
    from longtail.reports.data import to_json
    from longtail.reports.loaded_rule import load_rule

    found = check_rule(
        file_reader(file, reading),
        load_rule(rule),
        None if baseline is None else file_reader(baseline, reading),
        None if baseline_rule is None else load_rule(baseline_rule),
        settings,
    )
    if form is CheckFormat.json:
        write_standard_output(to_json(found.to_dict()) + "\n", escape_json)
    else:
        write_standard_output(for_command_line("\n".join(found.lines)) + "\n", escape_lines)
    raise Exit(found.exit_status)
