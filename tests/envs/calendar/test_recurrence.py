from datetime import date, datetime, time, timedelta

from dateutil.rrule import rrulestr
from hypothesis import given, settings
from hypothesis import strategies as st

from envcore.envs.calendar.world.recurrence import series_of
from envcore.envs.calendar.world.rrule import WEEKDAYS, parse_rule


def some(values):
    return st.lists(st.sampled_from(values), min_size=1, max_size=3, unique=True).map(
        lambda chosen: ",".join(map(str, chosen))
    )


def rules(frequency, *choices):
    common = {"INTERVAL": st.integers(1, 3), "WKST": st.sampled_from(WEEKDAYS)}
    return st.one_of(
        st.fixed_dictionaries({"FREQ": st.just(frequency), **parts}, optional=common)
        for parts in ({}, *choices)
    )


plain_days = some(WEEKDAYS)
nth_days = some([f"{n}{day}" for n in (1, 2, 4, -1, -2) for day in WEEKDAYS])
month_days = some([1, 15, 28, -1, -3])
any_rule = st.one_of(
    rules("DAILY", {"BYDAY": plain_days}, {"BYMONTH": some([1, 6, 12])}),
    rules("WEEKLY", {"BYDAY": plain_days}),
    rules(
        "MONTHLY",
        {"BYDAY": nth_days},
        {"BYMONTHDAY": month_days},
        {"BYDAY": plain_days, "BYSETPOS": some([1, 2, -1])},
    ),
    rules(
        "YEARLY",
        {"BYMONTH": some([2, 3, 11])},
        {"BYDAY": nth_days},
        {"BYMONTH": some([3, 10]), "BYDAY": nth_days},
        {"BYMONTHDAY": month_days},
        {"BYYEARDAY": some([1, 60, 200, -1])},
    ),
)


@settings(max_examples=300)
@given(
    parts=any_rule, first=st.dates(date(2020, 1, 1), date(2028, 12, 31)), skip=st.integers(0, 900)
)
def test_rules_give_the_days_that_dateutil_gives(parts, first, skip):
    text = ";".join(f"{name}={value}" for name, value in parts.items())
    low, high = first + timedelta(days=skip), first + timedelta(days=skip + 800)
    start, *window = (datetime.combine(day, time()) for day in (first, low, high))
    expected = [found.date() for found in rrulestr(text, dtstart=start).between(*window, inc=True)]
    assert list(parse_rule(text, first).days(low, high)) == expected


def march_days(*lines):
    start = {"dateTime": "2027-03-02T20:00:00-05:00", "timeZone": "America/New_York"}
    series = series_of({"start": start, "recurrence": lines})
    return [found.day for found in series.starts(date(2027, 3, 1), date(2027, 3, 31))]


def test_until_is_inclusive_and_in_utc():
    assert march_days("RRULE:FREQ=DAILY;UNTIL=20270305T010000Z") == [2, 3, 4]
    assert march_days("RRULE:FREQ=DAILY;UNTIL=20270305T005959Z") == [2, 3]
    assert march_days("RRULE:FREQ=DAILY;UNTIL=20270304") == [2, 3, 4]


def test_the_first_occurrence_counts_even_off_the_rule():
    assert march_days("RRULE:FREQ=WEEKLY;BYDAY=FR;COUNT=3") == [2, 5, 12]


def test_dates_and_rules_add_and_take_away():
    assert march_days(
        "RRULE:FREQ=DAILY;COUNT=7",
        "EXRULE:FREQ=WEEKLY;BYDAY=SA,SU",
        "EXDATE;TZID=Europe/London:20270304T010000",
        "EXDATE;VALUE=DATE:20270305",
        "RDATE:20270331T000000Z",
    ) == [2, 4, 8, 30]
