"""`playthrough server`."""

import typer

from envcore.cli.groups import Groups
from envcore.cli.output import JsonFlag, print_json, say
from envcore.registry import REMOTE

app = typer.Typer(help="OpenEnv servers to play in the dashboard.", no_args_is_help=True)


def add_commands(groups: Groups) -> None:
    groups.top.add_typer(app, name="server")


@app.command()
def add(name: str, url: str) -> None:
    """Add a server, or read its schema and tools again."""
    from envcore.envs.openenv.discovery import discover, server_name
    from envcore.store.store import Store

    name = server_name(name)
    Store().servers.put(name, about := discover(url))
    played_by = f"its tools ({len(about['tools'])})" if about["tools"] else "its action schema"
    say(f"Added {name}, with {played_by}. It is in Play, and its --env is {REMOTE}{name}.")


@app.command("list")
def list_servers(as_json: JsonFlag = False) -> None:
    """The servers that have been added."""
    from envcore.store.store import Store

    urls = {name: about["url"] for name, about in Store().servers.all().items()}
    if as_json:
        print_json({"servers": urls})
        return
    for line in [f"{name}  {url}" for name, url in urls.items()] or ["None has been added."]:
        say(line)


@app.command()
def remove(name: str) -> None:
    """Forget a server. Its episodes stay."""
    from envcore.store.store import Store

    Store().servers.remove(name.strip().lower())
