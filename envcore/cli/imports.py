"""`playthrough import`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from envcore import registry
from envcore.cli.arguments import pairs
from envcore.cli.output import JsonFlag, finish_import, progress_bar
from envcore.core.errors import InvalidInputError
from envcore.core.scenario import Split
from envcore.formats.inputs.sources import source_at, sources_at

app = typer.Typer(help="Bring files in.", no_args_is_help=True)

Files = Annotated[list[Path], typer.Argument(metavar="FILE", help="Files or folders.")]
CollectionName = Annotated[str, typer.Option("--name", help="The collection to make or add to.")]
Encoding = Annotated[str | None, typer.Option(help="Of text that is not Unicode, such as cp1252.")]


@app.command()
def mail(
    files: Files,
    name: CollectionName,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=NAME", help="Pick a column, such as text=Notes. Repeatable."),
    ] = None,
    label: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIELD=COLUMN",
            help="Keep a column as your own labels, such as intent=Type. Repeatable.",
        ),
    ] = None,
    label_file: Annotated[
        Path | None, typer.Option("--labels", metavar="FILE", help="Your label set, as YAML.")
    ] = None,
    split: Annotated[
        Split | None, typer.Option(case_sensitive=False, help="Put all the emails in this split.")
    ] = None,
    encoding: Encoding = None,
    as_json: JsonFlag = False,
) -> None:
    """Import .eml, .emlx, .msg, .mbox, CSV, TSV, XLSX, JSON(L), folders, zip, gzip or tar."""
    from envcore.envs.email.files.collection import import_mail
    from envcore.envs.email.files.reader import ReadOptions
    from envcore.store.store import Store

    if malformed := [pick for pick in column or [] if "=" not in pick]:
        raise InvalidInputError(f"--column takes FIELD=NAME, such as text={malformed[0]}.")
    columns = dict(pick.split("=", 1) for pick in column or [])
    options = ReadOptions(columns, encoding, pairs(label, "--label", "FIELD=COLUMN"), split)
    given = source_at(label_file) if label_file else None
    with progress_bar("Importing") as progress:
        report = import_mail(Store(), sources_at(files), name, options, progress, given)
    finish_import(report, as_json=as_json)


@app.command()
def labels(
    files: Files,
    name: Annotated[str, typer.Option("--name", help="The mail collection that was labelled.")],
    given_by: Annotated[Literal["person", "model"], typer.Option(help="Who labelled.")] = "person",
    encoding: Encoding = None,
    as_json: JsonFlag = False,
) -> None:
    """Import rows of email_id, annotator, and any of the collection's label fields."""
    from envcore.envs.email.files.labels import import_labels
    from envcore.store.store import Store

    report = import_labels(Store(), sources_at(files), name, given_by, encoding)
    finish_import(report, as_json=as_json)


@app.command()
def episodes(files: Files, encoding: Encoding = None, as_json: JsonFlag = False) -> None:
    """Import episode logs: ours, ATIF, OpenAI chat, OpenEnv results or hackathon output."""
    from envcore.formats.logs.episode_import import import_episodes
    from envcore.store.store import Store

    report, _ = import_episodes(Store(), sources_at(files), encoding)
    finish_import(report, as_json=as_json)


def _add_collection_command(env: str) -> None:
    @app.command(env, help=f"Import files into a {env} collection.")
    def collection(
        files: Files, name: CollectionName, encoding: Encoding = None, as_json: JsonFlag = False
    ) -> None:
        from envcore.formats.inputs.importing import import_items, reader_for
        from envcore.store.store import Store

        reader = reader_for(registry.file_format(env), encoding)
        with progress_bar("Importing") as progress:
            report = import_items(Store(), env, name, sources_at(files), reader, progress)
        finish_import(report, as_json=as_json)


for _env in registry.WITHOUT_OWN_COMMANDS:
    _add_collection_command(_env)
