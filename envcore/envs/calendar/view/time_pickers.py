"""Choosing times, zones and repeats."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import streamlit as st

from envcore.core.data import Json
from envcore.envs.calendar.view.grid import Week
from envcore.envs.calendar.view.inputs import Inputs
from envcore.envs.calendar.world.recurrence import last_day_of, until_for
from envcore.envs.calendar.world.rrule import (
    FREQUENCIES,
    MAX_COUNT,
    MAX_INTERVAL,
    WEEKDAYS,
    is_rule_line,
    rule_line,
    rule_parts,
)
from envcore.envs.calendar.world.times import (
    DAY,
    HOUR,
    LAST_DAY,
    MINUTE,
    day_written,
    instant_of,
    local,
    parse_instant,
    seconds,
    timed,
    within_all_time,
    written,
    zone_names,
)

_NEVER = "Does not repeat"


def pick_zone(label: str, value: str | None, key: str) -> str | None:
    names = list(zone_names().values())
    return st.selectbox(label, names, names.index(value) if value else None, key=key)


def pick_instant(inputs: Inputs, label: str, value: int | None, week: Week, key: str) -> str | None:
    start = None if value is None else local(within_all_time(value), week.zone).replace(tzinfo=None)
    chosen = inputs.moment(f"{label} ({week.zone.key})", start, key)
    return written(seconds(chosen.replace(tzinfo=week.zone)), week.zone) if chosen else None


def pick_times(inputs: Inputs, present: Json, week: Week, key: str) -> Json:
    """`start` and `end`: the present ones, unless something is changed."""
    was_all_day = "date" in present.get("start", {})
    # A series is edited in its own zone, since that is where it keeps its hour.
    own_zone = present["start"].get("timeZone") if present.get("recurrence") else None
    zone = ZoneInfo(own_zone) if own_zone else week.zone
    opens = instant_of(present["start"], zone) if "start" in present else week.span[0] + 9 * HOUR
    length = instant_of(present["end"], zone) - opens if "end" in present else 30 * MINUTE
    was = local(opens, zone)

    row = st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall")
    with row:
        day = inputs.day("Date", was.date(), f"{key}day")
    days_left = max((LAST_DAY - day).days, 1)
    if st.checkbox("All day", was_all_day, key=f"{key}all-day"):
        days_before = max(round(length / DAY), 1)
        with row:
            days = inputs.whole("Days", days_before, (1, days_left), f"{key}days")
        unchanged = was_all_day and (day, days) == (was.date(), days_before)
        times = {"start": {"date": f"{day}"}, "end": {"date": f"{day + timedelta(days=days)}"}}
    else:
        clock = row.time_input("Starts", was.time(), key=f"{key}clock", width=100)
        minutes_before = 60 if was_all_day else max(length // MINUTE, 0)
        with row:
            limits = (1, days_left * DAY // MINUTE)
            minutes = inputs.whole("Minutes", minutes_before, limits, f"{key}min", step=15)
            chosen = ZoneInfo(pick_zone("Time zone", zone.key, f"{key}zone") or zone.key)
        start = seconds(datetime.combine(day, clock, chosen))
        with inputs.checking():
            parse_instant(f"{day} {clock:%H:%M}", "The start", chosen)
        unchanged = not was_all_day and (start, minutes, chosen) == (opens, minutes_before, zone)
        times = {"start": timed(start, chosen), "end": timed(start + minutes * MINUTE, chosen)}
    return {edge: present[edge] for edge in times} if unchanged and "start" in present else times


def pick_recurrence(
    inputs: Inputs, present: list[str], start: Json, week: Week, key: str
) -> list[str]:
    """Edits the first RRULE. Its other parts, and the other lines, stay as they are."""
    rule = next(filter(is_rule_line, present), None)
    was = rule_parts(rule.partition(":")[2]) if rule else {}
    row = st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall")
    choices = [_NEVER, *FREQUENCIES]
    frequency = row.selectbox(
        "Repeats",
        choices,
        choices.index(was.get("FREQ", _NEVER)),
        str.capitalize,
        key=key,
        width=160,
    )
    if frequency == _NEVER:
        return [] if rule else present
    parts = {**was, "FREQ": frequency}
    with row:
        interval_before = int(was.get("INTERVAL", 1))
        interval = inputs.whole("Every", interval_before, (1, MAX_INTERVAL), f"{key}n", width=80)
        if interval != interval_before:
            parts["INTERVAL"] = str(interval)
        zoned = {"timeZone": week.zone.key, **start} if "dateTime" in start else start
        parts = _pick_ending(inputs, parts, zoned, week, key)
    if frequency == "WEEKLY":
        days_before = [day for day in WEEKDAYS if day in was.get("BYDAY", "").split(",")]
        days = st.pills(
            "On", WEEKDAYS, selection_mode="multi", default=days_before, key=f"{key}days", wrap=True
        )
        if days != days_before:
            parts["BYDAY"] = ",".join(days)
    if parts == was:
        return present
    return [rule_line(parts), *(line for line in present if line != rule)]


def _pick_ending(
    inputs: Inputs, parts: dict[str, str], start: Json, week: Week, key: str
) -> dict[str, str]:
    endings = {"Never": None, "After": "COUNT", "On": "UNTIL"}
    index = next((n for n, part in enumerate(endings.values()) if part in parts), 0)
    ending = endings[st.selectbox("Ends", endings, index, key=f"{key}ends", width=105)]
    rest = {name: value for name, value in parts.items() if name not in endings.values()}
    if ending == "COUNT":
        count = inputs.whole("Times", int(parts.get("COUNT", 4)), (1, MAX_COUNT), f"{key}count")
        return {**rest, "COUNT": str(count)}
    if ending == "UNTIL":
        first = day_written(start)
        was = last_day_of(parts["UNTIL"], start) if "UNTIL" in parts else None
        day = inputs.day("Last day", was or max(first, week.days[-1]), f"{key}until", first)
        return {**rest, "UNTIL": parts["UNTIL"] if day == was else until_for(day, start)}
    return rest
