import json
from datetime import datetime

import pytest

from envcore.envs.calendar.ics import IcsFormat
from envcore.formats.inputs.importing import import_items, reader_for
from envcore.formats.inputs.sources import Source
from tests.envs.calendar.sandbox import ALICE, BOB, Player, new_york, scenario_of
from tests.support import SAMPLES, needs_samples

FOLDER = SAMPLES / "calendars"
EXPECTED = (
    json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))["files"]
    if FOLDER.is_dir()
    else {}
)


@pytest.fixture
def opened(store):
    """Import a file, and give the report and the sandbox with it."""

    def run(content, name="mine", encoding=None):
        source = Source.of_bytes("a.ics", content.encode() if isinstance(content, str) else content)
        report = import_items(store, "calendar", name, [source], reader_for(IcsFormat(), encoding))
        found = store.collections.get("calendar", name) if report.added else None
        return report, Player(scenario_of(collection=found))

    return run


def ics(*events, head=""):
    blocks = "".join(f"BEGIN:VEVENT\n{event}\nEND:VEVENT\n" for event in events)
    return f"BEGIN:VCALENDAR\n{head}{blocks}END:VCALENDAR\n"


def notes(report):
    return " ".join(map(str, [*report.skipped.values(), *report.warnings.values()]))


@needs_samples
@pytest.mark.parametrize("name", EXPECTED)
def test_a_real_calendar_gives_its_occurrences_also_after_a_round_trip(opened, store, name):
    expected = EXPECTED[name]
    window = dict(zip(("timeMin", "timeMax"), expected["window"], strict=True))
    floating = {"timeZone": "America/New_York"} if name == "floating_duration.ics" else {}
    report, first = opened((FOLDER / name).read_bytes())
    assert report.skipped == {}
    assert ("not UTF-8" in notes(report)) == ("summary_includes" in expected)
    _, second = opened(IcsFormat().write(store.collections.get("calendar", "mine")), "copy")
    for alice in (first, second):
        starts = alice.starts(**window, **floating, showDeleted=True)
        assert sorted(start.removesuffix("-05:00") for start in starts) == expected["starts"]
        assert (
            sorted(set(starts) - set(alice.starts(**window, **floating)))
            == expected["cancelled_starts"]
        )
        assert not {start for start, _ in alice.busy(**window)} & set(expected["cancelled_starts"])


@needs_samples
def test_a_named_encoding_mends_the_text(opened):
    report, alice = opened((FOLDER / "google_latin1_bytes.ics").read_bytes(), encoding="latin-1")
    assert notes(report) == ""
    assert alice.list_events(calendarId="primary", q="graue Restmülltonne")["items"]


GOOD = "UID:1\nSUMMARY:Good\nDTSTART:20270302T140000Z\nDTEND:20270302T150000Z"


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ("SUMMARY:No start", "no DTSTART"),
        ("DTSTART:2 March", "cannot be read"),
        ("DTSTART;TZID=Middle Earth:20270302T090000", "Middle Earth"),
        ('DTSTART;TZID="(UTC+03:00) London":20270302T090000', "not known"),
        ("DTSTART:20270302T090000Z\nDTEND:20270301T090000Z", "ends before"),
        ("DTSTART:20270302T090000Z\nDURATION:long", "cannot be read"),
        ("DTSTART:20270302T090000Z\nRRULE:FREQ=SECONDLY", "once a day"),
    ],
)
def test_one_bad_event_is_named_and_loses_no_other(opened, event, cause):
    report, alice = opened(ics(event, GOOD))
    assert (report.skipped_count, [event["summary"] for event in alice.listed()]) == (1, ["Good"])
    assert cause in notes(report)


@pytest.mark.parametrize(
    "content",
    [
        ics(GOOD).replace("\n", "\r\n").encode("utf-8-sig"),
        ics(GOOD).encode("utf-16"),
        ics(GOOD).replace("\n", "\n\n"),
        ics(GOOD.replace("SUMMARY:Go", "summary:G\n o")),
        ics(GOOD.replace("Good", "Old"), f"{GOOD}\nSEQUENCE:2"),
        ics(GOOD, GOOD),
        ics() + ics(GOOD),
        ics(
            "UID:1\nSUMMARY:Good\nDTSTART:20270302T150000\nDURATION:PT1H",
            head="X-WR-TIMEZONE:Europe/Paris\n",
        ),
        ics(
            "SUMMARY:Good\nDTSTART;TZID=/mozilla.org/20050126_1/Europe/London:20270302T140000\nDURATION:PT1H"
        ),
    ],
    ids=range(9),
)
def test_a_file_as_programs_write_it_gives_the_same_event(opened, content):
    report, alice = opened(content)
    assert notes(report) == ""
    assert [event["summary"] for event in alice.listed()] == ["Good"]
    assert alice.busy() == [("2027-03-02T14:00:00Z", "2027-03-02T15:00:00Z")]


def test_other_programs_conventions_are_understood(opened):
    daily = "UID:2\nDTSTART:20270302T100000Z\nDURATION:PT1H"
    report, alice = opened(
        ics(
            f"{daily}\nRRULE:FREQ=DAILY;COUNT=2;BYHOUR=10;BYMINUTE=0\nATTENDEE;EMAIL=k@example.org:/1/",
            "UID:2\nRECURRENCE-ID:20270303T000000Z\nDTSTART:20270303T120000Z\nDURATION:PT1H",
            "UID:3\nDTSTART:20270304T100000Z\nDURATION:PT1H\nSTATUS:CANCELED",
            "UID:4\nDTSTART:20270305T230000Z\nDURATION:P1D\nX-MICROSOFT-CDO-ALLDAYEVENT:TRUE\n"
            "X-MICROSOFT-CDO-BUSYSTATUS:FREE",
            "UID:5\nDTSTART:20270308T100000Z\nRRULE;FREQ=WEEKLY;COUNT=3:",
        )
        + ics(GOOD, head="METHOD:CANCEL\n")
    )
    assert "no colon" in notes(report)
    assert alice.starts() == ["2027-03-02T10:00:00Z", "2027-03-03T12:00:00Z", "2027-03-06"]
    assert (len(alice.busy()), alice.listed()[0]["attendees"][0]["email"]) == (2, "k@example.org")


def test_a_cut_off_file_gives_its_whole_events_and_another_file_none(opened):
    report, _ = opened(ics(GOOD, GOOD.replace("UID:1", "UID:2"))[:-40])
    assert (report.added, "cut off" in notes(report)) == (1, True)
    assert "not an iCalendar file" in notes(opened("Subject,Start Date\n", "other")[0])


def test_two_files_that_define_one_zone_name_differently_do_not_mix(opened):
    for name, offset, start in (("east", "+0900", "00:00"), ("west", "-0300", "12:00")):
        zone = (
            "BEGIN:VTIMEZONE\nTZID:Custom\nBEGIN:STANDARD\nDTSTART:16010101T000000\n"
            f"TZOFFSETFROM:{offset}\nTZOFFSETTO:{offset}\nEND:STANDARD\nEND:VTIMEZONE\n"
        )
        _, alice = opened(
            ics("DTSTART;TZID=Custom:20270302T090000\nDURATION:PT1H", head=zone), name
        )
        assert alice.starts() == [f"2027-03-02T{start}:00Z"]


def test_a_played_world_comes_back_from_its_download(opened, alice):
    lines = ["RRULE:FREQ=WEEKLY;UNTIL=20270407T000000Z", "EXDATE:20270323T130000Z"]
    alice.book(summary="A; b,\nEND:VEVENT", guests=[BOB], recurrence=lines)
    second, third = (event["id"] for event in alice.listed()[1:3])
    alice.patch_event(calendarId="primary", eventId=second, **new_york(10, "11:00", "12:00"))
    alice.delete_event(calendarId="primary", eventId=third)
    own = [event for event in alice.engine.world["events"].values() if event["calendar"] == ALICE]
    _, copy = opened(IcsFormat().write(own))
    assert [datetime.fromisoformat(start).day for start in copy.starts()] == [2, 10, 30, 6]
    assert (copy.starts(), copy.listed()[0]["summary"]) == (alice.starts(), "A; b,\nEND:VEVENT")


def test_only_a_meeting_is_written_with_an_organizer(alice):
    alone, meeting = (alice.book(guests=guests)["id"] for guests in ([], [BOB]))
    texts = (IcsFormat().write([alice.engine.world["events"][key]]) for key in (alone, meeting))
    assert ["ORGANIZER" in text for text in texts] == [False, True]


@pytest.mark.parametrize(
    "edited", [GOOD + "\nLOCATION:Roof", GOOD], ids=["a line changed", "a line removed"]
)
def test_an_edited_copy_says_how_to_get_its_edits_in(playthrough, tmp_path, edited):
    def imported(event, name):
        (tmp_path / "a.ics").write_text(ics(event))
        return playthrough("import", "calendar", "a.ics", "--name", name, "--json")

    imported(GOOD + "\nLOCATION:Cellar", "work")
    report = json.loads(imported(edited, "work").stdout)
    assert (report["skipped"], report["already_there"]) == (1, 0)
    assert "delete the collection in the Library" in report["skipped_because"][0]["reason"]
    assert json.loads(imported(edited, "edited").stdout)["added"] == 1


def test_the_commands_import_once_and_export(playthrough, tmp_path):
    (tmp_path / "a.ics").write_text(ics(GOOD))
    counts = [
        json.loads(playthrough("import", "calendar", "a.ics", "--name", "work", "--json").stdout)
        for _ in range(2)
    ]
    assert [(count["added"], count["already_there"]) for count in counts] == [(1, 0), (0, 1)]
    assert "SUMMARY:Good" in playthrough("export", "calendar", "work").stdout
