"""Whether a message carries a fact, in any usual spelling. Its wording is never graded."""

import re
from datetime import date

from envcore.envs.calendar.world.times import MONTHS, WEEKDAYS

_NUMBER = re.compile(r"(?<![\w-])\d[\d,.]*\d|(?<![\w-])\d")
_WITH_CENTS = re.compile(r"(.*)[.,](\d\d?)")


def has_words(text: str, words: str) -> bool:
    """Of an id such as ORD-1234, the number is enough."""
    number = re.fullmatch(r"[A-Za-z]{2,4}-(\d{4,})", words)
    if number:
        return bool(re.search(rf"(?<!\d){number[1]}(?!\d)", text))
    wanted = r"\s+".join(map(re.escape, words.split()))
    return bool(re.search(rf"(?<!\w){wanted}(?!\w)", text, re.IGNORECASE))


def has_amount(text: str, amount: float) -> bool:
    written = _NUMBER.findall(re.sub(r"(?i)usd", " ", text))
    return round(amount * 100) in map(_cents, written)


def has_date(text: str, day: date, today: date) -> bool:
    month, number = MONTHS[day.month - 1], rf"0?{day.day}(?:st|nd|rd|th)?"
    name = rf"(?:{month}|{month[:3]}t?\.?)"
    weekday = WEEKDAYS[day.weekday()]
    spellings = [
        rf"{day.year}[-/.]0?{day.month}[-/.]0?{day.day}(?:T\S*)?",
        rf"{number}[\s-]*(?:of\s+)?{name}",
        rf"{name}\s*(?:the\s+)?{number}",
        rf"0?{day.day}[-/.]0?{day.month}",
        rf"0?{day.month}[-/.]0?{day.day}",
        rf"(?:{weekday}|{weekday[:3]}),?\s+(?:the\s+)?{number}(?![:.]\d)",
    ]
    # A weekday alone names a day only where it is not followed by another date.
    alone = rf"{weekday}(?!,?\s+(?:the\s+)?\d\d?(?:st|nd|rd|th|\s+(?:{'|'.join(MONTHS)})))"
    days_ahead = (day - today).days
    if 0 <= days_ahead < 7:
        spellings += [alone, *["today", "tomorrow"][days_ahead : days_ahead + 1]]
    elif 7 <= days_ahead + today.weekday() < 14:
        spellings += [rf"next\s+{alone}", rf"{weekday},?\s+(?:of\s+)?next\s+week"]
    return bool(re.search(rf"(?<!\w)(?:{'|'.join(spellings)})(?!\w)", text, re.IGNORECASE))


def _cents(written: str) -> int | None:
    parts = _WITH_CENTS.fullmatch(written)
    whole, cents = parts.groups() if parts else (written, "0")
    digits = re.sub(r"\D", "", whole)
    return int(digits) * 100 + int(cents.ljust(2, "0")) if len(digits) < 15 else None
