"""The texts in data/office. Of a list of wordings, the last is kept for the test split."""

import re
import tomllib
from functools import cache

from envcore.core.data import Json
from envcore.core.paths import DATA
from envcore.core.scenario import Split
from envcore.envs.office.tasks.chance import Chance

_KEY_PASSAGE = re.compile(r"\[\[(.*)\]\]", re.DOTALL)


@cache
def texts(name: str) -> Json:
    return tomllib.loads((DATA / "office" / f"{name}.toml").read_text(encoding="utf-8"))


def chosen(wordings: str | list[str], split: Split, random: Chance) -> str:
    if isinstance(wordings, str):
        return wordings.strip()
    return (wordings[-1] if split == "test" else random.choice(wordings[:-1])).strip()


def with_key_passage(marked: str) -> tuple[str, str]:
    """The text, and the part of it in [[double brackets]], or else all of it."""
    text, passage = marked.replace("[[", "").replace("]]", ""), _KEY_PASSAGE.search(marked)
    return text, passage[1] if passage else text


def listed(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def dollars(amount: float) -> str:
    return f"${amount:,.2f}".removesuffix(".00")
