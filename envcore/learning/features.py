"""An email, and what a look-up found for it, as a bag of words."""

import json
import re
from itertools import pairwise

from envcore.core.data import Json

_WORD = re.compile(r"[^\W\d_]{2,}")
_AMOUNT = re.compile(r"\$ ?(\d[\d,]*)")


def features(email: Json, result: Json | None = None) -> list[str]:
    text = f"{email['subject']}\n{email['email_text']}"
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


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())
