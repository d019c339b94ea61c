"""`playthrough store`."""

import shutil
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from envcore.cli.output import say
from envcore.core.errors import InvalidInputError

app = typer.Typer(help="Back up, restore or move the store.", no_args_is_help=True)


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
