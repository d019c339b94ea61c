"""What episodes have left on the server, for `playthrough clean`."""

import re
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from envcore.core.contract.connection import Leftover
from envcore.core.episode import Episode
from envcore.core.errors import ServerError
from envcore.envs.calendar.caldav.calendars import token_of
from envcore.envs.calendar.caldav.claims import CLAIM_NAME, Holder, writer_of
from envcore.envs.calendar.caldav.client import Client
from envcore.envs.calendar.caldav.pool import Pool
from envcore.envs.calendar.caldav.replies import name_of
from envcore.envs.calendar.caldav.resources import has_record
from envcore.envs.calendar.caldav.settings import ACCOUNTS, read_settings
from envcore.envs.calendar.failures import ToolError

# Earlier versions made calendars for one episode alone.
_SINGLE_USE = re.compile(r"playthrough-([0-9a-f]{16})-[0-9]+")
_SINGLE_USE_TITLE = "Playthrough episode"


def leftovers(open_episodes: Sequence[Episode]) -> list[Leftover]:
    ids = {token_of(episode.header): episode.id for episode in open_episodes}
    settings = read_settings()
    # By address, as two of the accounts may be one user.
    found: dict[str, Leftover] = {}
    for client in (Client(settings, name) for name in ACCOUNTS):
        with _as_server_error(f"The calendars of [{client.name}] cannot be listed."):
            found |= {
                one.where: one for one in (*_reusable(client, ids), *_single_use(client, ids))
            }
    return list(found.values())


def _reusable(client: Client, ids: dict[str, str]) -> Iterator[Leftover]:
    pool = Pool(client)
    for url in pool.urls():
        with _as_server_error(f"{client.label(url)} cannot be read."):
            contents = pool.read(url)
        if holder := contents.holder:
            free = _removal(pool.give_back, url, holder.token)
            yield Leftover(url, ids.get(holder.token), free)
        elif not client.named and not contents.written_by(None):
            yield Leftover(url, None, _removal(_delete_spare, client, url), is_spare=True)


def _single_use(client: Client, ids: dict[str, str]) -> Iterator[Leftover]:
    for url in () if client.named else client.calendars(_SINGLE_USE, _SINGLE_USE_TITLE):
        events = client.events(url)
        if not events or any(has_record(event.text) for event in events):
            token = name_of(url).split("-")[1]
            yield Leftover(url, ids.get(token), _removal(_delete_single_use, client, url))


def _delete_spare(client: Client, url: str) -> None:
    """Claimed first, so that no episode takes it meanwhile."""
    pool, token = Pool(client), secrets.token_hex(8)
    contents = pool.read(url)
    if contents.holder or not pool.claim(contents, Holder(token, 0)):
        raise ServerError(f"{client.label(url)} was kept: an episode has just taken it.")
    ours = {CLAIM_NAME, *(one.name for one in contents.resources if writer_of(one))}
    if not ours.issuperset(client.members(url)):
        pool.give_back(url, token)
        raise ServerError(f"{client.label(url)} was kept: it holds someone's own entries.")
    client.delete(url)


def _delete_single_use(client: Client, url: str) -> None:
    ours = {event.name: event.url for event in client.events(url) if has_record(event.text)}
    has_only_ours = ours.keys() >= set(client.members(url))
    for place in [url] if has_only_ours else ours.values():
        client.delete(place)


def _removal(remove: Callable[..., None], *arguments: object) -> Callable[[], None]:
    return _as_server_error("A calendar could not be cleared.")(partial(remove, *arguments))


@contextmanager
def _as_server_error(what: str) -> Iterator[None]:
    try:
        yield
    except ToolError as error:
        raise ServerError(f"{what} {error}") from None
