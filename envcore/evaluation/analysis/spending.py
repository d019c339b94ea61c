"""What a run spent: its tokens, and with a price for its model, their cost."""

from contextlib import suppress
from dataclasses import dataclass

from envcore.core.episode import CACHED_TOKENS, TOKEN_COUNTS
from envcore.core.errors import InvalidInputError
from envcore.evaluation.agents.llm.configuration import Price, models_file
from envcore.store.episodes.indexing import TOKENS
from envcore.store.episodes.selection import Selection
from envcore.store.store import Store

_PRICED_BY = 1_000_000


@dataclass(frozen=True)
class Spending:
    tokens: dict[str, int]
    price: Price | None
    is_partial: bool
    """Some episodes that were played out have no count."""

    @property
    def dollars(self) -> float | None:
        if self.price is None or not self.tokens.keys() >= set(TOKEN_COUNTS):
            return None
        sent, written = (self.tokens[name] for name in TOKEN_COUNTS)
        cached = 0 if self.price.cached_input is None else self.tokens.get(CACHED_TOKENS, 0)
        paid = (sent - cached) * self.price.input + cached * (self.price.cached_input or 0)
        return round((paid + written * self.price.output) / _PRICED_BY, 8)

    def cost_in_words(self) -> str | None:
        if (dollars := self.dollars) is None:
            return None
        amount = f"${dollars:,.2f}" if dollars >= 0.1 or not dollars else f"${dollars:.4f}"
        return "under $0.0001" if 0 < dollars < 0.0001 else "at least " * self.is_partial + amount

    def in_words(self) -> str:
        directions = zip(TOKEN_COUNTS, ("in", "out"), strict=True)
        counts = [f"{self.tokens[n]:,} tokens {way}" for n, way in directions if n in self.tokens]
        return ", ".join(filter(None, [*counts, self.cost_in_words()]))


def spending_of(store: Store, run_id: str, agent: str) -> Spending | None:
    """Errored episodes and refused attempts count, since they are paid for."""
    whole = Selection(run_id=run_id)
    if not (counts := store.results.tallies(whole).counts(TOKENS)):
        return None
    tokens = {count.name: int(count.total) for count in counts}
    return Spending(tokens, price_of(agent), store.results.count_without_tokens(whole) > 0)


def price_of(agent: str) -> Price | None:
    # A broken models file is reported wherever a model is chosen, and must not hide results.
    with suppress(InvalidInputError):
        return models_file().price_of(agent)
    return None
