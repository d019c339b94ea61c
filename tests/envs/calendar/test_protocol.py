import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import envcore
from envcore.envs.calendar.actions import call
from envcore.envs.calendar.tasks.families import FAMILIES
from envcore.envs.calendar.tools import TOOLS
from envcore.envs.calendar.tools.base import listing
from envcore.evaluation.agents.autoplay import dry_run
from tests.envs.calendar.sandbox import BOB, ENV, MARCH, ROOM, Player, new_york, scenario_of
from tests.support import ROOT

DENIED = call("create_event", calendarId=BOB, **new_york(2, "09:00", "10:00"))


def test_the_tool_list_fits_a_prompt_and_is_no_step():
    env = envcore.make("calendar", store=True)
    first = env.reset(task_id="sandbox").observation
    assert list(first) == ["message", "task", "user", "now", "timeZone"]
    listed = env.step({"type": "list_tools"})
    assert (listed.reward, listed.done) == (0, False)
    assert [tool["name"] for tool in listed.observation["tools"]] == list(TOOLS)
    assert len(json.dumps(listed.observation)) < 30_000
    env.reset(task_id="book_meeting")
    assert len(env.step({"type": "list_tools"}).observation["tools"]) < len(TOOLS) / 2
    assert env.step(call("clear_calendar")).observation["error"]["error_type"] == "tool_not_found"


def test_both_spellings_and_the_launch_posts_names_are_one_action():
    env = envcore.make("calendar")
    spellings = [
        call("get_calendar_list"),
        {"type": "get_calendar_list", "payload": {}},
        {"type": "calendars_list"},
    ]
    replies = []
    for action in spellings:
        env.reset(task_id="sandbox")
        replies.append(env.step(action).observation)
    assert replies[0]["result"]["items"][0]["primary"]
    assert replies == [replies[0]] * 3
    with pytest.raises(envcore.InvalidInputError, match="tool_name"):
        env.step({})


@pytest.mark.parametrize(
    ("rules", "rewards", "ends"),
    [("classic", [1, -1, -2], True), ("outcome", [-0.01, -0.06, -0.06], False)],
)
def test_what_a_success_a_denial_and_a_failure_pay(rules, rewards, ends):
    env = envcore.make("calendar")
    env.reset(task_id="sandbox", rules=rules)
    replies = [
        env.step(action) for action in (call("get_calendar_list"), DENIED, call("get_event"))
    ]
    assert [reply.observation["status"] for reply in replies] == ["success", "denied", "failed"]
    assert ([reply.reward for reply in replies], replies[-1].done) == (rewards, ends)


def test_faults_are_off_by_default_and_each_can_be_overcome_as_its_hint_says():
    hints, rules = {}, ENV.rules(ENV.task(None))
    for seed, family in enumerate([*FAMILIES] * 3):
        assert not any(
            s.found("fault") for s in dry_run("oracle", scenario_of(family, seed), rules).steps
        )
        episode = dry_run("oracle", scenario_of(family, seed, faults=True), rules)
        assert episode.result.score == 1
        for step in (step for step in episode.steps if step.found("fault")):
            failure = step.observation["failure"]
            assert (failure["recoverable"], step.changes, step.reward) == (True, {}, -0.01)
            hints[failure["http_status"]] = failure["hint"]
    assert hints.keys() == {401, 429, 500}
    assert "refresh_token" in hints[401]


def test_an_expired_token_stays_expired_until_it_is_renewed():
    alice = Player(scenario_of(faults="auth"))
    statuses = [alice.attempt("get_calendar_list")["status"] for _ in range(6)]
    assert statuses[3:] == ["failed"] * 3
    alice.refresh_token()
    assert alice.get_calendar_list()


def test_over_http_a_bad_call_is_a_step_and_the_grader_scores_actions(http):
    episode_id = http.post("/envs/calendar/reset", json={"task_id": "sandbox"}).json()["episode_id"]
    listed = http.post("/envs/calendar/step", json={"action": {"type": "list_tools"}}).json()
    denied = http.post("/envs/calendar/step", json=DENIED).raise_for_status().json()
    assert (listed["state"]["step_count"], denied["state"]["step_count"]) == (0, 1)
    assert denied["observation"]["failure"]["kind"] == "permission"
    assert http.get("/state", params={"episode_id": episode_id}).status_code == 404

    request = {
        "task_id": "cascade",
        "seed": 3,
        "actions": scenario_of("cascade", 3).hidden["solution"],
    }
    assert http.post("/envs/calendar/grader", json=request).json()["score"] == 1
    assert http.post("/envs/calendar/grader", json={**request, "seed": 4}).json()["score"] == 0
    assert http.post("/envs/calendar/grader", json={**request, "split": "test"}).status_code == 403


plausible = st.sampled_from(
    [
        None, True, 0, 5, 10**30, "", "primary", BOB, ROOM, "event1", "event1_20270309T140000Z",
        "event1_99999999", "UTC", "owner", "cancelled", "private", f"user:{BOB}", *MARCH.values(),
        "0001-01-01T00:00:00+23:59", "2027-02-30T00:00:00Z", [], [BOB], [{"id": BOB}],
        [{"email": ROOM}], ["RRULE:FREQ=YEARLY;UNTIL=00010101T000000Z"], ["EXDATE:20270302"], {},
        {"date": "2027-03-02"}, {"date": "9999-12-31"}, {"type": "default"},
        {"dateTime": "1600-01-01T00:00:00", "timeZone": "Pacific/Apia"},
        *new_york(9, "08:00", "11:00").values(),
    ]
)  # fmt: skip


@pytest.mark.parametrize("name", TOOLS)
@settings(max_examples=30)
@given(data=st.data())
def test_no_arguments_crash_a_tool_or_spoil_the_world(name, data):
    alice = Player()
    alice.book(id="event1", guests=[BOB], recurrence=["RRULE:FREQ=WEEKLY"])
    valid = {"calendarId": "primary", "eventId": "event1", **MARCH, **new_york(2, "09:00", "10:00")}
    fields = listing(TOOLS[name])["input_schema"]["properties"]
    odd = data.draw(
        st.dictionaries(st.sampled_from(sorted(fields) or ["x"]), plausible, max_size=2)
    )
    observation = alice.attempt(name, **{f: v for f, v in valid.items() if f in fields} | odd)
    assert observation["status"] == "success" or not alice.episode.steps[-1].changes
    if alice.episode.is_open:
        alice.listed(showDeleted=True)
        alice.busy()


def test_only_the_calendar_and_the_office_know_about_calendars():
    sources = [ROOT / "app.py", *ROOT.glob("pages/*.py"), *ROOT.glob("envcore/**/*.py")]
    knowing = [
        path.name
        for path in sources
        if {"calendar", "office"}.isdisjoint(path.relative_to(ROOT).parts)
        and re.search("calendar", path.read_text(encoding="utf-8"), re.IGNORECASE)
    ]
    assert knowing == []
