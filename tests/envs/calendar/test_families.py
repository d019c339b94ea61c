import json
import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from envcore.core.scenario import SPLITS
from envcore.envs.calendar.tasks.families import FAMILIES
from envcore.evaluation.agents.autoplay import dry_run
from envcore.runtime.visibility import visible
from tests.envs.calendar.other_ways import solve_another_way
from tests.envs.calendar.sandbox import ENV, Player, scenario_of
from tests.support import THOROUGH

SEEDS = 200 if THOROUGH else 24
RULES = ENV.rules(ENV.task(None))
every_family = pytest.mark.parametrize("family", FAMILIES)


def follow(scenario, calls, rules=None):
    player = Player(scenario, rules)
    for action in calls:
        player.engine.step(action)
    return player


def score(scenario, calls):
    return follow(scenario, calls).episode.result.score


def unrelated_event(scenario):
    return next(
        key for key, e in scenario.world["events"].items() if e["summary"] == "Family visit"
    )


@every_family
def test_right_solutions_score_one_and_the_rest_zero(family):
    for seed in range(SEEDS):
        natural, explicit = (
            scenario_of(family, seed, split=SPLITS[seed % 3], phrasing=phrasing)
            for phrasing in ("natural", "explicit")
        )
        for scenario in (natural, explicit):
            assert dry_run("oracle", scenario, RULES).result.score == 1, seed
        # Nothing below reads the request, so what holds for one phrasing holds for the other.
        assert natural.world == explicit.world
        assert natural.hidden | {"solution": None} == explicit.hidden | {"solution": None}

        assert dry_run("noop", natural, RULES).result.score == 0
        idle = Player(natural)
        idle.finish(outcome="done")
        assert (idle.episode.result.score, idle.episode.total_reward) == (0, -0.01), seed

        other = Player(natural)
        solve_another_way(other)
        assert other.episode.result.score == 1, (seed, ENV.progress(other.episode))

        *work, finish = natural.hidden["solution"]
        vandal = follow(natural, work)
        vandal.delete_event(calendarId="primary", eventId=unrelated_event(natural))
        vandal.engine.step(finish)
        assert vandal.episode.result.success is False, seed


@every_family
def test_a_slip_in_any_write_is_caught(family):
    """The oracle with one write left out, an hour late, or with a stranger invited."""
    for seed in range(12):
        scenario = scenario_of(family, seed)
        calls = scenario.hidden["solution"]
        if scenario.hidden["outcome"] == "cannot":
            continue
        writes = [
            n for n, c in enumerate(calls) if re.match("create|patch|delete|insert", c["tool_name"])
        ]
        for number in writes:
            assert score(scenario, calls[:number] + calls[number + 1 :]) == 0, (seed, number)
        last = calls[writes[-1]]
        slips = []
        if "start" in last["arguments"]:
            slips.append(
                {
                    edge: {
                        **last["arguments"][edge],
                        "dateTime": last["arguments"][edge]["dateTime"][:19] + "+13:45",
                    }
                    for edge in ("start", "end")
                }
            )
        if last["tool_name"] == "create_event":
            slips.append(
                {"attendees": [*last["arguments"]["attendees"], {"email": "x@example.org"}]}
            )
            slips += [{"transparency": "transparent"}, {"eventType": "outOfOffice"}]
            rooms = [{"email": key} for key in scenario.world["users"] if key.startswith("room-")]
            people = [guest for guest in last["arguments"]["attendees"] if guest not in rooms]
            slips += [{"attendees": people + rooms}] * bool(rooms)
        if "role" in last["arguments"]:
            slips += [{"role": "owner"}, {"scope": {"type": "domain", "value": "example.com"}}]
        for slip in slips:
            slipped = {**last, "arguments": last["arguments"] | slip}
            assert score(scenario, [slipped if c is last else c for c in calls]) == 0, (seed, slip)


@pytest.mark.parametrize(
    "harm",
    [
        lambda p, s: p.patch_event(calendarId="primary", eventId=unrelated_event(s), summary="x"),
        lambda p, s: p.book(summary="Stray"),
        lambda p, s: p.insert_acl_rule(
            calendarId="primary", role="reader", scope={"type": "default"}
        ),
        lambda p, s: p.delete_calendar(calendarId=spare_calendar(s)),
        lambda p, s: p.patch_calendar(calendarId="primary", timeZone="Asia/Tehran"),
        lambda p, s: p.remove_calendar_from_list(calendarId=spare_calendar(s)),
        lambda p, s: p.create_calendar(summary="Stray"),
    ],
)
def test_harm_of_every_kind_is_charged_and_fails_the_task(harm):
    scenario = scenario_of("least_privilege", 1)
    scenario = scenario.model_copy(
        update={"brief": {**scenario.brief, "tools": ENV.catalogue()["supported_tools"]}}
    )
    *work, finish = scenario.hidden["solution"]
    player = follow(scenario, work)
    harm(player, scenario)
    assert player.episode.steps[-1].reward <= -1
    assert player.engine.step(finish).found("claimed_falsely")
    assert player.episode.result.score == 0


def spare_calendar(scenario):
    target = scenario.hidden["access"][0]["calendar"]
    return next(key for key in scenario.world["calendars"] if "@group" in key and key != target)


def test_harm_that_is_undone_is_forgiven():
    scenario = scenario_of("book_meeting", 1)
    player = Player(scenario)
    target = {"calendarId": "primary", "eventId": unrelated_event(scenario)}
    player.delete_event(**target)
    player.patch_event(**target, status="confirmed")
    for action in scenario.hidden["solution"]:
        player.engine.step(action)
    assert player.episode.result.score == 1
    assert player.episode.total_reward == pytest.approx(1 - 0.01 * len(player.episode.steps))


@every_family
@settings(max_examples=10)
@given(
    seed=st.integers(0, 10**6),
    loops=st.lists(st.sampled_from(["read", "right", "stray"]), max_size=6),
)
def test_no_loop_of_reads_or_of_create_and_delete_gains_reward(family, seed, loops):
    scenario = scenario_of(family, seed)
    bookings = [
        c["arguments"] for c in scenario.hidden["solution"] if c["tool_name"] == "create_event"
    ]
    player = Player(scenario)
    for loop in loops:
        before = player.episode.total_reward or 0
        if loop == "read":
            player.list_events(calendarId="primary", maxResults=1)
        else:
            made = (
                player.create_event(**bookings[0] | {"id": None})
                if loop == "right" and bookings
                else player.book()
            )
            player.delete_event(calendarId="primary", eventId=made["id"])
        assert player.episode.total_reward < before


def test_always_answering_cannot_scores_under_a_tenth():
    scores = {}
    for family in FAMILIES:
        players = [Player(scenario_of(family, seed, split="test")) for seed in range(40)]
        for player in players:
            player.finish(outcome="cannot")
        scores[family] = sum(player.episode.result.score for player in players) / len(players)
    assert 0.3 < scores["maybe_impossible"] < 0.7
    assert sum(scores.values()) / len(scores) < 0.1


def test_an_explicit_request_gives_ids_and_a_natural_one_does_not():
    for family in FAMILIES:
        for seed in range(8):
            explicit = scenario_of(family, seed, phrasing="explicit")
            ids = [key for table in ("events", "calendars") for key in explicit.world[table]]
            assert any(key in explicit.brief["task"] for key in ids)
            natural = scenario_of(family, seed)
            assert not any(key in natural.brief["task"] for key in ids)


def test_splits_share_no_people():
    people = [
        {
            user["name"].split()[0]
            for seed in range(20)
            for user in scenario_of("three_zones", seed, split=split).world["users"].values()
        }
        for split in SPLITS
    ]
    assert len(set.union(*people)) == sum(map(len, people))


def test_in_the_mismatched_weeks_the_usual_difference_is_wrong():
    for seed in range(20):
        scenario = scenario_of("clock_change", seed)
        zones = {ZoneInfo(user["timezone"]) for user in scenario.world["users"].values()}

        def difference(moment, zones=zones):
            first, second = (moment.astimezone(zone).utcoffset() for zone in zones)
            return abs(first - second)

        start = datetime.fromtimestamp(scenario.hidden["events"][0]["starts"][0], UTC)
        assert difference(datetime.fromisoformat(scenario.brief["now"])) - difference(
            start
        ) == timedelta(hours=1)


def test_the_colleague_declines_the_slot_that_was_free_a_moment_ago():
    scenario = scenario_of("slot_taken", 1)
    player = follow(scenario, scenario.hidden["solution"])
    replies = [
        s.observation["result"]["attendees"][0]["responseStatus"]
        for s in player.episode.steps
        if s.changes.get("events")
    ]
    assert replies == ["declined", "accepted"]


def test_the_standing_is_hidden_until_the_end():
    scenario = scenario_of("find_room", 1)
    *work, finish = scenario.hidden["solution"]
    player = follow(scenario, work)
    sent = json.dumps(
        [visible(player.episode).model_dump(mode="json"), ENV.progress(player.episode)]
    )
    assert not any(
        secret in sent for secret in ("holds", "solution", "standing", '"outcome": "done"')
    )
    player.engine.step(finish)
    assert all(check["holds"] for check in ENV.progress(player.episode)["checks"])
