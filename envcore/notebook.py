"""`envcore.frames`: stored episodes as pandas data frames."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from pandas import DataFrame


class Frames(NamedTuple):
    """Three tables that join on `episode_id`. The last two also have `step`, counted from 1."""

    episodes: "DataFrame"
    steps: "DataFrame"
    components: "DataFrame"


def frames(
    *,
    env: str | None = None,
    task_id: int | str | None = None,
    split: str | None = None,
    player: str | None = None,
    run_id: str | None = None,
    tag: str | None = None,
) -> Frames:
    """The ended episodes in PLAYTHROUGH_DB that match all that is given."""
    # Imported late, so that playing in memory loads neither pandas nor a database.
    import pandas as pd

    from envcore.evaluation.analysis.spelling import as_stored
    from envcore.formats.tidy import Unit, tidy_table
    from envcore.store.episodes.selection import Selection
    from envcore.store.store import Store

    def frame(unit: Unit) -> pd.DataFrame:
        table = tidy_table(store, episode_ids, unit)
        return pd.DataFrame(list(table.cells()), columns=list(table.columns))

    store, task = Store(), None if task_id is None else str(task_id)
    try:
        selection = as_stored(store, Selection(env, task, split, player, run_id, tag=tag))
        episode_ids = list(store.results.newest(selection, None))[::-1]
        return Frames(frame("episodes"), frame("steps"), frame("components"))
    finally:
        store.close()
