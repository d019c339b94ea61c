"""`playthrough server`."""

from typing import Annotated

import typer

from envcore.cli.groups import Groups
from envcore.cli.output import JsonFlag, print_json, say
from envcore.envs.openenv.success import EXAMPLES

app = typer.Typer(help="OpenEnv servers to play in the dashboard.", no_args_is_help=True)


def add_commands(groups: Groups) -> None:
    groups.top.add_typer(app, name="server")


@app.command()
def add(
    name: str,
    url: str,
    success: Annotated[
        str | None, typer.Option(metavar="RULE", help=f"What counts as success: {EXAMPLES}.")
    ] = None,
) -> None:
    """Add a server, or read its schema and tools again. A token goes in PLAYTHROUGH_TOKEN_NAME."""
    from envcore.envs.openenv.servers import add_server
    from envcore.store.store import Store

    say(add_server(Store(), name, url, success))


@app.command("test")
def try_one(name: str) -> None:
    """Reset it and take one random step. Nothing is stored."""
    from envcore.envs.openenv.servers import try_server
    from envcore.store.store import Store

    is_well, said = try_server(Store(), name)
    say(said)
    if not is_well:
        raise typer.Exit(1)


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
