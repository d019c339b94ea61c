"""An episode's link to its server, by whichever way that server is played."""

from envcore.core.contract.connection import Connection, DisconnectedError, Outcome, Servers
from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.core.scenario import Scenario
from envcore.core.world import World
from envcore.envs.openenv.http_session import HttpSession
from envcore.envs.openenv.socket_session import SocketSession


class RemoteSession(Connection):
    """It never reconnects: the server would hand it a blank episode, or someone else's."""

    def __init__(self, name: str, servers: Servers) -> None:
        self._name, self._servers = name, servers
        self._session: Connection | None = None

    def begin(self, episode: Episode) -> Episode:
        about = self._servers.server(self._name)
        self._session = (HttpSession if "http" in about else SocketSession)(self._name, about)
        return self._session.begin(episode)

    def step(self, scenario: Scenario, world: World, action: Json, index: int) -> Outcome:
        if self._session is None:
            raise DisconnectedError(f"The connection to {self._name} was lost.")
        return self._session.step(scenario, world, action, index)

    def end(self) -> None:
        if session := self._session:
            self._session = None
            session.end()

    def release(self) -> None:
        self.end()
