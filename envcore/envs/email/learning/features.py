"""An email, and what a look-up found for it, as bags of terms."""

import json
import re
from functools import lru_cache
from itertools import pairwise

from envcore.core.data import Json

_WORD = re.compile(r"[^\W\d_]{2,}")
_ANY_WORD = re.compile(r"\w+")
_READ_FOR_WORDS, _READ_FOR_PIECES = 10_000, 2000
_AMOUNT = re.compile(r"\$ ?(\d[\d,]*)")


def text_of(email: Json) -> str:
    return f"{email.get('subject', '')}\n{email.get('email_text', '')}".strip()


def words_and_pairs(email: Json, result: Json | None = None) -> list[str]:
    """For any labels."""
    words = _ANY_WORD.findall(text_of(email)[:_READ_FOR_WORDS].casefold())
    return sorted({*words, *map(" ".join, pairwise(words))})


def word_pieces(email: Json, result: Json | None = None) -> list[str]:
    """Runs of three to five characters, which survive a typo or another ending."""
    words = _ANY_WORD.findall(text_of(email)[:_READ_FOR_PIECES].casefold())
    return sorted({piece for word in words for piece in _pieces(f" {word} ")})


def triage_terms(email: Json, result: Json | None = None) -> list[str]:
    """For the built-in labels, which also turn on amounts and on records."""
    text = text_of(email)
    words = _words(text)
    found = {
        *words,
        *map(" ".join, pairwise(words)),
        *(f"subject:{w}" for w in _words(email["subject"])),
    }
    # The guidelines turn on $500 and $5,000.
    found |= {f"amount:{len(str(2 * int(n.replace(',', '')[:12])))}" for n in _AMOUNT.findall(text)}
    if result and result["found"]:
        records = json.dumps(result)
        found |= {f"record:{word}" for word in _words(records)}
        if "customers" in result:
            found.add(f"known sender:{email['sender'] in records}")
    return sorted(found)


@lru_cache(maxsize=20_000)
def _pieces(word: str) -> tuple[str, ...]:
    return tuple(word[n : n + size] for size in (3, 4, 5) for n in range(len(word) - size + 1))


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())
