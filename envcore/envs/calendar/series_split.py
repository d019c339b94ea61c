"""“This and following” as tool calls: end a series before an instance, and start another."""

from datetime import date, timedelta

from envcore.core.data import Json
from envcore.envs.calendar.actions import call
from envcore.envs.calendar.tools.fields import EventFields
from envcore.envs.calendar.world.occurrences import exceptions_of, is_cancelled, stamp_of
from envcore.envs.calendar.world.recurrence import series_of, until_for
from envcore.envs.calendar.world.rrule import WEEKDAYS, is_rule_line, rule_line, rule_parts
from envcore.envs.calendar.world.times import day_written


def can_split(series: Json, instance: Json) -> bool:
    """From its first instance on is the whole series. Dates that are listed singly do not split."""
    parts = series_of(series)
    return len(parts.rules) == 1 == len(parts.extra) and _day(instance) > parts.first.date()


def ending_before(series: Json, instance: Json) -> Json:
    until = until_for(_day(instance) - timedelta(days=1), series["start"])
    lines = [_changed(line, COUNT=None, UNTIL=until) for line in series["recurrence"]]
    return call(
        "patch_event", calendarId=series["calendar"], eventId=series["id"], recurrence=lines
    )


def starting_at(series: Json, instance: Json, changes: Json) -> Json:
    """The rest of the series, with `changes`. Deleted instances stay so, unless it moves."""
    fields = {name: series[name] for name in EventFields.model_fields if name in series}
    if "attendees" in fields:
        fields["attendees"] = [
            {name: guest[name] for name in ("email", "optional") if name in guest}
            for guest in fields["attendees"]
        ]
    zone = {"timeZone": series["start"]["timeZone"]} if "timeZone" in series["start"] else {}
    fields |= {edge: instance[edge] | zone for edge in ("start", "end")}
    fields |= {
        name: value
        for name, value in changes.items()
        if name in fields or name in EventFields.model_fields
    }
    fields["recurrence"] = _remaining(
        series, instance, fields["start"], is_moved="start" in changes
    )
    given = {name: value for name, value in fields.items() if value is not None}
    return call("create_event", calendarId=series["calendar"], **given)


def _remaining(series: Json, instance: Json, start: Json, *, is_moved: bool) -> list[str]:
    parts, day = series_of(series), _day(instance)
    done = sum(1 for _ in parts.rules[0][0].days(parts.first.date(), day - timedelta(days=1)))
    new_day = day_written(start)
    lines = []
    for line in series["recurrence"]:
        rule = rule_parts(line.partition(":")[2]) if is_rule_line(line) else {}
        count = {"COUNT": str(int(rule["COUNT"]) - done)} if "COUNT" in rule else {}
        # A weekly meeting that is moved to another day repeats on that day.
        weekday = {"BYDAY": None} if new_day != day and rule.get("BYDAY") in WEEKDAYS else {}
        lines.append(_changed(line, **count, **weekday))
    deleted = (one for one in exceptions_of(series) if is_cancelled(one) and _day(one) > day)
    stamps = [] if is_moved else [stamp_of(one["originalStartTime"]) for one in deleted]
    return lines + [f"EXDATE:{','.join(stamps)}"] * bool(stamps)


def _changed(line: str, **changes: str | None) -> str:
    if not is_rule_line(line):
        return line
    return rule_line(rule_parts(line.partition(":")[2]) | changes)


def _day(instance: Json) -> date:
    return day_written(instance["originalStartTime"])
