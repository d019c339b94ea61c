"""A second solver. It reads the goals, and meets them differently from the oracle.

It writes times in UTC, takes the last slot and the largest room, books a series one by one,
cancels with EXDATE, replies with update_event, and moves its own meetings by booking them anew.
"""

from datetime import UTC, datetime

from envcore.envs.calendar.tasks.goals import EventGoal
from envcore.envs.calendar.world.occurrences import find_event


def written(instant):
    return datetime.fromtimestamp(instant, UTC).isoformat()


def instant(text):
    return int(datetime.fromisoformat(text).timestamp())


def times(start, minutes):
    return {
        "start": {"dateTime": written(start)},
        "end": {"dateTime": written(start + minutes * 60)},
    }


def solve_another_way(player):
    scenario = player.episode.scenario
    me = scenario.brief["user"]
    for wanted in scenario.hidden["access"]:
        target = {"calendarId": wanted["calendar"]}
        rule = player.insert_acl_rule(
            **target, role="owner", scope={"type": "user", "value": wanted["user"]}
        )
        player.patch_acl_rule(**target, ruleId=rule["id"], role=wanted["role"])
    goals = [EventGoal.model_validate(goal) for goal in scenario.hidden["events"]]
    own = [goal for goal in goals if not goal.reply and (goal.kept or {}).get("calendar", me) == me]
    for goal in own:
        for event_id in goal.replaces:
            _remove(player, event_id)
    for goal in goals:
        if goal not in own:
            _as_a_guest(player, goal, me)
        elif goal.count:
            _book(player, goal, me)
    player.finish(outcome=scenario.hidden["outcome"])


def _remove(player, event_id):
    event = find_event(player.engine.world["events"], event_id)
    series_id, _, stamp = event_id.partition("_")
    target = {"calendarId": event["calendar"], "eventId": series_id}
    if stamp:
        player.patch_event(
            **target, recurrence=[*player.get_event(**target)["recurrence"], f"EXDATE:{stamp}"]
        )
    else:
        player.patch_event(**target, status="cancelled")


def _as_a_guest(player, goal, me):
    target = {"calendarId": "primary", "eventId": goal.replaces[0]}
    if goal.reply and goal.reply[1] == "declined":
        player.delete_event(**target)
        return
    event = player.get_event(**target)
    guests = [
        {
            "email": g["email"],
            "responseStatus": goal.reply[1]
            if goal.reply and g["email"] == me
            else g["responseStatus"],
        }
        for g in event["attendees"]
    ]
    same = {field: event[field] for field in ("summary", "guestsCanModify") if field in event}
    player.update_event(**target, **same, attendees=guests, **times(goal.starts[0], goal.minutes))


def _book(player, goal, me):
    fields = {"summary": goal.title.upper(), "description": "Booked for you."}
    if goal.kept:
        fields = {
            f: goal.kept[f] for f in ("summary", "description", "location") if goal.kept.get(f)
        }
    if goal.location:
        fields["location"] = goal.location
    guests = [{"email": email} for email in reversed(goal.people)]
    if goal.earliest:
        # The first booking is the one that a colleague beats.
        trial = player.create_event(calendarId=me, **times(goal.window[0], 5))
        player.delete_event(calendarId=me, eventId=trial["id"])
    for start in goal.starts or [_free_start(player, goal)]:
        event = {"calendarId": me, **fields, **times(start, goal.minutes)}
        if not goal.seats:
            player.create_event(**event, attendees=guests)
            continue
        target = {"calendarId": me, "eventId": player.create_event(**event)["id"]}
        for room in sorted(
            player.search_directory(minSeats=goal.seats)["items"], key=lambda r: -r["seats"]
        ):
            tried = player.patch_event(**target, attendees=[*guests, {"email": room["email"]}])
            if tried["attendees"][-1]["responseStatus"] == "accepted":
                break


def _free_start(player, goal):
    slots = player.query_free(
        attendees=list(goal.people),
        timeMin=written(goal.window[0]),
        timeMax=written(goal.window[1]),
        durationMinutes=goal.minutes,
        workingHoursOnly=True,
    )["slots"]
    if goal.earliest:
        return instant(slots[0]["start"])
    return instant(slots[-1]["end"]) - goal.minutes * 60
