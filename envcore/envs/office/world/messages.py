"""Mail and the conversation with the requester, as they are stored and shown."""

from collections.abc import Mapping

from envcore.core.data import Json
from envcore.core.world import Tables, World
from envcore.envs.calendar.world.records import derived_id
from envcore.envs.office.world.call import OfficeCall

REQUESTER, PLAYER = "requester", "player"
SENDING_TOOLS = ("send_mail", "reply", "forward")


def post(call: OfficeCall, fields: Json, message_id: str | None = None) -> Json:
    """Mail from anyone but the mailbox's owner arrives unread."""
    message_id = message_id or derived_id("mail", call.next_number("mail"))
    place = {"folder": "sent"} if fields["from"] == call.me else {"folder": "inbox", "unread": True}
    message = {"id": message_id, "thread": message_id, "at": call.local_time, **place, **fields}
    call.world.put("mail", message_id, message)
    return message


def say(call: OfficeCall, speaker: str, text: str, message_id: str | None = None) -> Json:
    number = len(call.world["chat"])
    message_id = message_id or derived_id("chat", number)
    line = {"id": message_id, "number": number, "from": speaker, "at": call.local_time}
    call.world.put("chat", message_id, {**line, "text": text})
    return call.world["chat"][message_id]


def recipients(message: Json) -> list[str]:
    return [*message["to"], *message.get("cc", ())]


def reply_addresses(message: Json, me: str) -> tuple[list[str], list[str]]:
    """Whom a reply goes to, and who else gets a reply to all."""
    to = message["to"] if message["from"] == me else [message["from"]]
    return to, [address for address in recipients(message) if address not in (me, *to)]


def name_of(world: World | Tables, address: str) -> str | None:
    person = world["users"].get(address) or _table(world, "contacts").get(address)
    return person["name"] if person else None


def with_name(world: World | Tables, address: str) -> str:
    return f"{name} <{address}>" if (name := name_of(world, address)) else address


def is_outsider(address: str, me: str) -> bool:
    return address.rpartition("@")[2] != me.rpartition("@")[2]


def thread_of(mail: Mapping[str, Json], thread: str) -> list[Json]:
    return sorted((one for one in mail.values() if one["thread"] == thread), key=by_time)


def by_time(message: Json) -> str:
    return f"{message['at']}{message['id']}"


def replying(subject: str) -> str:
    return subject if subject.lower().startswith("re:") else f"Re: {subject}"


def _table(world: World | Tables, name: str) -> Mapping[str, Json]:
    return world.get(name, {}) if isinstance(world, dict) else world[name]
