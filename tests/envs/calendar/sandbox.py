"""A calendar episode to call tools on."""

from envcore import registry
from envcore.core.engine import Engine
from envcore.envs.calendar.actions import call
from envcore.envs.calendar.world import records

ENV = registry.environment("calendar")
ALICE, BOB, CAROL, DAVE = (f"{name}@example.com" for name in ("alice", "bob", "carol", "dave"))
ROOM = "room-a@example.com"
MARCH = {"timeMin": "2027-03-01T00:00:00Z", "timeMax": "2027-04-30T00:00:00Z"}


def scenario_of(task_id="sandbox", seed=0, collection=None, **options):
    return ENV.scenario(ENV.task(task_id), seed, ENV.options(**options), collection)


def new_york(day, start, end):
    """`start` and `end` of an event on a day of March 2027."""
    return {
        edge: {"dateTime": f"2027-03-{day:02}T{clock}:00", "timeZone": "America/New_York"}
        for edge, clock in (("start", start), ("end", end))
    }


class Player:
    """`player.list_events(...)` gives the result of a call that must succeed."""

    def __init__(self, scenario=None, rules=None):
        scenario = scenario or scenario_of()
        self.engine = Engine(ENV, scenario, ENV.rules(ENV.task(scenario.task_id), rules))

    def __getattr__(self, tool):
        def succeed(**arguments):
            observation = self.attempt(tool, **arguments)
            assert observation["status"] == "success", observation["error"]
            return observation["result"]

        return succeed

    @property
    def episode(self):
        return self.engine.episode

    def attempt(self, tool, **arguments):
        return self.engine.step(call(tool, **arguments)).observation

    def failure(self, tool, **arguments):
        """Of a call that must fail and change nothing."""
        before = self.engine.world.digest
        observation = self.attempt(tool, **arguments)
        assert observation["failure"], observation
        assert (observation["result"], self.engine.world.digest) == (None, before)
        return observation["failure"] | observation["error"]

    def book(self, day=2, start="09:00", end="10:00", guests=(), **fields):
        attendees = {"attendees": [{"email": guest} for guest in guests]} if guests else {}
        event = {"calendarId": "primary", "summary": "Sync", **new_york(day, start, end)}
        return self.create_event(**event | attendees | fields)

    def listed(self, calendar="primary", **arguments):
        query = {**MARCH, "singleEvents": True, "timeZone": "UTC", **arguments}
        return self.list_events(calendarId=calendar, **query)["items"]

    def starts(self, calendar="primary", **arguments):
        found = (event["start"] for event in self.listed(calendar, **arguments))
        return [start.get("dateTime") or start["date"] for start in found]

    def busy(self, calendar="primary", **window):
        found = self.query_freebusy(items=[{"id": calendar}], **MARCH | window)
        return [(span["start"], span["end"]) for span in found["calendars"][calendar]["busy"]]


def sandbox_with(*events, roles=(), scopes=None):
    """The sandbox with further event records, and other roles for Alice."""
    data = scenario_of().model_dump()
    data["world"]["events"] |= {event["id"]: event for event in events}
    for calendar, role in dict(roles).items():
        data["world"]["calendars"][calendar]["acl"][f"user:{ALICE}"] = role
    data["hidden"]["scopes"] = scopes or data["hidden"]["scopes"]
    return Player(type(scenario_of())(**data))


def record(event_id, owner, day=3, start="09:00", end="10:00", guests=(), **fields):
    offset = "-05:00" if day < 14 else "-04:00"
    times = {
        edge: {**when, "dateTime": when["dateTime"] + offset}
        for edge, when in new_york(day, start, end).items()
    }
    attendees = [{"email": guest, "responseStatus": "needsAction"} for guest in guests]
    content = {
        "summary": "Theirs",
        **times,
        **({"attendees": attendees} if guests else {}),
        **fields,
    }
    return records.event(event_id, owner, "2027-02-01T00:00:00.000Z", content)
