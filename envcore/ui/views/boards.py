"""Grids, and boards drawn in text, each with what has changed marked."""

import json
import re
from itertools import groupby, zip_longest
from math import isqrt
from typing import Any

from markupsafe import Markup

from envcore.core.data import Json
from envcore.ui.shared.markup import Content, tag

Rows = list[list[Any]]

_MOST_SIDE = 40
_LONGEST_CELL = 12
_BOARD_NAME = re.compile("board|grid|maze|cells|tiles|map|puzzle", re.IGNORECASE)
_WIDTHS = ("width", "cols", "columns", "num_cols", "n_cols", "size", "board_size", "grid_size")
_RULED = re.compile(r"\|.*\||[─-╿]|[-+=_]{3}.*[-+=_]\s*$|\S {3,}\S")
_SPACED = re.compile(r"\s*(?:\S{1,2}\s+){2,}\S{1,2}\s*")
_PACKED = re.compile(r"\s*(?!.*[^\W\dA-Z_]{3})\S{3,}\s*")


def rows_of(found: object, name: str = "", beside: Json | None = None) -> Rows | None:
    """A flat list is a grid only under a board's name, with a width beside it or else square."""
    if not isinstance(found, list) or len(found) < 2:
        return None
    rows: list[Any] = found
    if _BOARD_NAME.search(name) and not any(isinstance(row, list | dict) for row in found):
        if all(isinstance(row, str) and len(row) > 2 for row in found):
            rows = (
                list(map(list, found))
                if _PACKED.fullmatch("".join(found).replace(" ", "."))
                else []
            )
        elif len(found) % (width := _width(found, name, beside or {})) == 0:
            rows = [found[start : start + width] for start in range(0, len(found), width)]
    if not 2 <= len(rows) <= _MOST_SIDE or not all(isinstance(row, list) for row in rows):
        return None
    is_even = len(set(map(len, rows))) == 1 and 2 <= len(rows[0]) <= _MOST_SIDE
    fits = is_even and all(len(_cell(one)) <= _LONGEST_CELL for row in rows for one in row)
    return rows if fits else None


def grid(rows: Rows, before: Rows | None) -> Markup:
    """Rows and columns are numbered from 0, as actions mostly name them."""
    is_comparable = before and (len(before), len(before[0])) == (len(rows), len(rows[0]))
    earlier = before if before and is_comparable else rows

    def cell(now: object, was: object) -> Markup:
        style = ".blank" * (now in (0, None, "", " ", ".")) + ".changed" * (now != was)
        told = {"title": f"It was {_cell(was).strip() or 'empty'}."} if now != was else {}
        return tag(f"td{style}", _cell(now), **told)

    columns = tag("tr", tag("td.index"), (tag("th", str(n)) for n in range(len(rows[0]))))
    body = (
        tag("tr", tag("th", str(n)), map(cell, row, old))
        for n, (row, old) in enumerate(zip(rows, earlier, strict=True))
    )
    return tag("div.cells", tag("table", columns, body))


def text(now: str, before: object = None) -> Content:
    """Prose wraps. Lines that make a board or a table keep their columns."""
    lines = now.split("\n")
    earlier = before.split("\n") if isinstance(before, str) else []
    pairs = zip(lines, earlier if len(earlier) == len(lines) else lines, strict=True)
    blocks: list[tuple[bool, list[tuple[str, str]]]] = []
    for are_rows, group in groupby(pairs, lambda pair: _is_a_row(pair[0])):
        is_board = are_rows & (len(some := list(group)) > 1)
        if blocks and not (is_board or blocks[-1][0]):
            blocks[-1][1].extend(some)
        else:
            blocks.append((is_board, some))
    return [
        drawing(*("\n".join(side) for side in zip(*some, strict=True)))
        if is_board
        else tag("div.typed", "\n".join(line for line, _ in some), dir="auto")
        for is_board, some in blocks
    ]


def drawing(now: str, before: str | None = None) -> Markup:
    if before is None or now.count("\n") != before.count("\n"):
        return tag("div.drawing", now)
    lines = zip(now.split("\n"), before.split("\n"), strict=True)
    return tag("div.drawing", Markup("\n").join(_marked(line, old) for line, old in lines))


def _marked(line: str, old: str) -> Markup:
    runs = groupby(zip_longest(line, old[: len(line)]), lambda pair: pair[0] != pair[1])
    pieces = ((differs, "".join(new for new, _ in run)) for differs, run in runs)
    return Markup("").join(
        tag("b.changed", piece) if differs else piece for differs, piece in pieces
    )


def _is_a_row(line: str) -> bool:
    is_short = len(line) <= 200
    return is_short and bool(
        _RULED.search(line) or _SPACED.fullmatch(line) or _PACKED.fullmatch(line)
    )


def _width(cells: list[Any], name: str, beside: Json) -> int:
    shape = beside.get(f"{name}_shape")
    given = [shape[-1] if isinstance(shape, list) and shape else None, *map(beside.get, _WIDTHS)]
    square = isqrt(len(cells)) if isqrt(len(cells)) ** 2 == len(cells) else len(cells)
    return next((width for width in given if type(width) is int and width > 1), square)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)
