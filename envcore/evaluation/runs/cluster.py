"""Playing a batch on Ray. Workers hold no state: the driver generates, and stores what comes back.

So the workers need no database, and an episode whose worker is lost is simply played again.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from envcore import registry
from envcore.core.engine import Engine
from envcore.core.episode import Episode
from envcore.core.errors import InvalidInputError, PlaythroughError, ServerError, needs_extra
from envcore.evaluation.agents.autoplay import play_in_memory
from envcore.evaluation.agents.catalogue import PlayerFactory, is_model
from envcore.evaluation.runs.batch import Batch, Plan

_TRIES_AFTER_A_LOST_WORKER = 5
_IN_FLIGHT_A_CORE = 2


def play_on_ray(
    batch: Batch, players: PlayerFactory, address: str, on_end: Callable[[Episode], None]
) -> None:
    env, agent = registry.environment(batch.plan.env), batch.plan.agent
    unplayed = batch.unplayed()
    with _connected(address) as ray:
        play = ray.remote(max_retries=_TRIES_AFTER_A_LOST_WORKER)(_play)
        # A model's client cannot be sent, and its key should not be: each worker has its own.
        shared = ray.put(None if is_model(agent) else players)
        room = int(ray.cluster_resources().get("CPU", 1)) * _IN_FLIGHT_A_CORE
        under_way: list[object] = []
        while True:
            for episode, repeat in islice(unplayed, room - len(under_way)):
                if env.connection(episode, batch.service.store):
                    raise InvalidInputError("Episodes on a real server are not played on Ray.")
                under_way.append(play.remote(episode, repeat, batch.plan, shared))
            if not under_way:
                return
            (done,), under_way = ray.wait(under_way)
            try:
                batch.keep(ray.get(done), on_end)
            except ray.exceptions.RayError as error:
                cause = getattr(error, "cause", None)
                raise ServerError(f"Ray could not play an episode: {cause or error}") from None


def _play(episode: Episode, repeat: int, plan: Plan, players: PlayerFactory | None) -> Episode:
    env = registry.environment(episode.scenario.env)
    engine = Engine(env, episode.scenario, episode.rules, episode.header)
    return play_in_memory(engine, (players or plan.players(None))(repeat), plan.max_steps)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError:
        raise PlaythroughError(needs_extra("Playing on a cluster", "ray")) from None
    local = (
        {"include_dashboard": False, "_node_ip_address": "127.0.0.1"} if address == "local" else {}
    )
    try:
        ray.init(address, logging_level="ERROR", log_to_driver=False, **local)
    except (ConnectionError, ValueError) as error:
        raise ServerError(f"Ray at {address} cannot be reached: {error}") from None
    try:
        yield ray
    finally:
        ray.shutdown()
