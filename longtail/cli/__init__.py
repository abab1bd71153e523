"""The `longtail` command. Each command imports what it needs, so that start-up stays quick."""

import io
import os
import sys

import typer

from longtail import __version__
from longtail.cli import cache, check, dashboard, export, report, train
from longtail.cli.options import Command
from longtail.errors import AmbiguityError, InputError, TrainingError
from longtail.running.console import say
from longtail.spelling import as_options, for_command_line

app = typer.Typer(
    help="See what accuracy hides when classes are imbalanced. With no command, opens "
    "the dashboard.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("app", cls=Command)(dashboard.serve)
app.command(cls=Command)(train.train)
app.command(cls=Command)(train.prepare)
app.command(cls=Command)(export.export)
app.command(cls=Command)(report.report)
app.command(cls=Command)(check.check)
app.command(cls=Command)(train.download)
app.add_typer(cache.app, name="cache")


@app.callback(invoke_without_command=True)
def _without_a_command(
    context: typer.Context,
    version: bool = typer.Option(False, "--version", help="Print the version."),
) -> None:
    if version:
        print(__version__)
        raise typer.Exit
    if context.invoked_subcommand is None:
        dashboard.serve()


def main() -> None:
    """Run the `longtail` command.

    Bad input exits with status 2 and failed training with 1. Neither prints a traceback.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows pipe would refuse Korean class names
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="longtail")
    except AmbiguityError as error:
        question, *answers = error.lines(as_options, for_command_line)
        for line in (f"Error: {question}", *answers):
            say(line)
        sys.exit(2)
    except InputError as error:
        say(f"Error: {for_command_line(error.message)}")
        sys.exit(2)
    except TrainingError as error:
        say(f"Error: {error}")
        sys.exit(1)
    except BrokenPipeError:
        os._exit(0)
