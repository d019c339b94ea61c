"""The keys that the server signs with."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from envcore.store.store import Store
from tests.support import on_both_databases


def key_for(purpose):
    with closing(Store()) as store:
        return store.signing_keys.get(purpose)


@on_both_databases
def test_servers_that_start_together_get_one_key_for_each_purpose(database_url):
    with ThreadPoolExecutor(4) as pool:
        keys = set(pool.map(key_for, ["cookies"] * 4))
    assert keys == {key_for("cookies")}
    assert key_for("something else") not in keys
