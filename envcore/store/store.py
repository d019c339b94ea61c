"""One handle on everything that is stored."""

from envcore.store.collections import Collections
from envcore.store.database import Database, configured_url
from envcore.store.episodes import Episodes
from envcore.store.gold import Gold
from envcore.store.listings import Listings
from envcore.store.projects import Projects
from envcore.store.runs import Runs
from envcore.store.sessions import Sessions


class Store:
    def __init__(self, url: str | None = None) -> None:
        """Open the store at `url` or PLAYTHROUGH_DB, making or migrating it as needed."""
        self.database = Database(url or configured_url())
        self.episodes = Episodes(self.database)
        self.listings = Listings(self.database)
        self.collections = Collections(self.database)
        self.projects = Projects(self.database)
        self.gold = Gold(self.database)
        self.runs = Runs(self.database)
        self.sessions = Sessions(self.database)

    def close(self) -> None:
        self.database.engine.dispose()
