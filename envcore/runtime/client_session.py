"""A client's place at the desk: the episode that its connection or session is playing."""

from envcore import registry
from envcore.core.data import Json, quoted
from envcore.core.episode import Episode, new_id
from envcore.core.errors import ConflictError, NotFoundError
from envcore.runtime.reply import Reply, asks_for_tools, latest_reply, tools_reply
from envcore.runtime.service import Desk
from envcore.runtime.session import new_engine
from envcore.runtime.stored_data import find_collection_task


class Seat:
    """Lasts as long as its connection. After that, the episode can be taken up by its id."""

    def __init__(self, desk: Desk, env: str, channel: str, options: Json | None = None) -> None:
        self.desk, self.env, self.channel = desk, registry.environment(env), channel
        self._options = options or {}
        self._episode_id: str | None = None

    @property
    def episode_id(self) -> str | None:
        return self._episode_id

    def reset(self, options: Json) -> Episode:
        episode = self.desk.start(self.env.name, options, self.channel)
        self._sit(episode.id)
        return episode

    def take_up(self, episode_id: str) -> Episode:
        episode = self.desk.episode(episode_id)
        self.desk.caller.require_control(episode)
        if episode.scenario.env != self.env.name:
            raise NotFoundError(
                f"Episode {quoted(episode_id)} is under /envs/{episode.scenario.env}."
            )
        self._sit(episode_id)
        return episode

    def started(self) -> str:
        """For clients that cannot reset: the episode, which begins on first use."""
        return self.episode_id or self.reset(self.first_options()).id

    def first_options(self, changed: Json | None = None) -> Json:
        """A collection that has its own labels has only one task, so none is named for it."""
        options = self._options | (changed or {})
        has_own_task = find_collection_task(self.desk, self.env, options.get("collection"))
        return options if has_own_task else {"task_id": self.env.open_task, **options}

    def brief(self) -> Json | None:
        """What its actions depend on, where it plays a collection that has its own labels."""
        if episode_id := self.episode_id:
            brief = self.desk.episode(episode_id).scenario.brief
            return brief if "label_set" in brief else None
        task = find_collection_task(self.desk, self.env, self._options.get("collection"))
        return task.details if task else None

    def check_options(self) -> None:
        """Raise now what the first episode would raise when it starts."""
        self.desk.caller.require("play")
        self.desk.spend(1)
        new_engine(self.env.name, self.first_options(), self.desk, self.channel)

    def playing(self) -> str:
        if (episode_id := self.episode_id) is None:
            raise ConflictError(
                "This connection has no episode. Reset to start one, or reset with only an "
                "episode_id to carry that one on."
            )
        return episode_id

    def act(self, action: object, expected: int | None = None) -> Reply:
        if asks_for_tools(action):
            episode_id = self.episode_id
            return tools_reply(self.env, self.desk.episode(episode_id) if episode_id else None)
        return latest_reply(self.desk.step(self.playing(), action, expected))

    def _sit(self, episode_id: str) -> None:
        self._episode_id = episode_id


class SessionSeat(Seat):
    """Kept in the store, so that any connection to any process finds it by its id."""

    def __init__(self, desk: Desk, env: str, channel: str, session_id: str) -> None:
        session = desk.store.sessions.find(session_id)
        if session is None or (session.env, session.owner) != (env, desk.caller.name):
            raise NotFoundError(f"There is no session {quoted(session_id)}. Open a new one.")
        super().__init__(desk, env, channel, session.options)
        self.session_id = session_id

    @classmethod
    def open(
        cls, desk: Desk, env: str, channel: str, options: Json, session_id: str | None = None
    ) -> "SessionSeat":
        desk.caller.require("play")
        desk.spend(1)
        session_id = session_id or new_id()
        desk.store.sessions.open(session_id, env, desk.caller.name, options)
        return cls(desk, env, channel, session_id)

    @property
    def episode_id(self) -> str | None:
        session = self.desk.store.sessions.find(self.session_id)
        return session.episode_id if session else None

    def started(self) -> str:
        if self.episode_id is None:
            # Of two first calls at once, both go on with the episode that got there first.
            episode = self.desk.start(self.env.name, self.first_options(), self.channel)
            self.desk.store.sessions.attach(self.session_id, episode.id, if_none=True)
        return self.playing()

    def close(self) -> None:
        self.desk.store.sessions.close(self.session_id)

    def _sit(self, episode_id: str) -> None:
        self.desk.store.sessions.attach(self.session_id, episode_id)
