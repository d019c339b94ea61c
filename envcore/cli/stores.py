"""`playthrough store`."""

import shutil
import tempfile
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from envcore.cli.output import print_table, say
from envcore.core.episode import now
from envcore.core.errors import InvalidInputError

if TYPE_CHECKING:
    from envcore.store.store import Store

_MOST_DAYS = 36_500
_MOST_LISTED = 20

app = typer.Typer(help="Back up, restore, move, reindex or prune the store.", no_args_is_help=True)


@app.command()
def backup(file: Path) -> None:
    """Copy everything into a new SQLite file. The server can keep running."""
    if file.exists():
        raise InvalidInputError(f"{file} exists. Name a new file.")
    # Under another name until it is whole, so that no half-written file looks like a backup.
    with tempfile.TemporaryDirectory(dir=file.parent) as folder:
        _copy(None, f"sqlite:///{folder}/backup")
        Path(folder, "backup").replace(file)


@app.command()
def restore(file: Path) -> None:
    """Fill the store, which must be empty, from a backup of this or an earlier release."""
    with tempfile.TemporaryDirectory() as folder:
        # Opening it may migrate it, and the backup itself stays as it is.
        _copy(f"sqlite:///{shutil.copyfile(file, Path(folder, 'backup'))}", None)


@app.command()
def move(
    url: Annotated[str, typer.Argument(help="Of an empty store, such as postgresql://host/name.")],
) -> None:
    """Copy everything to another database. Stop the server first; this store is left as it is."""
    _copy(None, url)
    say("Now set PLAYTHROUGH_DB to the new URL.")


@app.command()
def reindex() -> None:
    """Work out old episodes' failure kinds and search text again. The server can keep running."""
    from envcore.store.episodes import reindexing
    from envcore.store.store import Store

    with closing(Store()) as store:
        report = reindexing.reindex(store.database)
    say(f"Episodes reindexed: {report.count:,}.")
    for env, count in report.not_installed.items():
        say(f"Left as they were, since {env} is not installed: {count:,}.", err=True)
    for episode_id, reason in list(report.failed.items())[:_MOST_LISTED]:
        say(f"{episode_id}: {reason}", err=True)
    if report.failed:
        say(f"Left as they were, since they cannot be read: {len(report.failed):,}.", err=True)
        raise typer.Exit(1)


@app.command()
def prune(
    run: Annotated[
        list[str] | None, typer.Option(help="A run's id, or the start of it. Can be repeated.")
    ] = None,
    older_than: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=_MOST_DAYS,
            metavar="DAYS",
            help="Runs with no newer episode, and episodes that are in no run.",
        ),
    ] = None,
    removes: Annotated[
        bool, typer.Option("--remove", help="Without this, only list them.")
    ] = False,
    compacts: Annotated[
        bool, typer.Option("--compact/--no-compact", help="Give the disk back afterwards.")
    ] = True,
) -> None:
    """List or delete old runs. Labels, gold and the episodes that they refer to are kept."""
    from envcore.store.episodes import pruning
    from envcore.store.store import Store

    if not run and older_than is None:
        raise InvalidInputError("Say what to prune, with --run or --older-than.")
    before = None if older_than is None else now() - timedelta(days=older_than)
    with closing(Store()) as store:
        chosen = pruning.choose(store, list(map(store.runs.full_id, run or ())), before)
        if not chosen:
            say("Nothing is that old.")
            return
        rows = [
            (run_id or "(in no run)", f"{len(its.episode_ids):,}", f"{its.kept:,}")
            for run_id, its in chosen.items()
        ]
        print_table(("Run", "To delete", "Kept"), rows)
        if any(its.kept for its in chosen.values()):
            say("An episode is kept if it has a label or a note, or is open on a live back end.")
        if not removes:
            say("Nothing was deleted. Add --remove to delete these.")
            return
        say(f"Episodes deleted: {pruning.delete(store, chosen):,}.")
        if compacts:
            _compact(store)


@app.command()
def compact() -> None:
    """Give back the disk that deleted episodes took. Steps wait until it is done."""
    from envcore.store.store import Store

    with closing(Store()) as store:
        _compact(store)


def _compact(store: "Store") -> None:
    from envcore.store import compacting

    before = compacting.size_in_bytes(store.database)
    compacting.compact(store.database)
    after = compacting.size_in_bytes(store.database)
    say(f"The store took {before / 1e6:,.1f} MB, and now takes {after / 1e6:,.1f} MB.")


def _copy(source_url: str | None, target_url: str | None) -> None:
    from envcore.store.copying import copy_store
    from envcore.store.store import Store

    source, target = Store(source_url), Store(target_url)
    try:
        counts = copy_store(source.database, target.database)
    finally:
        source.close()
        target.close()
    named = ("episodes", "collections", "labels")
    say(f"Copied {', '.join(f'{counts[name]:,} {name}' for name in named)}, and all the rest.")
