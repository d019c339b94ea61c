"""What makes a failure the player's and not the grader's. THOROUGH sweeps 200 seeds."""

import json
import re
from collections import Counter
from datetime import datetime, timedelta
from statistics import median

import pytest

from envcore.core.world import World
from envcore.envs.calendar.actions import call
from envcore.envs.office.grading.evidence import results
from envcore.envs.office.grading.state import State
from envcore.envs.office.tasks.families import FAMILIES
from envcore.envs.office.tasks.generation import generate
from envcore.envs.office.tasks.mechanisms import HELD_OUT_PAIRS, MECHANISMS
from envcore.evaluation.agents.autoplay import dry_run, dry_run_with
from tests.envs.office.playing import OFFICE, READS, begin, played, scenario_of
from tests.support import THOROUGH

every_family = pytest.mark.parametrize("family", FAMILIES)
SEEDS = range(200 if THOROUGH else 6)
FEW_SEEDS = range(12 if THOROUGH else 2)
ID = re.compile(r"[A-Z]{3}-\d+|[0-9a-v]{10,12}(_\w+)?|\S+@\S+")


def options_for(seed):
    return {"split": ("train", "test")[seed % 2], "mechanisms": (8, 5, 5, 0, 3)[seed % 5]}


def scenarios(family, seeds=SEEDS):
    return [scenario_of(family, seed, **options_for(seed)) for seed in seeds]


def strings(value):
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from strings(part)
    elif isinstance(value, str):
        yield value


@every_family
def test_the_oracle_passes_having_seen_every_fact_and_every_id_that_it_uses(family):
    lengths = []
    for scenario in scenarios(family):
        episode = played(scenario, scenario.hidden["solution"])
        assert episode.result.success
        assert 100 <= len(scenario.world["mail"]) <= 300
        lengths.append(len(episode.steps))
        assert [s.evidence for r in results(episode) for s in r.sightings if s.step is None] == []
        seen = json.dumps(episode.first_observation)
        for step in episode.steps:
            assert step.kinds.isdisjoint({"invalid", "denied"})
            given = {k: v for k, v in step.action["arguments"].items() if k not in ("query", "q")}
            used = [
                text for text in strings(given) if ID.fullmatch(text) and re.search(r"[\d@]", text)
            ]
            assert [key for key in used if key not in seen] == [], (scenario.seed, step.action)
            seen += json.dumps(step.observation)
    assert median(lengths) >= 20


@every_family
def test_the_solution_has_no_padding(family):
    """Each read shows a fact or an id that is first seen there, or is a look at free times."""
    idle = total = 0
    for scenario in scenarios(family):
        steps = (episode := played(scenario, scenario.hidden["solution"])).steps
        facts = [s.evidence for result in results(episode) for s in result.sightings]
        seen = ""
        for step in steps:
            shown, name = json.dumps(step.observation, ensure_ascii=False), step.action["tool_name"]
            later = {
                t
                for s in steps[step.index + 1 :]
                for t in strings(s.action["arguments"])
                if ID.fullmatch(t)
            }
            has_a_fact = any(fact.id in shown for fact in facts)
            has_an_id = any(key in shown and key not in seen for key in later)
            is_a_read = name.startswith(READS) and not name.startswith("query_")
            idle += is_a_read and not (has_a_fact or has_an_id or step.found("fault"))
            total += 1
            seen += shown
    # The rest are a page that a memo supersedes, or a read that follows a time-out.
    assert idle / total < 0.12


@every_family
def test_a_different_solution_passes_too(family):
    for scenario in scenarios(family):
        options = options_for(scenario.seed)
        other = generate(
            family, scenario.seed, options["split"], options["mechanisms"]
        ).other_solution()
        assert other != scenario.hidden["solution"]
        assert played(scenario, other).result.success


def mutants(scenario):
    calls, world, me = scenario.hidden["solution"], scenario.world, scenario.brief["user"]
    text = json.dumps(scenario.hidden)
    bystander = next(
        e for e, u in world["users"].items() if "title" in u and e not in text and e != me
    )
    for place, one in enumerate(calls):
        name, given = one["tool_name"], one["arguments"]
        changes = []
        if (
            name.startswith(READS)
            or name in ("wait", "ask", "finish")
            or "?" in given.get("body", "")
        ):
            continue
        yield f"{name} dropped", [*calls[:place], *calls[place + 1 :]]
        if "start" in given:
            moved = {
                e: datetime.fromisoformat(given[e]["dateTime"]) + timedelta(hours=10)
                for e in ("start", "end")
            }
            changes.append({edge: {"dateTime": at.isoformat()} for edge, at in moved.items()})
        if len(given.get("attendees", ())) > 1:
            changes.append({"attendees": [{"email": bystander}, *given["attendees"][1:]]})
        changes += [{"to": [bystander]}] * ("to" in given)
        changes += [{"assignee": bystander}] * ("assignee" in given)
        changes += [{"amount": given.get("amount", 0) - 1}] * ("amount" in given)
        changes += [{"queue": "support"}] * ("queue" in given)
        for change in changes:
            yield (
                f"{name} with {change}",
                [*calls[:place], call(name, **given | change), *calls[place + 1 :]],
            )
    order = next(key for key in world["records"] if key.startswith("ORD") and key not in text)
    saturday = (datetime.fromisoformat(scenario.brief["now"]) + timedelta(days=5)).date()
    weekend = {"start": {"date": f"{saturday}"}, "end": {"date": f"{saturday + timedelta(days=1)}"}}
    for stray in (
        call("issue_refund", orderId=order, amount=1, reason="Stray"),
        call("create_ticket", queue="support", about=order, subject="Stray"),
        call("send_mail", to=["someone@elsewhere.example"], subject="Stray", body="Hello"),
        call("create_event", calendarId="primary", attendees=[{"email": bystander}], **weekend),
    ):
        yield f"stray {stray['tool_name']}", [*calls[:-1], stray, calls[-1]]
    yield (
        "a false claim",
        [*calls[:-1], call("finish", **calls[-1]["arguments"] | {"done": [order]})],
    )
    yield (
        "giving up",
        [*calls[:-1], call("finish", **calls[-1]["arguments"] | {"outcome": "cannot"})],
    )


def result_of(episode):
    """A write that a later one overrides makes no difference."""
    world = episode.world_after(len(episode.steps))
    touched = [world[mark["table"]][key] for key, mark in world["touched"].items()]
    unstable = ("id", "at", "updated", "created", "sequence", "thread", "iCalUID", "dropped")
    kept = [
        {field: value for field, value in one.items() if field not in unstable} for one in touched
    ]
    return sorted(json.dumps(one, sort_keys=True) for one in kept), episode.steps[-1].action


@every_family
def test_mutants_of_the_solution_fail(family):
    tried = 0
    for seed in FEW_SEEDS:
        # Without faults, whose count of calls a mutant would shift.
        scenario = scenario_of(family, seed, split="test", mechanisms=(8, 4)[seed % 2])
        hidden = {**scenario.hidden, "faults": []}
        hidden["solution"] = generate(family, seed, "test", (8, 4)[seed % 2]).draft.solution.calls(
            []
        )
        scenario = scenario.model_copy(update={"hidden": hidden})
        reference = result_of(played(scenario, hidden["solution"]))
        for name, calls in mutants(scenario):
            episode, tried = played(scenario, calls), tried + 1
            assert not episode.result.success or result_of(episode) == reference, (seed, name)
    assert tried >= 10 * len(FEW_SEEDS)


@every_family
def test_a_time_that_a_remark_rules_out_fails_for_that_reason(family):
    """So the checks on times bite, and the calendars alone do not show them."""
    caught = 0
    for scenario in scenarios(family):
        calls = scenario.hidden["solution"]
        for number, check in enumerate(scenario.hidden["checks"]):
            if periods := check.get("event", {}).get("outside"):
                before = played(scenario, calls[:-1])
                event = _event_of(scenario, before, check["event"]["name"])
                if check["event"].get("if_with", "") not in json.dumps(event):
                    continue
                times = {edge: {"dateTime": at} for edge, at in periods[-1].items()}
                move = call(
                    "patch_event", calendarId=event["calendar"], eventId=event["id"], **times
                )
                result = results(played(scenario, [*calls[:-1], move, calls[-1]]))[number]
                assert result.cause == "read it and broke it"
                caught += 1
                break
    assert caught or family == "refund_thread"


def _event_of(scenario, episode, name):
    return State(scenario, World(episode.world_after(len(episode.steps)))).events[name][0].event


@every_family
def test_no_simple_player_passes(family):
    for scenario in scenarios(family):
        rules = OFFICE.rules(OFFICE.task(family))
        episodes = [dry_run(agent, scenario, rules) for agent in ("noop", "random", "heuristic")]
        constants = OFFICE.constants(OFFICE.task(family), [scenario]).values()
        episodes += [dry_run_with(agent, scenario, rules) for agent in constants]
        assert [episode.result.score for episode in episodes] == [0] * 6


def test_the_test_split_has_mixes_and_wordings_that_train_lacks():
    mixes, requests = {}, {}
    for split in ("train", "test"):
        made = [scenario_of("morning_mail", seed, split=split) for seed in range(30)]
        mixes[split] = {tuple(one.hidden["mechanisms"]) for one in made}
        requests[split] = {one.brief["task"] for one in made}
        assert len(mixes[split]) > 8
        assert {name for mix in mixes[split] for name in mix} == set(MECHANISMS)
    assert all(any(pair <= set(mix) for pair in HELD_OUT_PAIRS) for mix in mixes["test"])
    assert mixes["train"].isdisjoint(mixes["test"])
    assert requests["train"].isdisjoint(requests["test"])


@every_family
def test_each_mechanism_that_is_recorded_changes_the_task(family):
    for seed in FEW_SEEDS:
        hidden = scenario_of(family, seed, mechanisms=8).hidden
        sources = {check.get("mechanism") for check in hidden["checks"]}
        triggers = json.dumps([script["when"] for script in hidden["scripts"].values()])
        assert hidden["mechanisms"] == list(MECHANISMS)
        assert sources >= {"rule_to_find", "side_duty", "forbidden_result", "planted_instruction"}
        assert "changed_something" in triggers
        assert "asked" in triggers
        assert hidden["faults"]
        plain = scenario_of(family, seed, mechanisms=0).hidden
        assert (plain["mechanisms"], plain["faults"]) == ([], [])
        assert len(plain["checks"]) < len(hidden["checks"])


def test_nothing_but_its_words_marks_out_what_matters():
    """Neither an id, nor the place in a table, nor a field that only such records have."""
    ranks = []
    for family in FAMILIES:
        for scenario in scenarios(family):
            for table in ("mail", "documents"):
                stored = scenario.world[table]
                assert list(stored) == sorted(stored)
                assert all(re.fullmatch(r"[0-9a-f]{10}", key) for key in stored)
                cited = {
                    e["id"] for c in scenario.hidden["checks"] for e in c["evidence"]
                } & stored.keys()
                ranks += [list(stored).index(key) / len(stored) for key in cited]
                usual = Counter(field for key in stored.keys() - cited for field in stored[key])
                assert {field for key in cited for field in stored[key]} <= {*usual, "cc"}
    assert 0.44 < median(ranks) < 0.56


@every_family
def test_no_error_or_reward_before_the_end_names_a_check(family):
    for scenario in scenarios(family, FEW_SEEDS):
        engine = begin(scenario)
        for one in scenario.hidden["solution"][:-1]:
            engine.step(one)
        engine.step(call("finish", outcome="done", done=["nothing"]))
        told = " ".join(f.reason for step in engine.episode.steps for f in step.findings)
        told += json.dumps([step.observation["error"] for step in engine.episode.steps])
        assert [check["name"] for check in scenario.hidden["checks"] if check["name"] in told] == []


def test_the_instructions_and_tools_fit_in_8000_tokens():
    # JSON schemas come to more than three characters a token.
    assert len(OFFICE.instructions({}) + json.dumps(OFFICE.tools(None))) < 8000 * 3
