"""Stored calendar steps over HTTP, against the same server's /health, as the world grows."""

import http.client
import json
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median

from envcore.envs.calendar.actions import call
from envcore.envs.calendar.ics import IcsFormat
from envcore.formats.inputs.importing import import_items, reader_for
from envcore.formats.inputs.sources import Source
from envcore.store.store import Store
from tests.servers import Server

SIZES = (10, 100, 1_000, 10_000)
EPISODES, STEPS = 10, 20
MONDAY = datetime.fromisoformat("2027-03-01T14:00:00Z")
WEEK = {"timeMin": "2027-03-01T00:00:00Z", "timeMax": "2027-03-08T00:00:00Z"}
LATER = {"start": {"dateTime": "2027-02-01T14:00:00Z"}, "end": {"dateTime": "2027-02-01T15:00:00Z"}}
TARGET = 5
ACTIONS = {
    "list": call("list_events", calendarId="primary", singleEvents=True, **WEEK),
    "next ten": call("list_events", calendarId="primary", timeMin=WEEK["timeMin"], maxResults=10),
    "create": call("create_event", calendarId="primary", summary="Sync", **LATER),
    "free/busy": call(
        "query_freebusy", items=[{"id": "primary"}, {"id": "bob@example.com"}], **WEEK
    ),
    "free slots": call(
        "query_free", attendees=["primary", "bob@example.com"], durationMinutes=30, **WEEK
    ),
}


def calendar_of(count):
    """Ten events a week, so that a week's answer is the same at every size."""
    starts = (MONDAY + timedelta(weeks=n // 10, days=n % 5, hours=n % 2 * 3) for n in range(count))
    events = (
        f"BEGIN:VEVENT\nUID:{n}\nSUMMARY:Meeting {n}\nDTSTART:{start:%Y%m%dT%H%M%SZ}\n"
        "DURATION:PT1H\nEND:VEVENT\n"
        for n, start in enumerate(starts)
    )
    return Source.of_bytes("bulk.ics", f"BEGIN:VCALENDAR\n{''.join(events)}END:VCALENDAR".encode())


def timed(connection, path, body=None):
    """The standard library's client adds least to both sides of the ratio."""
    started = time.perf_counter()
    connection.request("GET" if body is None else "POST", path, body and json.dumps(body).encode())
    content = connection.getresponse().read()
    return (time.perf_counter() - started) * 1000, json.loads(content)


def measure(connection, collection):
    times = {name: [] for name in ("health", *ACTIONS)}
    for _ in range(EPISODES):
        _, reset = timed(connection, "/envs/calendar/reset", {"collection": collection, "seed": 0})
        path = f"/envs/calendar/step?episode_id={reset['episode_id']}"
        for _ in range(STEPS):
            times["health"].append(timed(connection, "/health")[0])
            for name, action in ACTIONS.items():
                milliseconds, reply = timed(connection, path, action)
                if reply["observation"]["status"] != "success":
                    raise RuntimeError(reply["observation"]["error"])
                times[name].append(milliseconds)
    return {name: median(values) for name, values in times.items()}


def figures():
    """By the number of events, the median milliseconds of "health" and of each of `ACTIONS`."""
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        store, reader = Store(server.db), reader_for(IcsFormat())
        for size in SIZES:
            import_items(store, "calendar", str(size), [calendar_of(size)], reader)
        connection = http.client.HTTPConnection("127.0.0.1", server.port)
        return {size: measure(connection, str(size)) for size in SIZES}


def main():
    for size, times in figures().items():
        health = times.pop("health")
        steps = "  ".join(f"{n} {ms:5.2f} ms ({ms / health:.1f}x)" for n, ms in times.items())
        print(f"{size:6,} events  /health {health:.2f} ms  {steps}")
    print(f"Targets: at most {TARGET}x /health; ten times the events at most ten times the time.")


if __name__ == "__main__":
    main()
