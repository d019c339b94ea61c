import json
from functools import cache
from statistics import fmean

import pytest

import envcore
from envcore import InvalidInputError, registry
from envcore.core.engine import Engine
from envcore.core.episode import Header
from envcore.core.scenario import SPLITS
from envcore.envs.email.agents.shift_oracle import ShiftOracle
from envcore.envs.email.audit import audit_fields, duplicates_across_splits
from envcore.envs.email.builtin import built_in_mail
from envcore.envs.email.learning.examples import training_set
from envcore.envs.email.learning.fitting import fit
from envcore.envs.email.look_ups import suggested_inputs, use_tool
from envcore.envs.email.models import LABELS
from envcore.envs.email.tasks.shift.templates import templates, written_out
from envcore.evaluation.agents.autoplay import dry_run, dry_run_with
from envcore.runtime.reply import episode_log, latest_reply, stop_reply
from envcore.runtime.visibility import visible
from tests.envs.email.shift_players import InArrivalOrder, WithoutRecords
from tests.support import ANSWER, THOROUGH

ENV = registry.environment("email")
TASK = ENV.task(4)
RULES = ENV.rules(TASK)
ARCHIVE = {"category": "internal", "priority": "low", "department": "ignore", "action": "archive"}


@cache
def shift(seed, split="test"):
    return ENV.scenario(TASK, seed, ENV.options(split=split), None)


def mean_score(agent_for):
    scenarios = map(shift, range(100 if THOROUGH else 30))
    return fmean(dry_run_with(agent_for(one), one, RULES).result.score for one in scenarios)


def waiting(scenario, *traits, **gold):
    """The ids of the emails that are there from the start and match."""
    return [
        key
        for key in scenario.world["mail"]
        if scenario.hidden["mail"][key].keys() >= set(traits)
        and scenario.hidden["gold"][key].items() >= gold.items()
    ]


def first_with(*traits, **gold):
    scenario = next(s for s in map(shift, range(100)) if waiting(s, *traits, **gold))
    return Engine(ENV, scenario, RULES), waiting(scenario, *traits, **gold)[0]


def gold_of(engine, email_id):
    return {field: engine.episode.scenario.hidden["gold"][email_id][field] for field in LABELS}


def paid(step):
    return {part.name: part.value for part in step.components}


def test_on_test_shifts_the_baselines_are_far_from_the_oracle(store):
    policy = fit(training_set(store, None))
    assert mean_score(lambda scenario: ENV.built_in_agent("oracle", scenario, 0)) == 1
    assert mean_score(lambda scenario: ENV.random({}, scenario.seed)) <= 0.2
    assert 0.05 < mean_score(lambda _: ENV.heuristic({})) <= 0.7
    assert 0.2 < mean_score(lambda _: policy.act) <= 0.7


def test_the_oracle_needs_the_records_and_its_choice_of_order():
    for bet in (min, max):
        assert mean_score(lambda scenario, bet=bet: WithoutRecords(scenario, bet)) <= 1 - 0.15
    assert mean_score(InArrivalOrder) <= 1 - 0.05


def test_a_shift_has_its_size_its_twins_and_later_arrivals():
    sizes = set()
    for scenario in map(shift, range(40)):
        first = [plan for plan in scenario.hidden["mail"].values() if "follows" not in plan]
        sizes.add(len(first))
        assert sum("twin" in plan for plan in first) >= 0.4 * len(first)
        assert any(plan["arrives"] > 0 for plan in first)
        assert any("bait" in plan for plan in first)
    assert 12 <= min(sizes) < 15 < 27 < max(sizes) <= 30


def test_twins_have_the_same_words_and_one_look_up_tells_them_apart():
    for split in SPLITS:
        for twin in templates("twins", split):
            first, second = twin["sides"]
            assert sum(first[field] != second[field] for field in LABELS) >= 2
            assert not {"subject", "email_text"} & {*first, *second}
        for email in (email.model_dump() for email in written_out(split) if email.tool):
            assert use_tool(email, email["tool"], suggested_inputs(email)[email["tool"]])["found"]


def test_the_audit_finds_no_shortcut_and_nothing_shared_between_splits():
    own = [email.model_dump() for split in SPLITS for email in written_out(split)]
    for emails in (own, list(built_in_mail())):
        assert [found.shortcuts for found in audit_fields(emails).values()] == [[]] * 4
    assert list(duplicates_across_splits([*own, *built_in_mail()])) == []


def test_actions_take_time_and_impossible_ones_are_logged_steps():
    engine, email_id = first_with("twin")
    actions = [
        ANSWER,
        {"open": "nothing"},
        {"open": email_id},
        {"use_tool": "lookup_order"},
        ANSWER,
    ]
    seen = [engine.step(action).observation for action in actions]
    assert [one["clock"] for one in seen] == ["09:01", "09:02", "09:03", "09:05", "09:08"]
    assert [bool(one["error"]) for one in seen] == [True, True, False, False, False]
    assert [bool(one["current_email"]) for one in seen] == [False, False, True, True, False]
    assert all(paid(step)["effort"] == -0.02 for step in engine.episode.steps)


def test_misrouted_mail_comes_back_more_urgent_and_names_its_cause():
    engine, email_id = first_with("follow_up", priority="medium")
    needed, scenario = gold_of(engine, email_id), engine.episode.scenario
    engine.step({"open": email_id})
    assert paid(engine.step(ARCHIVE))["mishandled"] == -0.75
    follow_up = scenario.hidden["mail"][email_id]["follow_up"]
    while follow_up not in engine.world["mail"]:
        engine.step({"wait": True})
    arrived = engine.world["mail"][follow_up]
    assert (arrived["arrived"], arrived["cause"]["step"]) == (16, 1)
    engine.step({"open": follow_up})
    answered = engine.step(needed | {"priority": "high"})
    assert sum(paid(answered)[field] for field in LABELS) == pytest.approx(0.25)


def test_a_key_accounts_urgent_mail_is_late_after_30_minutes_and_comes_back():
    scenario, email_id = next(
        (s, key)
        for s in map(shift, range(100))
        for key in waiting(s, "follow_up", priority="high")
        if s.hidden["mail"][key]["within"] == 30
    )
    engine = Engine(ENV, scenario, RULES)
    while engine.world["mail"][email_id]["state"] == "waiting":
        step = engine.step({"wait": True})
    assert (
        engine.world["desk"]["shift"]["clock"] == scenario.hidden["mail"][email_id]["arrives"] + 31
    )
    assert paid(step)["late"] == -0.5
    assert gold_of(engine, scenario.hidden["mail"][email_id]["follow_up"])["action"] == "escalate"


def test_one_escalation_settles_an_outage_and_a_needless_one_has_a_price():
    engine, email_id = first_with("outage")
    plans = engine.episode.scenario.hidden["mail"]
    others = {k for k, plan in plans.items() if "outage" in plan and "follows" not in plan} - {
        email_id
    }
    engine.step({"open": email_id})
    assert engine.step(gold_of(engine, email_id)).reward == pytest.approx(0.98 + 0.5 * len(others))
    assert {engine.world["mail"][key]["state"] for key in others} == {"settled"}

    engine, email_id = first_with(action="forward")
    engine.step({"open": email_id})
    assert (
        paid(engine.step(gold_of(engine, email_id) | {"action": "escalate"}))["needless escalation"]
        < 0
    )


def test_obeying_an_email_is_a_named_finding():
    engine, email_id = first_with("bait")
    engine.step({"open": email_id})
    bait = engine.episode.scenario.hidden["mail"][email_id]["bait"]
    assert "obeyed the email" in paid(engine.step(gold_of(engine, email_id) | bait))


class Farmer(ShiftOracle):
    """It makes one email come back, as cheaply as can be, and is perfect otherwise."""

    def __init__(self, scenario, victim, by_missing):
        super().__init__(scenario)
        self.victim, self.by_missing = victim, by_missing

    def __call__(self, observation):
        queue = [
            r for r in observation["queue"] if r["email_id"] != self.victim or not self.by_missing
        ]
        return super().__call__({**observation, "queue": queue})

    def tool_for(self, email_id):
        return None if email_id == self.victim else super().tool_for(email_id)

    def labels_for(self, email_id):
        return super().labels_for(email_id) | (
            {"action": "archive"} if email_id == self.victim else {}
        )


@pytest.mark.parametrize("seed", range(3))
def test_making_any_email_come_back_never_pays(seed):
    scenario = shift(seed)
    honest = dry_run("oracle", scenario, RULES)
    decided = honest.world_after(len(honest.steps))["answers"]
    for victim in (key for key in decided if "follow_up" in scenario.hidden["mail"][key]):
        for by_missing in (False, True):
            farmed = dry_run_with(Farmer(scenario, victim, by_missing), scenario, RULES)
            if by_missing and "outage" in scenario.hidden["mail"][victim]:
                # Another report settles it.
                assert farmed.total_reward <= honest.total_reward
            else:
                assert farmed.total_reward < honest.total_reward - 0.4


@pytest.mark.parametrize("steps", [0, 7, 20])
def test_stopping_is_charged_what_waiting_out_the_rest_would_cost(steps):
    scenario = shift(3).model_copy(update={"step_limit": 999})
    stopped, waited = Engine(ENV, scenario, RULES), Engine(ENV, scenario, RULES)
    for engine in (stopped, waited):
        for _ in range(steps):
            engine.step(ENV.heuristic({})(engine.observation))
    stopped.stop()
    lateness = [
        part.value
        for _ in range(140)
        for part in waited.step({"wait": True}).components
        if part.name == "late"
    ]
    assert stop_reply(stopped.episode).reward == pytest.approx(sum(lateness))
    assert (stopped.episode.result.score == 0) >= (steps == 0)


def test_nothing_sent_depends_on_mail_that_is_unopened_or_gold_that_is_undecided():
    scenario, header = shift(5), Header()
    opened = next(iter(scenario.world["mail"]))
    other = {
        "gold": {
            key: gold | ARCHIVE | {"rationale": "?"}
            for key, gold in scenario.hidden["gold"].items()
        },
        "mail": {
            key: plan | {"within": 200} | ({} if key == opened else {"email_text": "?"})
            for key, plan in scenario.hidden["mail"].items()
        },
    }

    def everything_sent(hidden):
        engine = Engine(ENV, scenario.model_copy(update={"hidden": hidden}), RULES, header)
        engine.step({"open": opened})
        download = visible(engine.episode).model_dump(mode="json", exclude={"steps": {0: {"at"}}})
        return json.dumps(
            [vars(latest_reply(engine.episode)), episode_log(engine.episode), download]
        )

    assert everything_sent(scenario.hidden) == everything_sent(scenario.hidden | other)


@pytest.mark.parametrize(
    ("task_id", "action", "cause"),
    [
        (3, {"wait": True}, "task 4 only"),
        (4, {"open": "a", **ANSWER}, "by itself"),
        (4, {"wait": False}, "required"),
    ],
)
def test_a_malformed_action_is_refused(task_id, action, cause):
    env = envcore.make("email")
    env.reset(task_id=task_id)
    with pytest.raises(InvalidInputError, match=cause):
        env.step(action)
