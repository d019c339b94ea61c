"""`playthrough server` and `playthrough caldav`."""

from datetime import timedelta
from typing import Annotated

import typer

from envcore.cli.output import JsonFlag, print_json, say
from envcore.core.episode import now
from envcore.core.errors import ServerError

server_app = typer.Typer(help="OpenEnv servers to play in the dashboard.", no_args_is_help=True)
caldav_app = typer.Typer(help="The live calendar back end.", no_args_is_help=True)

_ABANDONED_AFTER = timedelta(hours=1)


@server_app.command()
def add(name: str, url: str) -> None:
    """Add a server, or read its schema and tools again."""
    from envcore.remote.discovery import discover, server_name
    from envcore.remote.environment import PREFIX
    from envcore.store.store import Store

    name = server_name(name)
    Store().servers.put(name, about := discover(url))
    played_by = f"{len(about['tools'])} tools" if about["tools"] else "its action schema"
    say(f"Added {name}, with {played_by}. It is in Play, and its --env is {PREFIX}{name}.")


@server_app.command("list")
def list_servers(as_json: JsonFlag = False) -> None:
    """The servers that have been added."""
    from envcore.store.store import Store

    urls = {name: about["url"] for name, about in Store().servers.all().items()}
    if as_json:
        print_json({"servers": urls})
        return
    for line in [f"{name}  {url}" for name, url in urls.items()] or ["None has been added."]:
        say(line)


@server_app.command()
def remove(name: str) -> None:
    """Forget a server. Its episodes stay."""
    from envcore.store.store import Store

    Store().servers.remove(name.strip().lower())


@caldav_app.command()
def clean(
    removes: Annotated[
        bool, typer.Option("--remove", help="Without this, only list them.")
    ] = False,
    every: Annotated[bool, typer.Option("--all", help="Those of episodes in play too.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """List or remove the calendars that episodes left on the server.

    An open episode counts as left once it has been idle for an hour, and is marked interrupted.
    """
    from envcore.calendar.failures import ToolError
    from envcore.calendar.live.calendars import calendars_of_episodes, token_of
    from envcore.play.desk import Desk
    from envcore.store.store import Store

    desk = Desk(Store())
    open_now = {token_of(e.header): e for e in map(desk.episode, desk.store.listings.open_live())}
    in_play = {
        token
        for token, episode in open_now.items()
        if not every and now() - episode.last_active_at < _ABANDONED_AFTER
    }
    try:
        found = list(calendars_of_episodes())
        left = [calendar for calendar in found if calendar.token not in in_play]
        for calendar in left * removes:
            calendar.remove()
    except ToolError as error:
        raise ServerError(str(error)) from None
    for token in (open_now.keys() - in_play) if removes else ():
        desk.stop(open_now[token].id, "interrupted", "Its calendars were removed from the server.")
    urls, busy = [calendar.url for calendar in left], len(found) - len(left)
    if as_json:
        print_json({"left": urls, "removed": len(left) * removes, "in_play": busy})
        return
    for url in urls:
        say(url)
    say(f"{'Removed' if removes else 'Left behind'}: {len(left):,}. In play, and kept: {busy:,}.")
