"""A move in Play, answered with what to paint. A rerun takes several times as long."""

from starlette.routing import Route

from envcore.core.data import Frozen, Json, validated
from envcore.core.scenario import Name
from envcore.runtime.service import EpisodeService
from envcore.ui.play import assisting, reward_panel
from envcore.ui.shared.direct import direct_route
from envcore.ui.views import view_of

ADDRESS = "/playing/move"


class _Move(Frozen):
    episode: Name
    step: int
    action: Json


def move_route(shared_service: EpisodeService) -> Route:
    return direct_route(ADDRESS, shared_service, _answer)


def _answer(service: EpisodeService, body: Json) -> Json:
    move = validated(_Move, body)
    assisting.assistant_of(move.episode, service.caller).own_step(move.action, move.step)
    episode = service.view(move.episode)
    if not episode.is_open:
        return {}
    view = view_of(episode.scenario.env)
    return {"board": view.board(episode), "reward": reward_panel.content(episode, view)}
