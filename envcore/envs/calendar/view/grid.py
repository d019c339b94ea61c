"""A week as markup. Play makes it draggable; Replay shows it as it is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from markupsafe import Markup

from envcore.core.world import Tables
from envcore.envs.calendar.world.agenda import Entry
from envcore.envs.calendar.world.availability import gaps, working_spans
from envcore.envs.calendar.world.occurrences import attendee, blocks
from envcore.envs.calendar.world.times import MINUTE, Span, city, local, midnight
from envcore.ui.shared.markup import tag

_COLOURS = ("#6a63ee", "#0d9488", "#d97706", "#db2777", "#2f8fdd", "#65a30d", "#b45309", "#9333ea")
_MINUTES_A_DAY = 24 * 60
# An event is drawn at least this long, so that its title fits.
_SHORTEST, _SHORTEST_MARKED = 25, 100
_LEAST_IN_VIEW = 9 * 60
_SIGNS = {
    "added": "+",
    "moved": "→",
    "changed": "✎",
    "removed": "✕",
    "was here": "←",
    "wanted": "◎",
}


@dataclass(frozen=True)
class Week:
    monday: date
    zone: ZoneInfo
    other_days: frozenset[date] = frozenset()
    """Of other weeks, drawn beside this one: where an event came from, or should have gone."""

    @classmethod
    def around(cls, day: date, zone: ZoneInfo) -> "Week":
        return cls(day - timedelta(days=day.weekday()), zone)

    @property
    def days(self) -> list[date]:
        return sorted({*(self.monday + timedelta(days=n) for n in range(7)), *self.other_days})

    @property
    def span(self) -> Span:
        return self.span_of(self.monday)[0], self.span_of(self.monday + timedelta(days=6))[1]

    def span_of(self, day: date) -> Span:
        return midnight(day, self.zone), midnight(day + timedelta(days=1), self.zone)

    def minutes(self, span: Span, day: date) -> tuple[int, int]:
        """Where a span lies on a day's clock, which on two days a year is not the time elapsed."""
        opens, closes = self.span_of(day)
        start, end = (local(min(max(edge, opens), closes), self.zone) for edge in span)
        last = _MINUTES_A_DAY if span[1] >= closes else _clock_minutes(end)
        return _clock_minutes(start), last


def week_grid(world: Tables, shown: Sequence[str], entries: Sequence[Entry], week: Week) -> Markup:
    """`shown` are the calendars' ids, the acting user's first."""
    colours = {key: _COLOURS[number % len(_COLOURS)] for number, key in enumerate(shown)}
    heads, columns, head_rows = [], [], 0
    for day in week.days:
        opens, closes = week.span_of(day)
        today = [e for e in entries if e.start < closes and (e.end > opens or e.start == opens)]
        all_day = [_event(e, colours, week, day, "") for e in today if "date" in e.event["start"]]
        head_rows = max(head_rows, len(all_day))
        heads.append(
            tag(
                "div.day-head",
                tag("b.clipped", f"{day:%a} {day.day}", tag("span", f" {day:%b}")),
                all_day,
            )
        )
        timed = [entry for entry in today if "dateTime" in entry.event["start"]]
        # What a step changed lies over the rest, so that no neighbour squeezes it.
        layers = [e for e in timed if not e.mark], [e for e in timed if e.mark]
        events = (
            _event(entry, colours, week, day, place)
            for layer in layers
            for entry, place in _placed(layer, week, day)
        )
        hours = _working_hours(world, colours, week, day)
        columns.append(tag("div.day", hours, events, **{"data-day": day.isoformat()}))
    clock = tag("div.clock", (tag("div", f"{hour:02}:00") for hour in range(24)))
    corner = tag("div.day-head.quiet", f"{local(week.span[0], week.zone):%Z}")
    first, last = _in_view(world, shown[0], entries, week)
    widths = (_width(day, entries, week) for day in week.days)
    sizes = {
        "days": " ".join(widths),
        "all-day-rows": head_rows,
        "share-above": f"{first / _MINUTES_A_DAY:.4f}",
        "share-in-view": f"{(last - first) / _MINUTES_A_DAY:.4f}",
    }
    body = tag(
        "div.week-body",
        tag("div.week-row.week-head", corner, heads),
        tag("div.week-row.week-hours", clock, columns),
        tabindex="0",
        style=";".join(f"--pt-{name}:{size}" for name, size in sizes.items()),
        **{"data-scroll": str(sizes["share-above"])},
    )
    return tag("div.week", body, _legend(world, colours))


def _in_view(world: Tables, me: str, entries: Sequence[Entry], week: Week) -> tuple[int, int]:
    """Minutes after midnight: around all that is marked, or else the working day."""
    marked = [e for e in entries if e.mark and "dateTime" in e.event["start"]]
    spans = [week.minutes(e[1:3], local(e.start, week.zone).date()) for e in marked]
    opens = list(working_spans(world["users"][me], week.span))[1][0]
    morning = max(local(opens, week.zone).hour * 60 - 45, 0)
    if not spans:
        return morning, morning + _LEAST_IN_VIEW
    first = min(start for start, _ in spans) - 45
    last = max(max(end, start + _SHORTEST_MARKED) for start, end in spans) + 45
    length = min(max(last - first, _LEAST_IN_VIEW), _MINUTES_A_DAY)
    first = max(min(max(morning, last - length), first, _MINUTES_A_DAY - length), 0)
    return first, first + length


def _width(day: date, entries: Sequence[Entry], week: Week) -> str:
    marked = sum(bool(e.mark) and local(e.start, week.zone).date() == day for e in entries)
    share = 1 + 0.6 * min(marked, 2) if marked else 0.7 if day.weekday() > 4 else 1
    return f"minmax(0,{share:g}fr)"


def _placed(entries: Sequence[Entry], week: Week, day: date) -> Iterator[tuple[Entry, str]]:
    """Events that overlap stand side by side, each in the first lane that is free."""
    clusters: list[list[tuple[Entry, int, int, int]]] = []
    lanes: list[int] = []
    for entry in sorted(entries, key=lambda entry: (entry.start, -entry.end)):
        start, end = week.minutes((entry.start, entry.end), day)
        end = max(end, start + (_SHORTEST_MARKED if entry.mark else _SHORTEST))
        if all(until <= start for until in lanes):
            clusters.append([])
            lanes = []
        lane = next((n for n, until in enumerate(lanes) if until <= start), len(lanes))
        lanes[lane : lane + 1] = [end]
        clusters[-1].append((entry, start, end, lane))
    for cluster in clusters:
        # The rest of the width stays free to drag on.
        width = (100 if cluster[0][0].mark else 84) / (max(lane for *_, lane in cluster) + 1)
        for entry, start, end, lane in cluster:
            end = week.minutes((entry.start, entry.end), day)[1] if entry.mark else end
            yield entry, f"{_height(start, end)};left:{lane * width:.1f}%;width:{width:.1f}%"


def _event(entry: Entry, colours: dict[str, str], week: Week, day: date, place: str) -> Markup:
    event = entry.event
    title = "Busy" if event.get("hidden") else event.get("summary", "(no title)")
    start, end = (local(edge, week.zone) for edge in (entry.start, entry.end))
    times = f"{start:%H:%M}–{end:%H:%M}" if place else "all day"
    reply = (attendee(event, entry.calendar) or {}).get("responseStatus")
    styles = {
        "brief": entry.end - entry.start < 50 * MINUTE,
        "busy": event.get("hidden"),
        "declined": reply == "declined",
        "unsure": reply in ("needsAction", "tentative") or not blocks(event, entry.calendar),
        "marked": entry.mark,
        "gone": entry.mark in ("removed", "was here"),
        "wanted": entry.mark == "wanted",
    }
    mark = tag("span.mark", f"{_SIGNS[entry.mark]} {entry.mark}") if entry.mark else None
    facts = (title, times, event.get("location"), event.get("description", "")[:200])
    return tag(
        ".".join(["button.event", *(name for name, holds in styles.items() if holds)]),
        mark,
        tag("b", title),
        tag("span", f" {times}") if place else None,
        style=f"--pt-tone:{colours[entry.calendar]};{place}",
        title="\n".join(filter(None, facts)),
        **{
            "data-calendar": entry.calendar,
            "data-event": event["id"],
            # Negative for the part of an event that began on an earlier day.
            "data-from": str((start.date() - day).days * _MINUTES_A_DAY + _clock_minutes(start)),
            "data-minutes": str((entry.end - entry.start) // MINUTE),
        },
    )


def _working_hours(
    world: Tables, colours: dict[str, str], week: Week, day: date
) -> Iterator[Markup]:
    """The acting user's time off is shaded, and each colleague's working day is a line."""
    for number, key in enumerate(_with_other_hours(world, list(colours))):
        spans = list(working_spans(world["users"][key], week.span_of(day)))
        for span in spans if number else gaps(spans, week.span_of(day)):
            line = f";right:{number * 4 - 3}px;background:{colours[key]}" if number else ""
            style = _height(*week.minutes(span, day)) + line
            yield tag("div.at-work" if number else "div.off", style=style)


def _with_other_hours(world: Tables, shown: Sequence[str]) -> list[str]:
    """The acting user, and the people on show who work at other times."""
    users = [world["users"].get(key, {}) for key in shown]
    hours = [(user.get("timezone"), user.get("workingHours")) for user in users]
    return [
        shown[0],
        *(key for key, own in zip(shown, hours, strict=True) if own[1] and own != hours[0]),
    ]


def _legend(world: Tables, colours: dict[str, str]) -> Markup:
    calendars = [world["calendars"][key] for key in colours if key in world["calendars"]]
    keys = [
        tag(
            "span",
            tag("span.swatch", style=f"background:{colours[calendar['id']]}"),
            f" {calendar['summary']} ({city(calendar['timeZone'])})",
        )
        for calendar in calendars
    ]
    lines = (
        "Lines show their working hours." if _with_other_hours(world, list(colours))[1:] else None
    )
    return tag("div.row.quiet.week-key", keys, lines)


def _clock_minutes(moment: datetime) -> int:
    return moment.hour * 60 + moment.minute


def _height(start: int, end: int) -> str:
    return f"top:{start / _MINUTES_A_DAY:.3%};height:{(end - start) / _MINUTES_A_DAY:.3%}"
