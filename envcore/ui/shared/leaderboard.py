"""A leaderboard, with each mean's interval."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st
from markupsafe import Markup

from envcore.evaluation.analysis.leaderboard import Board, Standing, boards
from envcore.store.episodes.selection import Selection
from envcore.ui.shared import context, words
from envcore.ui.shared.markup import Content, show, table, tag

_PLAYERS_SHOWN = 15
_UNRANKED_SHOWN = 5


def leaderboard(selection: Selection, address_of: Callable[[str], str]) -> None:
    """`address_of` gives the link to a player's episodes."""
    inspects = context.may("inspect")
    selection = replace(selection, only_built_in=not inspects)
    if not (found := boards(context.service().store.results.tries(selection))):
        st.caption(
            "Nothing here can be ranked. Forks, assisted episodes, our own episode files and "
            "episodes with neither a score nor a return never are."
        )
        return
    board = found[0]
    if len(found) > 1:
        titled = {_title(board): board for board in found}
        board = titled[st.selectbox("Common ground", titled, label_visibility="collapsed")]
    scale, measure = _scale(board), board.measure.capitalize()
    rows = (
        (
            str(1 + sum(other.mean > standing.mean for other in board.standings)),
            tag("a.link", standing.player, href=address_of(standing.player))
            if inspects
            else standing.player,
            words.score(standing.mean),
            _span(standing, scale),
            words.success_rate(standing.success_rate),
        )
        for standing in board.standings[:_PLAYERS_SHOWN]
    )
    headings = ("", "Player", measure, "95% interval" * (board.scenarios > 1), "Success")
    show(tag("div.stack", table(headings, rows, (measure, "Success")), _footnote(board)))


def _title(board: Board) -> str:
    players = ", ".join(standing.player for standing in board.standings)
    return words.shortened(f"{words.counted(board.scenarios, 'scenario')}: {players}", 90)


def _scale(board: Board) -> tuple[float, float]:
    """Where the tracks start, and how long they are."""
    ends = [end for one in board.standings for end in one.interval or (one.mean,)]
    low, high = (0.0, 1.0) if board.measure == "score" else (min(ends), max(ends))
    return (low, high - low) if high > low else (low - 1, 2.0)


def _span(standing: Standing, scale: tuple[float, float]) -> Markup:
    marked = standing.mean, *(standing.interval or (standing.mean,) * 2)
    mean, low, high = ((value - scale[0]) / scale[1] for value in marked)
    marks = (
        tag("span.range", style=f"left:{low:.1%};right:{1 - high:.1%}"),
        tag("span.point", style=f"left:{mean:.1%}"),
    )
    ends = [words.score(end) for end in standing.interval or ()]
    figures = (" to " if min(marked) < 0 else "–").join(ends)
    return tag("div.interval", tag("div.track", marks), tag("span.quiet", figures))


def _footnote(board: Board) -> Content:
    closest = sorted(board.unranked.items(), key=lambda player: -player[1])[:_UNRANKED_SHOWN]
    others = ", ".join(f"{player} ({count:,})" for player, count in closest)
    more = len(board.unranked) - len(closest)
    return tag(
        "div.quiet",
        "Ranked by return, the sum of rewards, since not all have a score. "
        * (board.measure == "return"),
        f"On the same {f'{board.scenarios:,} scenarios' if board.scenarios > 1 else 'scenario'}",
        ", under the same rules. ",
        f"Unranked, having played fewer of them: {others}" if others else None,
        f" and {more:,} more." if more else "." * bool(others),
    )
