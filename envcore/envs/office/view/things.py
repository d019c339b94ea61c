"""Messages, documents, records and people as markup. Each row can be opened by its id."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime

from markupsafe import Markup

from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.core.world import Tables
from envcore.envs.calendar.world.times import city
from envcore.envs.office.tasks.wordings import dollars
from envcore.envs.office.tools.records import LINKS
from envcore.envs.office.world.messages import PLAYER, name_of, with_name
from envcore.ui.shared import words
from envcore.ui.shared.markup import Content, chip, table, tag

_MONEY = ("amount", "total", "unitPrice", "deliveryCharge")


def moment(text: str) -> str:
    at = datetime.fromisoformat(text)
    return f"{at:%a} {at.day} {at:%b, %H:%M}"


def day(text: str) -> str:
    on = date.fromisoformat(text[:10])
    return f"{on.day} {on:%b %Y}"


def request(episode: Episode, count: int) -> Markup:
    """With the time after `count` steps."""
    brief = episode.scenario.brief
    name, now = (
        name_of(episode.scenario.world, brief["user"]),
        episode.observation_after(count)["now"],
    )
    asked = f" — {name}. It is {moment(now)} in {city(brief['timeZone'])}."
    left = f" {words.counted(episode.scenario.step_limit - count, 'step')} left." * episode.is_open
    return tag(
        "div.notice.accent.request", brief["task"], tag("span.quiet", asked, left), tabindex="0"
    )


def row(
    key: str,
    first: Content,
    aside: Content,
    second: Content,
    *,
    is_shown: bool,
    is_new: bool = False,
) -> Markup:
    return tag(
        f"button.office-row.{'current' * is_shown}.{'unread' * is_new}",
        tag("span.office-from", tag("span.clipped", first), tag("span.quiet", aside)),
        tag("span.quiet.clipped", second),
        **{"data-open": key},
    )


def mail_row(world: Tables, message: Json, shown: str | None, snippet: str = "") -> Markup:
    sender = name_of(world, message["from"]) or message["from"]
    subject = (message["subject"], tag("span.office-snippet", snippet) if snippet else None)
    is_shown, is_new = message["thread"] == shown, bool(message.get("unread"))
    return row(
        message["id"], sender, day(message["at"])[:-5], subject, is_shown=is_shown, is_new=is_new
    )


def document_row(document: Json, shown: str | None, snippet: str = "") -> Markup:
    about = (
        f"{document['kind'].capitalize()}, {day(document['date'])}",
        tag("span.office-snippet", snippet) if snippet else None,
    )
    return row(document["id"], document["title"], None, about, is_shown=document["id"] == shown)


def record_row(world: Tables, record: Json, shown: str | None) -> Markup:
    aside = record.get("status") or record.get("tier") or record["kind"]
    return row(
        record["id"],
        record["id"],
        str(aside),
        in_short(world, record),
        is_shown=record["id"] == shown,
    )


def in_short(world: Tables, record: Json) -> str:
    customer = world.get("records", {}).get(record.get("customer", ""), {}).get("name")
    what = next((record[f] for f in ("name", "subject", "product", "reason") if f in record), None)
    amount = dollars(record["amount"]) if "amount" in record else None
    holder = name_of(world, str(record.get("assignee")))
    return ", ".join(
        str(part) for part in (amount, what, customer or record.get("order"), holder) if part
    )


def thread(world: Tables, messages: Sequence[Json]) -> Content:
    def shown(message: Json) -> Markup:
        to = ", ".join(with_name(world, address) for address in message["to"])
        copies = ", ".join(with_name(world, address) for address in message.get("cc", ()))
        return tag(
            "div.office-message",
            tag(
                "div.office-from",
                tag("span", with_name(world, message["from"])),
                tag("span.quiet", moment(message["at"])),
            ),
            tag("div.quiet", f"To {to}", f". Copy to {copies}" * bool(copies)),
            tag("div.office-text", message["body"]),
        )

    return tag("div.office-title", messages[0]["subject"]), map(shown, messages)


def document(world: Tables, one: Json) -> Content:
    owner = name_of(world, one["owner"]) or one["owner"]
    about = f"{one['kind'].capitalize()}, by {owner}, {day(one['date'])}"
    return (
        tag("div.office-title", one["title"]),
        tag("div.quiet", about),
        tag("div.office-text", one["text"]),
    )


def record(world: Tables, one: Json) -> Content:
    records = world["records"]
    fields = (
        (words.sentence_case(f), value(world, f, v))
        for f, v in one.items()
        if f not in ("id", "kind") and v != []
    )
    related = [
        record_row(world, other, None)
        for _, other in sorted(records.items())
        if one["id"] in map(other.get, LINKS)
    ]
    return (
        tag("div.office-title", f"{one['kind'].capitalize()} {one['id']}"),
        tag(
            "dl.office-fields", ((tag("dt.quiet", name), tag("dd", text)) for name, text in fields)
        ),
        (tag("div.label", "Refers to it"), related) if related else None,
    )


def value(world: Tables, field: str, given: object) -> str:
    if isinstance(given, list):
        return "\n".join(map(str, given))
    if field in _MONEY and isinstance(given, int | float):
        return dollars(given)
    linked = world.get("records", {}).get(str(given), {}).get("name")
    return f"{linked} ({given})" if linked else with_name(world, str(given))


def conversation(episode: Episode, chat: Mapping[str, Json]) -> Content:
    brief = episode.scenario.brief
    requester = name_of(episode.scenario.world, brief["user"]) or ""
    opening = {"from": "", "at": brief["now"], "text": brief["task"]}
    return [
        tag(
            f"div.office-said.{'own' * (line['from'] == PLAYER)}",
            tag(
                "div.quiet",
                "The player" if line["from"] == PLAYER else requester,
                f", {line['at'][11:16]}",
            ),
            tag("div.office-text", line["text"]),
        )
        for line in (opening, *sorted(chat.values(), key=lambda line: line["number"]))
    ]


def directory(users: Iterable[Json]) -> Markup:
    def cells(user: Json) -> tuple[Content, ...]:
        if "seats" in user:
            features = [chip(feature) for feature in user.get("features", ())]
            return (
                user["name"],
                "Room",
                (f"{user['seats']} seats ", features),
                city(user["timezone"]),
            )
        at_work = "{start}–{end}".format(**user["workingHours"])
        return (
            user["name"],
            user["team"],
            user.get("title", ""),
            f"{at_work} in {city(user['timezone'])}",
        )

    ordered = sorted(users, key=lambda user: ("seats" in user, user["name"]))
    return table(("Name", "Team", "What", "When and where"), map(cells, ordered))


def panes(rows: Content, content: Content) -> Markup:
    listed = tag("div.office-list", rows, tabindex="0")
    return tag("div.office", listed, tag("div.office-pane", content, tabindex="0"))


def single_pane(content: Content) -> Markup:
    return tag("div.office.single", tag("div.office-pane", content, tabindex="0"))
