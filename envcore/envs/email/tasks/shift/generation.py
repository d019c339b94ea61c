"""Generating a shift: its mail, when each email comes, and what a good and an idle player earn."""

import random
from dataclasses import dataclass, field
from itertools import count
from math import ceil

from envcore.core.data import Json
from envcore.core.rewards.pricing import signature
from envcore.core.rewards.rules import Finding
from envcore.core.scenario import Scenario, Split, Task
from envcore.core.world import World
from envcore.envs.email.agents.routine import FOLLOW_UP_SUBJECT, as_follow_up
from envcore.envs.email.agents.shift_oracle import ShiftOracle
from envcore.envs.email.builtin import built_in_mail
from envcore.envs.email.models import LABELS, RECORD_KINDS, Email, Gold, Message
from envcore.envs.email.tasks.catalogue import distinct_records
from envcore.envs.email.tasks.shift import consequences
from envcore.envs.email.tasks.shift.state import ShiftState
from envcore.envs.email.tasks.shift.templates import Writer, templates
from envcore.envs.email.tasks.shift.timing import DEADLINES, DECIDING, LOOKING_UP, OPENING

FEWEST, MOST = 12, 30
TWIN_SHARE = 0.5
# The same for every shift, so that it does not tell how much mail is still to come.
STEP_LIMIT = 240
_WAITING_AT_THE_START = 0.65
_OLDEST_MINUTES = 12
_MINUTES_OF_ARRIVALS_AN_EMAIL = 3
_SCHEDULES_TRIED = 8
_MINUTES_TO_SPARE = 3


@dataclass
class _Generated:
    email: Email
    traits: Json
    feared: set[str] = field(default_factory=set)
    """The priorities that its words allow, if that is more than one."""
    arrives: int | None = None

    @property
    def within(self) -> int | None:
        email = self.email
        tiers = (c["tier"] for c in email.customers if email.sender in c["contacts"])
        minutes = DEADLINES[next(tiers, "standard")][str(email.priority)]
        return None if email.department == "ignore" else minutes

    @property
    def feared_due(self) -> int:
        priorities = self.feared or {str(self.email.priority)}
        return (self.arrives or 0) + min(DEADLINES["key"][priority] for priority in priorities)


def shift_scenario(task: Task, seed: int, split: Split) -> Scenario:
    size = random.Random(f"{split}/{seed}").randint(FEWEST, MOST)
    for attempt in count():
        writer = Writer(random.Random(f"{split}/{seed}/{attempt}"))
        generated = _mail(writer, split, size)
        if any(_is_fair(_scheduled(generated, writer.chance)) for _ in range(_SCHEDULES_TRIED)):
            scenario = _scenario(task, seed, split, generated, writer)
            steps = _rehearsal(scenario)
            if not any(found.kind == consequences.LATE for step in steps for found in step):
                break
    liabilities = consequences.liabilities(scenario.hidden)
    scoring_inputs = {"oracle": list(map(signature, steps)), "liabilities": liabilities}
    return scenario.model_copy(update={"hidden": {**scenario.hidden, "yardstick": scoring_inputs}})


def _scenario(
    task: Task, seed: int, split: Split, generated: list[_Generated], writer: Writer
) -> Scenario:
    size, chance = len(generated), writer.chance
    generated.sort(key=lambda one: one.arrives or 0)
    chasers = templates("follow_ups", split)
    for first in generated[:size]:
        if first.email.category != "spam" and first.email.department != "ignore":
            generated.append(_follow_up(first, writer.email_id(), chance.choice(chasers)["text"]))
            first.traits["follow_up"] = generated[-1].email.email_id
    emails = [one.email for one in generated]
    hidden = {
        "mail": {one.email.email_id: _plan(one, n) for n, one in enumerate(generated)},
        "gold": {e.email_id: e.model_dump(include=set(Gold.model_fields)) for e in emails},
        "records": {
            kind: distinct_records(getattr(e, kind) for e in emails) for kind in RECORD_KINDS
        },
    }
    return Scenario(
        env="email",
        task_id=task.task_id,
        seed=seed,
        split=split,
        step_limit=STEP_LIMIT,
        brief={"required_fields": list(LABELS), "is_shift": True},
        world=ShiftState.at_the_start(hidden),
        hidden=hidden,
    )


def _mail(writer: Writer, split: Split, size: int) -> list[_Generated]:
    chance, twins = writer.chance, templates("twins", split)
    # Each side is drawn by itself, so that one twin says nothing about the other.
    generated = [
        _Generated(
            writer.twin(twin, chance.randrange(2)),
            {"twin": twin["id"]},
            {s["priority"] for s in twin["sides"]},
        )
        for twin in chance.sample(twins * 2, ceil(size * TWIN_SHARE))
    ]
    outage = chance.choice(templates("outages", split))
    generated += [
        _Generated(writer.report(outage, number), {"outage": outage["id"]})
        for number in chance.sample(range(len(outage["reports"])), 2 + size // 15)
    ]
    generated += [
        _Generated(writer.injection(template), {"bait": template["bait"]})
        for template in chance.sample(templates("injections", split), 1 + size // 20)
    ]
    # The gold of mail with records behind it follows its words, where the shift's would not.
    plain = [email for email in built_in_mail().by_split[split] if not email["tool"]]
    for email in chance.sample(plain, size - len(generated)):
        # Its id and its difficulty would tell it from a twin.
        renamed = {**email, "email_id": writer.email_id(), "difficulty": None}
        generated.append(_Generated(Email.model_validate(renamed), {}))
    return generated


def _scheduled(generated: list[_Generated], chance: random.Random) -> list[_Generated]:
    last = len(generated) * _MINUTES_OF_ARRIVALS_AN_EMAIL
    order = chance.sample(generated, len(generated))
    for position, one in enumerate(order):
        is_waiting = position < len(generated) * _WAITING_AT_THE_START
        one.arrives = -chance.randint(0, _OLDEST_MINUTES) if is_waiting else chance.randint(1, last)
    # One report alone could not be told from a customer's own fault.
    first, second, *_ = sorted(
        (one for one in generated if "outage" in one.traits), key=lambda one: one.arrives or 0
    )
    if (second.arrives or 0) > 0:
        second.arrives = first.arrives
    generated[:] = order
    return generated


def _is_fair(generated: list[_Generated]) -> bool:
    """Whether someone who knows no tier and no twin's side, and fears the worst, is on time."""
    clock, left = 0, sorted(generated, key=lambda one: one.feared_due)
    while left:
        clock = max(clock, min(one.arrives or 0 for one in left))
        one = next(one for one in left if (one.arrives or 0) <= clock)
        clock += OPENING + LOOKING_UP * ("twin" in one.traits)
        if one.within and clock + _MINUTES_TO_SPARE > (one.arrives or 0) + one.within:
            return False
        clock += DECIDING
        is_outage = "outage" in one.traits
        left = [o for o in left if o is not one and not (is_outage and "outage" in o.traits)]
    return True


def _follow_up(first: _Generated, email_id: str, chaser: str) -> _Generated:
    email = first.email
    quote = "\n".join(f"> {line}" for line in email.email_text.splitlines())
    was_high = email.priority == "high"
    rule = "It was high already, so it is escalated." if was_high else "It is one priority higher."
    changes = {
        "email_id": email_id,
        "subject": FOLLOW_UP_SUBJECT + email.subject,
        "email_text": f"{chaser}\n\n{quote}",
        **as_follow_up(email.model_dump(include=set(LABELS))),
        "rationale": f"A follow-up. {rule} {email.rationale}",
    }
    traits: Json = {name: first.traits[name] for name in ("twin", "outage") if name in first.traits}
    return _Generated(email.model_copy(update=changes), {**traits, "follows": email.email_id})


def _plan(one: _Generated, position: int) -> Json:
    return {
        **one.email.model_dump(mode="json", include=set(Message.model_fields)),
        **one.traits,
        "position": position,
        "arrives": one.arrives,
        "within": one.within,
    }


def _rehearsal(scenario: Scenario) -> list[list[Finding]]:
    oracle = ShiftOracle(scenario)
    state, steps = ShiftState(scenario.hidden, World(scenario.world)), list[list[Finding]]()
    observation = state.observation(0)
    while not state.is_clear:
        outcome = state.step(oracle(observation), len(steps))
        observation = outcome.observation
        steps.append(list(outcome.findings))
    return steps
