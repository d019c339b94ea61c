"""`playthrough export`."""

from typing import Annotated, Literal

import typer

from envcore import registry
from envcore.cli.output import OutputPath, say, write_lines, write_table
from envcore.core.errors import InvalidInputError
from envcore.formats.table_files import TableFormat

app = typer.Typer(help="Take data out.", no_args_is_help=True)

EpisodeIds = Annotated[
    list[str] | None, typer.Argument(metavar="[ID...]", help="All episodes if none is named.")
]


@app.command()
def mail(name: str, output: OutputPath = None) -> None:
    """Write a mail collection as JSONL, in import order."""
    from envcore.formats.mail.collection import export_mail
    from envcore.store.store import Store

    write_lines(export_mail(Store(), name), output)


@app.command()
def gold(
    name: str,
    file_format: Annotated[
        TableFormat | None, typer.Option("--format", help="By the output's suffix, or else jsonl.")
    ] = None,
    output: OutputPath = None,
    version: Annotated[int | None, typer.Option(help="A published version.")] = None,
) -> None:
    """Write a mail collection's or a project's settled labels, with their provenance."""
    from envcore.formats.gold import gold_table
    from envcore.labels.projects import named
    from envcore.store.store import Store

    store = Store()
    table = gold_table(store, named(store, name), version)
    write_table(table, file_format, output)
    say(f"Rows written: {len(table.rows):,}.", err=True)


@app.command()
def episodes(
    ids: EpisodeIds = None,
    file_format: Annotated[
        Literal["playthrough", "sft", "dpo"],
        typer.Option("--format", help="sft: conversations. dpo: pairs from corrections."),
    ] = "playthrough",
    output: OutputPath = None,
    include_test: Annotated[
        bool, typer.Option("--include-test", help="In sft and dpo too.")
    ] = False,
    successful: Annotated[
        bool, typer.Option("--successful", help="Only these, in sft and dpo.")
    ] = False,
) -> None:
    """Write episodes as JSONL. Unfinished ones go without their answers."""
    from envcore.formats.episode_file import export_episodes
    from envcore.formats.training import TrainingExport
    from envcore.store.store import Store

    store = Store()
    episode_ids = store.listings.ids(ids)
    if file_format == "playthrough":
        if successful:
            raise InvalidInputError("--successful goes with --format sft or dpo.")
        write_lines(export_episodes(store, episode_ids), output)
        return
    export = TrainingExport(store, include_test, successful)
    write_lines((export.sft if file_format == "sft" else export.dpo)(episode_ids), output)
    say(f"Rows written: {export.written:,}.", err=True)
    if count := export.held_back_as_test:
        say(f"Episodes of the test split left out: {count:,}. --include-test adds them.", err=True)


def _add_collection_command(env: str) -> None:
    @app.command(env, help=f"Write a {env} collection as one file.")
    def collection(name: str, output: OutputPath = None) -> None:
        from envcore.store.store import Store

        write_lines([registry.file_format(env).write(Store().collections.get(env, name))], output)


for _env in registry.WITHOUT_OWN_COMMANDS:
    _add_collection_command(_env)
