"""`playthrough import`."""

import typer

from envcore.cli.arguments import CollectionName, Encoding, Files
from envcore.cli.groups import WithPlugins
from envcore.cli.output import JsonFlag, finish_import, progress_bar, say
from envcore.formats.inputs.sources import sources_at

app = typer.Typer(help="Bring files in.", no_args_is_help=True, cls=WithPlugins)


@app.command()
def episodes(files: Files, encoding: Encoding = None, as_json: JsonFlag = False) -> None:
    """Import episode logs: ours, tau2-bench, Inspect, verifiers, TRL, OpenTelemetry and more."""
    from envcore.formats.logs.episode_import import import_episodes
    from envcore.formats.logs.verifiers import with_descriptions
    from envcore.store.store import Store

    with progress_bar("Importing") as progress:
        report, _ = import_episodes(
            Store(), sources_at(with_descriptions(files)), encoding, progress
        )
    if not as_json:
        for run_id in report.runs:
            say(f"Run {run_id}", err=True)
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
