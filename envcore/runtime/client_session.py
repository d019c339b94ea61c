"""The episode that a client's connection or session is playing."""

from functools import partial

from envcore import registry
from envcore.core.data import Json, quoted
from envcore.core.episode import Episode, new_id
from envcore.core.errors import ConflictError, InvalidInputError, NotFoundError
from envcore.runtime.cache import CachedEpisode
from envcore.runtime.next_episode import NextEpisode
from envcore.runtime.reply import Reply, asks_for_tools, latest_reply, tools_reply
from envcore.runtime.service import EpisodeService
from envcore.runtime.session import new_engine
from envcore.runtime.stored_data import find_collection_task


class ClientSession:
    """Lasts as long as its connection. After that, the episode can be taken up by its id."""

    def __init__(
        self, service: EpisodeService, env: str, channel: str, options: Json | None = None
    ) -> None:
        self.service, self.env, self.channel = service, registry.environment(env), channel
        self._options = options or {}
        self._episode_id: str | None = None
        self._stored_only = service
        self._unstored: CachedEpisode | None = None
        self.next_episode = NextEpisode(partial(new_engine, env, stored=service, channel=channel))

    @property
    def episode_id(self) -> str | None:
        return self._episode_id

    @property
    def is_stored(self) -> bool:
        return self._unstored is None

    def use(self, service: EpisodeService) -> None:
        """For each message, since its caller's rights may have changed."""
        self._stored_only = service
        self.service = service.holding(self._unstored) if self._unstored else service

    def reset(self, options: Json) -> Episode:
        if ready := self.next_episode.for_reset(options):
            episode = self.service.start_set_up(ready)
        else:
            episode = self.service.start(self.env.name, options, self.channel)
        self._attach(episode.id)
        return episode

    def reset_unstored(self, options: Json) -> Episode:
        """The episode lasts until this session's next one, unless it is kept."""
        unstored = self.service.start_unstored(self.env.name, options, self.channel)
        self._attach(unstored.episode.id, unstored)
        return unstored.episode

    def keep(self) -> None:
        if self._unstored:
            self.service.keep(self._unstored)
            self._attach(self._unstored.episode.id)

    def resume(self, episode_id: str) -> Episode:
        episode = self.service.episode(episode_id)
        self.service.caller.require_control(episode)
        if episode.scenario.env != self.env.name:
            raise NotFoundError(
                f"Episode {quoted(episode_id)} is under /envs/{episode.scenario.env}."
            )
        if self.is_stored or episode_id != self._episode_id:
            self._attach(episode_id)
        return episode

    def started(self) -> str:
        """For clients that cannot reset: the episode, which begins on first use."""
        return self.episode_id or self.reset(self.first_options()).id

    def first_options(self, changed: Json | None = None) -> Json:
        """A collection that has its own labels has only one task, so none is named for it."""
        options = self._options | (changed or {})
        has_own_task = find_collection_task(self.service, self.env, options.get("collection"))
        return options if has_own_task else {"task_id": self.env.open_task, **options}

    def brief(self) -> Json | None:
        """What its actions depend on, where it plays a collection that has its own labels."""
        if episode_id := self.episode_id:
            brief = self.service.episode(episode_id).scenario.brief
            return brief if "label_set" in brief else None
        task = find_collection_task(self.service, self.env, self._options.get("collection"))
        return task.details if task else None

    def check_options(self) -> None:
        """Raise now what the first episode would raise when it starts."""
        self.service.caller.require("play")
        self.service.spend(1)
        new_engine(self.env.name, self.first_options(), self.service, self.channel)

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
            return tools_reply(self.env, self.service.episode(episode_id) if episode_id else None)
        return latest_reply(self.service.step(self.playing(), action, expected))

    def _attach(self, episode_id: str, unstored: CachedEpisode | None = None) -> None:
        self._episode_id, self._unstored = episode_id, unstored
        self.use(self._stored_only)


class StoredClientSession(ClientSession):
    """Kept in the store, so that any connection to any process finds it by its id."""

    def __init__(self, service: EpisodeService, env: str, channel: str, session_id: str) -> None:
        session = service.store.sessions.find(session_id)
        if session is None or (session.env, session.owner) != (env, service.caller.name):
            raise NotFoundError(
                f"There is no session {quoted(session_id)}: one expires after a day without use. "
                "Open a new one."
            )
        super().__init__(service, env, channel, session.options)
        self.session_id = session_id

    @classmethod
    def open(
        cls,
        service: EpisodeService,
        env: str,
        channel: str,
        options: Json,
        session_id: str | None = None,
    ) -> "StoredClientSession":
        service.caller.require("play")
        service.spend(1)
        session_id = session_id or new_id()
        service.store.sessions.open(session_id, env, service.caller.name, options)
        return cls(service, env, channel, session_id)

    @property
    def episode_id(self) -> str | None:
        session = self.service.store.sessions.find(self.session_id)
        return session.episode_id if session else None

    def started(self) -> str:
        if self.episode_id is None:
            # Of two first calls at once, both go on with the episode that got there first.
            episode = self.service.start(self.env.name, self.first_options(), self.channel)
            self.service.store.sessions.attach(self.session_id, episode.id, if_none=True)
        return self.playing()

    def close(self) -> None:
        self.service.store.sessions.close(self.session_id)

    def _attach(self, episode_id: str, unstored: CachedEpisode | None = None) -> None:
        if unstored:
            raise InvalidInputError("The episodes of a session are always stored.")
        self.service.store.sessions.attach(self.session_id, episode_id)
