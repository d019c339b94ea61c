"""`playthrough label-set`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from envcore.cli.output import OutputPath, say, write_lines
from envcore.core.labels import label_edits
from envcore.core.labels.label_set import LabelSet

app = typer.Typer(help="See and change a mail collection's own labels.", no_args_is_help=True)

Collection = Annotated[str, typer.Argument(metavar="COLLECTION")]


@app.command()
def show(name: Collection, output: OutputPath = None) -> None:
    """Write the label set as YAML."""
    from envcore.annotation.label_sets import own_label_set
    from envcore.core.labels.label_file import write_label_set
    from envcore.store.store import Store

    write_lines([write_label_set(own_label_set(Store(), name))], output)


@app.command()
def load(name: Collection, file: Path) -> None:
    """Make or update the label set from a YAML file."""
    from envcore.annotation import label_sets
    from envcore.annotation.projects import MAIL
    from envcore.envs.email.files.own_labels import label_set_in
    from envcore.formats.inputs.sources import source_at
    from envcore.store.store import Store

    store, given = Store(), label_set_in(source_at(file))
    store.collections.get(MAIL, name)
    say(label_sets.replace(store, name, lambda old: label_edits.updated_by(old, given)).summary())


@app.command()
def add(name: Collection, field: str, values: list[str]) -> None:
    """Add values to the end of a field."""
    _edit(name, lambda old: label_edits.with_values(old, field, values))


@app.command()
def describe(name: Collection, field: str, value: str, description: str) -> None:
    """Say what a value means, for annotators and agents."""
    _edit(
        name, lambda old: label_edits.with_value_changed(old, field, value, description=description)
    )


@app.command()
def rename(name: Collection, field: str, value: str, new_name: str) -> None:
    """Rename a value. Its labels follow, and its old name is still understood."""
    _edit(name, lambda old: label_edits.with_value_changed(old, field, value, name=new_name))


@app.command()
def merge(name: Collection, field: str, value: str, into: str) -> None:
    """Merge a value into another. Its labels follow, and its name is still understood."""
    _edit(name, lambda old: label_edits.with_values_merged(old, field, value, into))


def _edit(name: str, change: Callable[[LabelSet], LabelSet]) -> None:
    from envcore.annotation import label_sets
    from envcore.store.store import Store

    say(label_sets.edit(Store(), name, change).summary())
