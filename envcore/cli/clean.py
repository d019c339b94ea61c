"""`playthrough clean`."""

from datetime import timedelta
from typing import Annotated

import typer

from envcore.cli.output import JsonFlag, print_json, say
from envcore.core.episode import now

_ABANDONED_AFTER = timedelta(hours=1)


def clean(
    removes: Annotated[
        bool, typer.Option("--remove", help="Without this, only list them.")
    ] = False,
    every: Annotated[bool, typer.Option("--all", help="Those of episodes in play too.")] = False,
    as_json: JsonFlag = False,
    spares: Annotated[
        bool, typer.Option("--spare", help="Also what is empty and kept for reuse.")
    ] = False,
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
    kept = sum(one.is_spare and not spares for one in found)
    found = [one for one in found if spares or not one.is_spare]
    left = [one for one in found if one.episode_id not in in_play]
    if removes:
        for one in left:
            one.remove()
        for episode_id in dict.fromkeys(filter(None, (one.episode_id for one in left))):
            service.stop(episode_id, "interrupted", "It was cleared off its server.")
    urls, busy = [one.where for one in left], len(found) - len(left)
    if as_json:
        print_json({"left": urls, "removed": len(left) * removes, "in_play": busy, "spare": kept})
        return
    for url in urls:
        say(url)
    say(f"{'Removed' if removes else 'Left behind'}: {len(left):,}. In play, and kept: {busy:,}.")
    if kept:
        say(f"Empty, and kept for reuse: {kept:,}.")
