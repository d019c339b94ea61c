"""`playthrough import`."""

import typer

from envcore.cli.arguments import CollectionName, Encoding, Files
from envcore.cli.groups import WithPlugins
from envcore.cli.output import JsonFlag, finish_import, progress_bar
from envcore.formats.inputs.sources import sources_at

app = typer.Typer(help="Bring files in.", no_args_is_help=True, cls=WithPlugins)


@app.command()
def episodes(files: Files, encoding: Encoding = None, as_json: JsonFlag = False) -> None:
    """Import episode logs: ours, ATIF, OpenAI chat, OpenEnv results or hackathon output."""
    from envcore.formats.logs.episode_import import import_episodes
    from envcore.store.store import Store

    report, _ = import_episodes(Store(), sources_at(files), encoding)
    finish_import(report, as_json=as_json)


@app.command()
def tasks(
    files: Files, name: CollectionName, encoding: Encoding = None, as_json: JsonFlag = False
) -> None:
    """Import task files, each of which its solution must pass and doing nothing must fail."""
    from envcore.formats.task_files import import_tasks
    from envcore.store.store import Store

    with progress_bar("Running the solutions") as progress:
        report = import_tasks(Store(), sources_at(files), name, progress, encoding)
    finish_import(report, as_json=as_json)
