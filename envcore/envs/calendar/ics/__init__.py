"""iCalendar files in and out. Their library loads on first use, not with the environment."""

from collections.abc import Iterable, Iterator

from envcore.core.contract.files import Problem, ReadItem
from envcore.core.data import Json


class IcsFormat:
    suffix = ".ics"
    noun = "event"

    def read(self, text: str) -> Iterator[ReadItem | Problem]:
        from envcore.envs.calendar.ics.reading import read_events

        return read_events(text)

    def write(self, items: Iterable[Json]) -> str:
        from envcore.envs.calendar.ics.writing import write_events

        return write_events(items)

    def summary(self, item: Json) -> dict[str, str]:
        start = item["start"]
        return {
            "Title": item.get("summary", "(no title)"),
            "Starts": start.get("date") or start["dateTime"][:16].replace("T", " "),
            "Zone": start.get("timeZone", "all day"),
            "Repeats": "yes" if item.get("recurrence") else "",
        }
