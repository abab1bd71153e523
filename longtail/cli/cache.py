"""`longtail cache`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from longtail.errors import InputError
from longtail.running.console import open_store
from longtail.text import count, printable

if TYPE_CHECKING:
    from longtail.store.upkeep import Item

app = typer.Typer(help="List or prune the trained runs.", rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def _without_a_command(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_runs()


@app.command("list")
def list_runs() -> None:
    """List every entry, with its state."""
    from longtail.store.upkeep import derived_files, list_items

    store = open_store()
    items = list_items(store)
    if items:
        print(_table(items), end="\n\n")
    print(printable(f"{_amount(items)} in {store.location}."))
    if derived := derived_files(store):
        print(f"Beside them: {_derived_amount(derived)}.")


@app.command()
def prune(
    everything: Annotated[
        bool, typer.Option("--all", help="Sound runs and embeddings too.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only say what would be removed.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="With --all, do not ask first.")] = False,
) -> None:
    """Remove damaged, unfinished and outdated entries. Other files are never touched."""
    from longtail.store.upkeep import derived_files, prunable, remove

    store = open_store()
    items = prunable(store, everything)
    derived = derived_files(store) if everything else []
    if not items and not derived:
        print("Nothing to remove." + ("" if everything else " Sound runs go only with --all."))
        return
    also = f" and {_derived_amount(derived)}" if derived else ""
    print(f"{_table(items)}\n\n{'Would' if dry_run else 'Will'} remove {_amount(items)}{also}.")
    if dry_run:
        return
    if everything and not yes:
        typer.confirm("Remove them?", abort=True)
    try:
        removed = [item for item in items if remove(store, item)]
        for file in derived:
            file.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot remove {error.filename}: {error.strerror}.") from error
    busy = (
        f" Kept {len(items) - len(removed)} that another process is training."
        if removed != items
        else ""
    )
    print(f"Removed {_amount(removed)}{also}.{busy}")


def _amount(items: "list[Item]") -> str:
    return (
        f"{count(len(items), 'entry', 'entries')} ({sum(item.size for item in items) / 1e6:.1f} MB)"
    )


def _derived_amount(files: list[Path]) -> str:
    return f"{sum(file.stat().st_size for file in files) / 1e6:.1f} MB of embeddings and thumbnails"


def _table(items: "list[Item]") -> str:
    from longtail.reports.terminal import text_table

    def row(item: "Item") -> list[str]:
        if not item.record:
            return [item.path.name, item.state, *[""] * 7]
        definition = item.record["definition"]
        present = [rows for rows in definition["counts"] if rows]
        described = [str(item.record.get(field, "")) for field in ("dataset", "remedy", "device")]
        numbers = [
            f"{max(present) / min(present):.3g}",
            str(definition["seed"]),
            str(definition["steps"]),
        ]
        learner = filter(None, [item.record.get("backbone"), item.record.get("learner", "mlp")])
        return [item.path.name, item.state, *described, *numbers, " + ".join(learner)]

    rows = sorted(
        map(row, items),
        key=lambda cells: (cells[2], cells[8], float(cells[5] or 0), cells[3], cells[6]),
    )
    return text_table(
        ["Entry", "State", "Dataset", "Remedy", "Device", "Ratio", "Seed", "Steps", "Learner"],
        rows,
        left=5,
    )
