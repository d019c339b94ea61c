"""A label set as rows of the keyboard bar: a key for each value, or a box to type in."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import chain, combinations, product
from string import ascii_lowercase
from unicodedata import normalize

from envcore.core.data import Json
from envcore.core.labels.label_set import LabelField, LabelSet, spoken
from envcore.ui.shared import words

# One row of the keyboard for each row of the bar. The other letters are commands.
_KEYBOARD = ("123456789", "QWERT", "ASDF", "ZXCVB")
# In rem, as the style sheets have them.
_ROW_HEIGHT, _LIST_HEIGHT = 2.4, 10.3


def label_rows(label_set: LabelSet, fields: Collection[str]) -> list[Json]:
    """A field has the same keys whichever others are asked for."""
    return [row for row in _rows(label_set) if row["field"] in fields]


def keys_of(label_set: LabelSet) -> dict[str, str]:
    """For the fields that fit a row of the keyboard, while there are rows left."""
    free, keys = list(_KEYBOARD), {}
    for field in label_set.fields:
        if row := next((row for row in free if len(row) >= len(field.values)), None):
            keys[field.name] = row[: len(field.values)]
            free.remove(row)
    return keys


def extra_height(rows: Sequence[Json], usual_rows: int) -> str:
    """A style that tells the email how much room the bar takes beyond the usual."""
    is_typed = any(row.get("isTyped") for row in rows)
    extra = (len(rows) - usual_rows) * _ROW_HEIGHT + _LIST_HEIGHT * is_typed
    return f"--pt-extra-bar:{max(extra, 0):.1f}rem"


def codes_for(names: Sequence[str]) -> list[str]:
    """Up to three letters for each name, unlike any other's. A new name changes no old code."""
    spelled = [" ".join(_words(name)) for name in names]
    taken, codes = set(spelled), []
    for name in spelled:
        is_its_own_code = 0 < len(name) <= 3 and name not in codes
        codes.append(name if is_its_own_code else next(c for c in _codes(name) if c not in taken))
        taken.add(codes[-1])
    return codes


@lru_cache(maxsize=8)
def _rows(label_set: LabelSet) -> list[Json]:
    keys = keys_of(label_set)
    return [
        {"field": field.name, "title": words.field_title(field.name), "required": True}
        | (_keyed(field, keys[field.name]) if field.name in keys else _typed(field))
        for field in label_set.fields
    ]


def _keyed(field: LabelField, keys: str) -> Json:
    options = [
        {"value": value, "label": spoken(value), "key": key}
        for value, key in zip(field.names, keys, strict=True)
    ]
    return {"options": options}


def _typed(field: LabelField) -> Json:
    options = [
        {"value": value.name, "label": spoken(value.name), "code": code}
        | {"description": value.description, "examples": value.examples}
        for value, code in zip(field.values, codes_for(field.names), strict=True)
    ]
    return {"isTyped": True, "options": options}


def _words(name: str) -> list[str]:
    return re.findall(
        r"[a-z0-9]+", normalize("NFKD", name.lower()).encode("ascii", "ignore").decode()
    )


def _codes(name: str) -> Iterator[str]:
    """The likeliest first: its initials, then other letters of it, then any."""
    initials, letters = "".join(word[0] for word in name.split()), name.replace(" ", "")[:20]
    own = chain([initials[:3]] * (len(initials) > 1), combinations(initials[:8], 3))
    if len(initials) == 2:
        own = chain(own, (initials + letter for letter in name.split()[1][1:]))
    later = ((letters[:1], *two) for two in combinations(letters[1:], 2))
    return map("".join, chain(own, later, product(ascii_lowercase, repeat=3)))
