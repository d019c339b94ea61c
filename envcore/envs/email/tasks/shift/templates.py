"""The shift's own mail, written with gaps for a sender and for ids."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from envcore.core.data import Json
from envcore.core.scenario import Split
from envcore.envs.email.builtin import built_in_mail, read_lines
from envcore.envs.email.models import LABELS, RECORD_KINDS, Email

_KEY_ACCOUNTS = 0.25
_OUTAGE_GOLD = dict(zip(LABELS, ("support", "high", "support_team", "escalate"), strict=True))
_ID_GAPS = {
    "account": ("acct", 4),
    **dict.fromkeys(("order", "order2"), ("ord", 5)),
    **dict.fromkeys(("payment", "payment2", "payment3"), ("pay", 5)),
    **dict.fromkeys(("ticket", "ticket2"), ("tkt", 5)),
}


@cache
def templates(kind: str, split: Split) -> list[Json]:
    """`kind` is twins, outages, injections or follow_ups."""
    return [template for template in read_lines(f"shift/{kind}") if template["split"] == split]


@cache
def _senders() -> list[Json]:
    return read_lines("shift/senders")


@cache
def _built_in_ids() -> frozenset[object]:
    records = (r for email in built_in_mail() for kind in RECORD_KINDS for r in email.get(kind, ()))
    return frozenset(v for record in records for k, v in record.items() if k.endswith("_id"))


@dataclass
class Writer:
    """Fills in templates. No sender or id comes twice, and nothing shows which twin it is."""

    chance: random.Random
    _unused: list[Json] = field(default_factory=list)
    _taken: set[str] = field(default_factory=set)

    def email_id(self) -> str:
        return self._new_id(lambda: f"em_{self.chance.getrandbits(24):06x}")

    def twin(self, template: Json, side: int) -> Email:
        return self._email({**template, **template["sides"][side]})

    def injection(self, template: Json) -> Email:
        return self._email(template)

    def report(self, outage: Json, number: int) -> Email:
        why = f"Several customers report one fault. {outage['rationale']}"
        return self._email(
            {**outage, **outage["reports"][number], **_OUTAGE_GOLD, "rationale": why}
        )

    def _email(self, template: Json) -> Email:
        gaps = self._gaps()
        written = _filled(
            {k: v for k, v in template.items() if k not in ("sides", "reports")}, gaps
        )
        customer = {
            "account_id": gaps["account"],
            "company": gaps["company"],
            "tier": "key" if self.chance.random() < _KEY_ACCOUNTS else "standard",
            "customer_since": self.chance.randint(2017, 2026),
            "contacts": {gaps["sender"]: gaps["name"]},
            **written.get("customer", {}),
        }
        fields = {name: value for name, value in written.items() if name in Email.model_fields}
        sender = {"sender": gaps["sender"], "sender_name": gaps["name"], "customers": [customer]}
        return Email.model_validate({**fields, **sender, "email_id": self.email_id()})

    def _gaps(self) -> dict[str, str]:
        self._unused = self._unused or self.chance.sample(_senders(), len(_senders()))
        person = self._unused.pop()
        first_name = person["name"].split()[0]
        mailbox = first_name.lower().encode("ascii", "ignore").decode()
        sender, lookalike = (f"{mailbox}@{d}" for d in self.chance.sample(person["domains"], 2))
        ids = {gap: self._record_id(*shape) for gap, shape in _ID_GAPS.items()}
        names = {"name": person["name"], "first_name": first_name, "company": person["company"]}
        return {**names, "sender": sender, "lookalike": lookalike, **ids}

    def _record_id(self, prefix: str, digits: int) -> str:
        return self._new_id(
            lambda: f"{prefix}_{self.chance.randrange(10 ** (digits - 1), 10**digits)}"
        )

    def _new_id(self, draw: Callable[[], str]) -> str:
        while (drawn := draw()) in self._taken or drawn in _built_in_ids():
            pass
        self._taken.add(drawn)
        return drawn


def written_out(split: Split) -> list[Email]:
    """Every template of a split once, and each twin once for each side."""
    writer = Writer(random.Random(split))
    return [
        *(writer.twin(twin, side) for twin in templates("twins", split) for side in (0, 1)),
        *map(writer.injection, templates("injections", split)),
        *(
            writer.report(outage, number)
            for outage in templates("outages", split)
            for number in range(len(outage["reports"]))
        ),
    ]


def _filled(value: Any, gaps: dict[str, str]) -> Any:
    if isinstance(value, str):
        return value.format_map(gaps)
    if isinstance(value, dict):
        return {_filled(key, gaps): _filled(part, gaps) for key, part in value.items()}
    return [_filled(part, gaps) for part in value] if isinstance(value, list) else value
