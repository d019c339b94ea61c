"""An episode's return, which stands in for the score where another's environment gives none."""

from typing import Literal

import sqlalchemy as sa

from envcore.core.contract.reading import RECORDED
from envcore.registry import REMOTE

Measure = Literal["score", "return"]


def return_in(table: sa.Table, played_out: sa.ColumnElement[bool]) -> sa.ColumnElement[float]:
    """The sum of its rewards. Taking no step earns 0, unless a log merely lacks the steps."""
    idle = sa.case(((table.c.step_count == 0) & (table.c.env != RECORDED), 0.0))
    return sa.case((played_out, sa.func.coalesce(table.c.total_reward, idle)))


def has_only_a_return(
    table: sa.Table, played_out: sa.ColumnElement[bool]
) -> sa.ColumnElement[bool]:
    """One such episode turns a whole set to returns, as the mean of some scores would mislead.

    Ours are never such: without a score they are ungraded, and their rewards mean nothing.
    """
    is_theirs = (table.c.env == RECORDED) | table.c.env.startswith(REMOTE)
    return table.c.score.is_(None) & is_theirs & return_in(table, played_out).is_not(None)
