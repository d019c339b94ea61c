"""`playthrough import mail`, `import labels` and `export mail`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from envcore.cli.arguments import CollectionName, Encoding, Files, pairs
from envcore.cli.output import JsonFlag, OutputPath, finish_import, progress_bar, write_lines
from envcore.core.errors import InvalidInputError
from envcore.core.scenario import Split
from envcore.formats.inputs.sources import source_at, sources_at


def import_mail_files(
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


def import_label_files(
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


def export_mail_file(name: str, output: OutputPath = None) -> None:
    """Write a mail collection as JSONL, in import order."""
    from envcore.envs.email.files.collection import export_mail
    from envcore.store.store import Store

    write_lines(export_mail(Store(), name), output)
