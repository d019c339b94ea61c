"""`playthrough server` and `playthrough clean`."""

from datetime import timedelta
from typing import Annotated

import typer

from envcore.cli.output import JsonFlag, print_json, say
from envcore.core.episode import now

server_app = typer.Typer(help="OpenEnv servers to play in the dashboard.", no_args_is_help=True)

_ABANDONED_AFTER = timedelta(hours=1)


@server_app.command()
def add(name: str, url: str) -> None:
    """Add a server, or read its schema and tools again."""
    from envcore.envs.openenv.discovery import discover, server_name
    from envcore.envs.openenv.environment import PREFIX
    from envcore.store.store import Store

    name = server_name(name)
    Store().servers.put(name, about := discover(url))
    played_by = f"its tools ({len(about['tools'])})" if about["tools"] else "its action schema"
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


def clean(
    removes: Annotated[
        bool, typer.Option("--remove", help="Without this, only list them.")
    ] = False,
    every: Annotated[bool, typer.Option("--all", help="Those of episodes in play too.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """List or remove what episodes left on a live back end.

    An open episode counts as left once it has been idle for an hour, and is marked interrupted.
    """
    from envcore import registry
    from envcore.runtime.service import EpisodeService
    from envcore.store.store import Store

    service = EpisodeService(Store())
    open_now = list(map(service.episode, service.store.listings.open_live()))
    in_play = {e.id for e in open_now if not every and now() - e.last_active_at < _ABANDONED_AFTER}
    found = [one for env in registry.environments() for one in env.leftovers(open_now)]
    left = [one for one in found if one.episode_id not in in_play]
    if removes:
        for one in left:
            one.remove()
        for episode_id in dict.fromkeys(filter(None, (one.episode_id for one in left))):
            service.stop(episode_id, "interrupted", "It was cleared off its server.")
    urls, busy = [one.where for one in left], len(found) - len(left)
    if as_json:
        print_json({"left": urls, "removed": len(left) * removes, "in_play": busy})
        return
    for url in urls:
        say(url)
    say(f"{'Removed' if removes else 'Left behind'}: {len(left):,}. In play, and kept: {busy:,}.")
