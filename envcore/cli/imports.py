"""`playthrough import`."""

import typer

from envcore.cli.arguments import Encoding, Files
from envcore.cli.groups import WithPlugins
from envcore.cli.output import JsonFlag, finish_import
from envcore.formats.inputs.sources import sources_at

app = typer.Typer(help="Bring files in.", no_args_is_help=True, cls=WithPlugins)


@app.command()
def episodes(files: Files, encoding: Encoding = None, as_json: JsonFlag = False) -> None:
    """Import episode logs: ours, ATIF, OpenAI chat, OpenEnv results or hackathon output."""
    from envcore.formats.logs.episode_import import import_episodes
    from envcore.store.store import Store

    report, _ = import_episodes(Store(), sources_at(files), encoding)
    finish_import(report, as_json=as_json)
