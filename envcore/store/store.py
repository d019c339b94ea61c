"""One handle on everything that is stored."""

from envcore.core.data import Json
from envcore.core.rewards.rules import Rules
from envcore.store.accounts.sessions import Sessions
from envcore.store.accounts.signing_keys import SigningKeys
from envcore.store.accounts.users import Users
from envcore.store.annotation.gold import Gold
from envcore.store.annotation.projects import Projects
from envcore.store.collections import Collections, StoredCollection
from envcore.store.database import Database
from envcore.store.engines import configured_url
from envcore.store.episodes.listings import Listings
from envcore.store.episodes.logs import Episodes
from envcore.store.episodes.notes import Notes
from envcore.store.episodes.reindexing import index_missing
from envcore.store.episodes.results import Results
from envcore.store.episodes.runs import Runs
from envcore.store.policies import Policies
from envcore.store.saved_rules import SavedRules
from envcore.store.servers import Servers


class Store:
    def __init__(self, url: str | None = None) -> None:
        """Open the store at `url` or PLAYTHROUGH_DB, making or migrating it as needed."""
        self.database = Database(url or configured_url(), after_upgrade=index_missing)
        self.episodes = Episodes(self.database)
        self.listings = Listings(self.database)
        self.collections = Collections(self.database)
        self.projects = Projects(self.database)
        self.gold = Gold(self.database)
        self.runs = Runs(self.database)
        self.sessions = Sessions(self.database)
        self.policies = Policies(self.database)
        self.servers = Servers(self.database)
        self.users = Users(self.database)
        self.signing_keys = SigningKeys(self.database)
        self.results = Results(self.database)
        self.notes = Notes(self.database)
        self.saved_rules = SavedRules(self.database)

    def collection(self, env: str, name: str) -> StoredCollection:
        return self.collections.get(env, name)

    def rules(self, env: str) -> dict[str, Rules]:
        return self.saved_rules.of(env)

    def server(self, name: str) -> Json:
        return self.servers.get(name)

    def close(self) -> None:
        self.database.close()
