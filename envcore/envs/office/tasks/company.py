"""A seeded company: its people, rooms, customers and their records."""

from datetime import date, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from envcore.core.data import Json
from envcore.core.world import Tables
from envcore.envs.calendar.world import records
from envcore.envs.calendar.world.times import spelled
from envcore.envs.office.tasks.chance import Chance
from envcore.envs.office.tasks.wordings import texts

# No zone here changes its clocks in the fortnight that follows one of these.
_MONDAYS = [date(2027, 1, 11) + timedelta(weeks=week) for week in (*range(8), 9, *range(12, 37))]
_TABLES = ("users", "calendars", "contacts", "events", "mail", "documents", "records")
_WORDS = (
    "given",
    "family",
    "customers",
    "parents",
    "suppliers",
    "rooms",
    "projects",
    "duties",
    "sites",
)
_REMOTE_SHARE = 0.25


class Company:
    def __init__(self, random: Chance) -> None:
        self.random, self._names = random, texts("names")
        self.monday = random.choice(_MONDAYS)
        self.place: Json = random.choice(self._names["places"])
        self.zone = ZoneInfo(self.place["zone"])
        self.world: Tables = {table: {} for table in _TABLES}
        self._unused = {kind: list(self._names[kind]) for kind in _WORDS}
        self._other_parent = self.word("parents")
        self.ticket_subjects: list[str] = self._names["tickets"]
        self._unsold: dict[str, list[Json]] = {}
        self.me = self.hire("Operations", "Head of customer operations")
        self.roles = {
            role: self.hire(team, title, is_open=role not in ("people", "legal"))
            for role, (team, title) in self._names["roles"].items()
        }
        self.staff = [
            self.hire(team, title, is_remote=number > 1 and random.random() < _REMOTE_SHARE)
            for team, title, count in self._names["staff"]
            for number in range(count)
        ]
        self.unassigned = random.some(self.staff)
        self.rooms = [self._add_room(*room) for room in self._names["room_sizes"]]
        self.customers: list[Json] = []

    def word(self, kind: str) -> str:
        """One that this company has not used yet."""
        word: str = self.random.take(self._unused[kind])
        return word

    def new_id(self) -> str:
        return f"{int(self.random.random() * 16**10):010x}"

    def day(self, number: int) -> date:
        """Counted from the Monday on which the episode is played."""
        return self.monday + timedelta(days=number)

    def on(self, number: int) -> str:
        return spelled(self.day(number))

    def name(self, address: str) -> str:
        return str((self.world["users"].get(address) or self.world["contacts"][address])["name"])

    def given(self, address: str) -> str:
        return self.name(address).partition(" ")[0]

    def hire(
        self,
        team: str,
        title: str,
        given: str = "",
        *,
        is_remote: bool = False,
        is_open: bool = True,
    ) -> str:
        name = f"{given or self.word('given')} {self.word('family')}"
        email = f"{name.lower().replace(' ', '.')}@{records.DOMAIN}"
        zone = self.random.choice(self.place["near"]) if is_remote else self.zone.key
        self._add({**records.person(email, name, team, zone), "title": title}, is_open=is_open)
        return email

    def colleague(self, team: str | None = None, *, is_local: bool = False) -> str:
        """Someone who has no part in the task yet. One is hired if nobody fits."""
        for email in self.unassigned:
            user = self.world["users"][email]
            if team in (None, user["team"]) and not (is_local and self.is_remote(email)):
                self.unassigned.remove(email)
                return email
        team, title, _ = next(row for row in self._names["staff"] if team in (None, row[0]))
        return self.hire(team, title)

    def is_remote(self, email: str) -> bool:
        return bool(self.world["users"][email]["timezone"] != self.zone.key)

    def outsider(self, firm: str, name: str = "") -> str:
        name = name or f"{self.word('given')} {self.word('family')}"
        domain = "".join(filter(str.isalpha, firm.lower()))
        email = f"{name.partition(' ')[0].lower()}@{domain}.example"
        self.world["contacts"][email] = {"name": name}
        return email

    def customer(self, owner: str = "", **fields: Any) -> Json:
        name = self.word("customers")
        contact = self.outsider(name)
        sales = [email for email in self.staff if self.world["users"][email]["team"] == "Sales"]
        usual = {
            "name": name,
            "tier": self.random.choice(("standard", "key")),
            "owner": owner or self.random.choice(sales),
            "contact": contact,
            "contactName": self.name(contact),
            "timeZone": self.zone.key,
            "ndaUntil": self.day(self.random.between(200, 600)).isoformat(),
        }
        # Some are owned by a larger firm. A task that needs one gives it a name of its own.
        usual |= {"parent": self._other_parent} if self.random.random() < 0.3 else {}
        self.customers.append(self.record("customer", "CUS", usual | fields))
        return self.customers[-1]

    def product(self, customer: Json) -> Json:
        """One that this customer has not ordered."""
        products = self._names["products"]
        if customer["id"] not in self._unsold:
            self._unsold[customer["id"]] = list(products)
        return self.random.take(self._unsold[customer["id"]])

    def order(self, customer: Json, age: int, product: Json | None = None, **fields: Any) -> Json:
        """Paid for, and delivered `age` days ago."""
        product = product or self.product(customer)
        quantity, delivery = self.random.between(6, 15), self.random.between(7, 20) * 5
        usual = {
            "customer": customer["id"],
            "product": product["name"],
            "quantity": quantity,
            "unitPrice": product["price"],
            "deliveryCharge": delivery,
            "total": quantity * product["price"] + delivery,
            "ordered": self.day(-age - self.random.between(4, 9)).isoformat(),
            "delivered": self.day(-age).isoformat(),
            "returnsReceived": 0,
        }
        payment = fields.pop("payment", "settled")
        order = self.record("order", "ORD", usual | fields)
        self.payment(order, payment)
        return order

    def payment(self, order: Json, status: str) -> Json:
        paid = {"order": order["id"], "amount": order["total"], "date": order["ordered"]}
        return self.record("payment", "PAY", {**paid, "status": status})

    def refund(self, order: Json, amount: float, reason: str, age: int) -> Json:
        fields = {"order": order["id"], "amount": amount, "reason": reason}
        return self.record("refund", "REF", {**fields, "date": self.day(-age).isoformat()})

    def ticket(
        self, customer: Json | None, assignee: str, subject: str = "", **fields: Any
    ) -> Json:
        usual = {
            "queue": "support",
            **({"customer": customer["id"]} if customer else {}),
            "subject": subject or self.random.choice(self.ticket_subjects),
            "priority": self.random.choice(("low", "normal", "normal")),
            "status": "open",
            "assignee": assignee,
            "due": self.day(self.random.choice((1, 2, 3, 4, 7, 8, 9, 10, 11))).isoformat(),
            "notes": [],
        }
        return self.record("ticket", "TCK", usual | fields)

    def record(self, kind: str, prefix: str, fields: Json) -> Json:
        while (key := f"{prefix}-{self.random.between(3000, 9000)}") in self.world["records"]:
            pass
        self.world["records"][key] = {"id": key, "kind": kind, **fields}
        return self.world["records"][key]

    def add_other_business(self) -> None:
        """Customers, orders and tickets that no task is about."""
        for customer in self.customers:
            self.order(customer, self.random.between(100, 200))
        for _ in range(max(6 - len(self.customers), 2)):
            customer = self.customer()
            for _ in range(2):
                self.order(customer, self.random.between(3, 90))
            status = self.random.choice(("open", "closed"))
            self.ticket(customer, self.random.choice(self.unassigned or [self.me]), status=status)

    def _add_room(self, seats: int, features: list[str]) -> str:
        name = self.word("rooms")
        email = f"room-{name.lower()}@{records.DOMAIN}"
        room = records.room(email, f"{name} room", seats, self.zone.key)
        self._add({**room, "features": list(features)}, is_open=False)
        return email

    def _add(self, user: Json, *, is_open: bool) -> None:
        shared = {f"domain:{records.DOMAIN}": "reader" if is_open else "freeBusyReader"}
        self.world["users"][user["email"]] = user
        self.world["calendars"][user["email"]] = records.primary_calendar(user, shared)
