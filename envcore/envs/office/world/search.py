"""Finding words in text. Nothing here knows what a task needs, so no ranking can give it away."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

_WORD = re.compile(r"[\w$@][\w$@.:'-]*\w|\w")
_ENDINGS = re.compile(r"(?<=[a-z]{4})(ing|ies|ed|es|s|y)$|(?<=[a-z]{2}[a-rt-z])s$")
_COMMON = frozenset(("a", "an", "and", "for", "in", "is", "of", "on", "or", "the", "to", "with"))
_SNIPPET, _LEAD = 140, 40


def terms(query: str) -> list[str]:
    """Without their endings, so that "meetings" finds "meet"."""
    words = [word for word in _WORD.findall(query.lower()) if word not in _COMMON]
    return list(dict.fromkeys(_ENDINGS.sub("", word) for word in words))


@lru_cache(maxsize=1024)
def finder(term: str) -> Callable[[str], re.Match[str] | None]:
    """Looks in lower-case text for a word that starts with the term, or for a number that is it."""
    pattern = re.compile(rf"(?<![^\W_]){re.escape(term)}" + r"(?!\d)" * term[-1].isdigit())
    return lambda text: pattern.search(text) if term in text else None


def snippet(text: str, wanted: Sequence[str]) -> str:
    """From the paragraph with most of the terms, starting a little before the first."""
    finders = list(map(finder, wanted))
    best = max(text.split("\n\n"), key=lambda part: sum(bool(f(part.lower())) for f in finders))
    places = [found.start() for f in finders if (found := f(best.lower()))]
    start = best.rfind(" ", 0, max(min(places) - _LEAD, 0)) + 1 if places else 0
    shown = " ".join((best[start:] if places else text).split())
    return "…" * bool(start) + shown[:_SNIPPET] + "…" * (len(shown) > _SNIPPET)
