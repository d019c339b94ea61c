"""Tasks 1 to 3: one email at a time, in a fixed order."""

import random
from collections.abc import Iterable, Sequence
from functools import partial
from operator import getitem

from envcore.core.contract.connection import Outcome
from envcore.core.contract.environment import Agent, TaskLogic
from envcore.core.data import Json
from envcore.core.episode import Score
from envcore.core.errors import InvalidInputError
from envcore.core.rewards.pricing import PricedRules, PricedStep
from envcore.core.rewards.rules import Finding
from envcore.core.scenario import Collection, ResetOptions, Scenario, Task
from envcore.core.world import World
from envcore.envs.email import actions, findings, log
from envcore.envs.email.agents import players
from envcore.envs.email.builtin import built_in_mail
from envcore.envs.email.look_ups import use_tool
from envcore.envs.email.models import GOLD_FIELDS, RECORD_KINDS, EmailOptions, message_of, tools_of
from envcore.envs.email.tasks.catalogue import choose_split, distinct_records, find_email


class InOrder(TaskLogic):
    def generate(
        self, task: Task, seed: int, options: ResetOptions, collection: Collection | None
    ) -> Scenario:
        assert isinstance(options, EmailOptions)
        mail, count = collection or built_in_mail(), task.details["emails"]
        first = find_email(mail, options.email_id) if options.email_id else None
        split, size = choose_split(mail, options.split, first)
        draw = partial(mail.item, split)
        if options.graded_only:
            graded = [e for e in mail.with_gold(split) if self._gold([e], task.details)]
            if not graded:
                raise InvalidInputError(f"No email of the {split} split has gold for this task.")
            draw, size = partial(getitem, graded), len(graded)
        emails = [draw(n) for n in self._positions(seed, size, min(count, size))]
        if first:
            emails = [first, *(e for e in emails if e["email_id"] != first["email_id"])][:count]
        return self.scenario_of(task, emails, seed, options.collection)

    def scenario_of(
        self, task: Task, emails: Sequence[Json], seed: int, collection: str | None
    ) -> Scenario:
        brief = {k: v for k, v in task.details.items() if k in ("required_fields", "label_set")}
        records = {
            kind: distinct_records(email.get(kind, ()) for email in emails) for kind in RECORD_KINDS
        }
        return Scenario(
            env="email",
            task_id=task.task_id,
            seed=seed,
            split=emails[0]["split"],
            collection=collection,
            # Room to use every tool on every email before deciding it.
            step_limit=len(emails) * (len(tools_of(brief)) + 1),
            brief={**brief, "emails": list(map(message_of, emails))},
            world={"desk": {"inbox": {"position": 0, "tools_used": [], "history": []}}},
            hidden={"gold": self._gold(emails, brief), "records": records},
        )

    def with_gold(self, scenario: Scenario, collection: Collection | None) -> Scenario:
        found = (collection and collection.find(e["email_id"]) for e in scenario.brief["emails"])
        gold = self._gold([email for email in found if email], scenario.brief)
        hidden = {**scenario.hidden, "gold": gold}
        version = collection.gold_version if collection else None
        return scenario.model_copy(update={"hidden": hidden, "gold_version": version})

    def first_observation(self, scenario: Scenario, world: World) -> Json:
        return _observe(scenario, world["desk"]["inbox"], 0, None)

    def step(self, scenario: Scenario, world: World, action: Json, index: int) -> Outcome:
        progress, emails = world["desk"]["inbox"], scenario.brief["emails"]
        position, tools_used, tool_result = progress["position"], progress["tools_used"], None
        email_id = emails[position]["email_id"]
        gold = scenario.hidden["gold"].get(email_id)
        found: list[Finding] = []

        if tool := action.get("use_tool"):
            tool_result = use_tool(scenario.hidden["records"], tool, action.get("tool_input", {}))
            tools_used = [*tools_used, tool]
        if labels := actions.labels_in(action):
            found.append(findings.decided(email_id))
            if gold:
                found += self._judge(labels, gold, scenario.brief, tools_used)
            world.put("answers", email_id, labels)
            position, tools_used = position + 1, []
        if gold:
            found.append(findings.time_spent(index + 1))
        else:
            reason = "This email has no gold for this task, so it is not graded."
            found.append(Finding(kind=findings.UNGRADED, reason=reason))

        history = [*progress["history"], f"{email_id}: {actions.describe(action)}"]
        progress = {"position": position, "tools_used": tools_used, "history": history}
        world.put("desk", "inbox", progress)
        observation = _observe(scenario, progress, index + 1, tool_result)
        return Outcome(observation, found, finished=position == len(emails))

    def scoring_inputs(self, scenario: Scenario) -> Json:
        return {"graded_emails": len(scenario.hidden["gold"])}

    def score(self, inputs: Json, prices: PricedRules, steps: Sequence[PricedStep]) -> Score:
        return findings.mean_decision_reward(inputs["graded_emails"], steps)

    def oracle(self, scenario: Scenario) -> Agent:
        return players.oracle(scenario)

    def _positions(self, seed: int, size: int, count: int) -> list[int]:
        return random.Random(seed).sample(range(size), count)

    def _gold(self, emails: Sequence[Json], brief: Json) -> dict[str, Json]:
        """An email is graded only if it has gold for every required field."""
        return {
            email["email_id"]: {field: email.get(field) for field in GOLD_FIELDS}
            for email in emails
            if all(map(email.get, brief["required_fields"]))
        }

    def _judge(self, labels: Json, gold: Json, brief: Json, tools: list[str]) -> Iterable[Finding]:
        return findings.judge(labels, gold, brief["required_fields"], tools)


def _observe(scenario: Scenario, progress: Json, step_count: int, tool_result: Json | None) -> Json:
    emails = scenario.brief["emails"]
    return {
        # The last email stays in view at the end, as the email peer's clients expect.
        "current_email": log.observed(emails[min(progress["position"], len(emails) - 1)]),
        "inbox_summary": [f"{email['email_id']}: {email['subject']}" for email in emails],
        "remaining_emails": len(emails) - progress["position"],
        "history": progress["history"],
        "step_count": step_count,
        "tool_result": tool_result,
    }
