"""`playthrough export`."""

from typing import Annotated, Literal

import typer

from envcore import registry
from envcore.cli.output import OutputPath, write_lines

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
def episodes(
    ids: EpisodeIds = None,
    file_format: Annotated[Literal["playthrough"], typer.Option("--format")] = "playthrough",
    output: OutputPath = None,
) -> None:
    """Write episodes as self-contained JSONL. Unfinished ones go without their answers."""
    from envcore.formats.episode_file import export_episodes
    from envcore.store.store import Store

    store = Store()
    write_lines(export_episodes(store, store.listings.ids(ids)), output)


def _add_collection_command(env: str) -> None:
    @app.command(env, help=f"Write a {env} collection as one file.")
    def collection(name: str, output: OutputPath = None) -> None:
        from envcore.store.store import Store

        write_lines([registry.file_format(env).write(Store().collections.get(env, name))], output)


for _env in registry.WITHOUT_OWN_COMMANDS:
    _add_collection_command(_env)
