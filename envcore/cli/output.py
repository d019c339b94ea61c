"""Results go to standard output; progress, warnings and errors to standard error."""

import json
import sys
import time
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import rich.box
import rich.table
import typer
from rich.console import Console
from rich.progress import Progress as ProgressBar

from envcore.core.data import Json
from envcore.core.errors import InvalidInputError
from envcore.formats.inputs.report import Report
from envcore.formats.inputs.sources import Progress
from envcore.formats.table_files import TABLE_FORMATS, Table, TableFormat

_SECONDS_BETWEEN_LINES = 5

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
OutputPath = Annotated[
    Path | None, typer.Option("--output", "-o", help="A file to write instead of standard output.")
]


def say(message: str, *, err: bool = False) -> None:
    """Messages quote users' files, which must not reach the terminal as control codes."""
    typer.echo("".join(char if char.isprintable() else "\ufffd" for char in message), err=err)


def print_json(result: Json) -> None:
    typer.echo(json.dumps(result))


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], *, err: bool = False
) -> None:
    """All columns but the first are figures."""
    table = rich.table.Table(headings[0], box=rich.box.SIMPLE_HEAD)
    for heading in headings[1:]:
        table.add_column(heading, justify="right")
    for row in rows:
        table.add_row(*row)
    Console(stderr=err, markup=False).print(table)


def write_lines(lines: Iterable[str], path: Path | None) -> None:
    if path is None:
        sys.stdout.buffer.writelines(line.encode() for line in lines)
        return
    # An export that fails at once leaves an existing file as it was.
    lines = iter(lines)
    first = list(islice(lines, 1))
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(chain(first, lines))


def write_table(table: Table, file_format: TableFormat | None, path: Path | None) -> None:
    suffix = path.suffix[1:].lower() if path else ""
    if not file_format and suffix not in (*TABLE_FORMATS, "", "json", "ndjson"):
        raise InvalidInputError(
            f"It cannot write .{suffix}. Choose from {', '.join(TABLE_FORMATS)}."
        )
    file_format = file_format or next((f for f in TABLE_FORMATS if f == suffix), "jsonl")
    if file_format == "parquet" and not path and sys.stdout.isatty():
        raise InvalidInputError("Parquet is not text. Name a file with -o.")
    chunks = table.chunks(file_format)
    first = next(chunks, b"")
    with path.open("wb") if path else nullcontext(sys.stdout.buffer) as file:
        file.writelines(chain([first if path else first.removeprefix(BOM_UTF8)], chunks))


def write_files(files: Iterable[tuple[str, str]], count: int, path: Path | None) -> None:
    """For formats that hold one episode a file. Each comes as a name and its text."""
    if path is None or (count == 1 and path.suffix and not path.is_dir()):
        write_lines((text for _, text in files), path)
        return
    if path.suffix and not path.is_dir():
        raise InvalidInputError(
            f"This format has a file for each episode, and there are {count:,}. "
            "Name one episode, or give -o a folder."
        )
    path.mkdir(parents=True, exist_ok=True)
    for name, text in files:
        write_lines([text], path / name)


def finish_import(report: Report, *, as_json: bool) -> None:
    for group in report.skipped.values():
        say(f"Skipped {group.count:,}: {group}", err=True)
    for group in report.warnings.values():
        say(f"Warning ({group.count:,}×): {group}", err=True)
    if as_json:
        print_json(report.as_json())
    else:
        say(report.headline())
        if report.label_set:
            say(report.label_set.summary())
    if report.failed:
        raise typer.Exit(1)


@contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    console = Console(stderr=True)
    with ProgressBar(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(description, total=1.0)
        yield (
            (lambda share: bar.update(task, completed=share))
            if console.is_terminal
            else _in_lines(description)
        )


def _in_lines(description: str) -> Progress:
    """For a log file or a pipe: a line now and then, and none for quick work."""
    due = time.monotonic() + _SECONDS_BETWEEN_LINES

    def advance(share: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_LINES
            say(f"{description}: {share:.0%}", err=True)

    return advance
