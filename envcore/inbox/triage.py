"""The email-triage environment: one email at a time, in a fixed order."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from envcore.core.data import Json, validated
from envcore.core.environment import Agent, Environment, Outcome, Trial
from envcore.core.episode import Episode, Score, Step
from envcore.core.errors import ForbiddenError, InvalidInputError
from envcore.core.pricing import Earning, Tariff
from envcore.core.reading import Mark
from envcore.core.rules import Finding
from envcore.core.scenario import Collection, ResetOptions, Scenario, Task
from envcore.core.world import World
from envcore.inbox import findings, log, players, tool_calls
from envcore.inbox.builtin import built_in_mail
from envcore.inbox.failure_kinds import FAILURE_KINDS
from envcore.inbox.heuristic import keyword_triage
from envcore.inbox.models import (
    LABELS,
    TOOLS,
    Action,
    Email,
    EmailOptions,
    GraderRequest,
    Observation,
    spoken,
)
from envcore.inbox.tasks import TASKS, deal, find_email, gold_for, inbox_scenario
from envcore.inbox.tools import use_tool


class EmailTriage(Environment):
    name = "email"
    title = "Email triage"
    description = "Sort a company's shared inbox: what each email is, how urgent, and who acts."
    version = 1
    tasks = TASKS
    default_task = open_task = 3
    options = EmailOptions
    failure_kinds = FAILURE_KINDS
    sample_action: ClassVar[Json] = {
        "category": "support",
        "priority": "medium",
        "department": "support_team",
        "action": "reply",
    }

    def scenario(
        self, task: Task, seed: int, options: ResetOptions, collection: Collection | None
    ) -> Scenario:
        assert isinstance(options, EmailOptions)
        mail = collection or built_in_mail()
        first = find_email(mail, options.email_id) if options.email_id else None
        emails = deal(mail, task.details["emails"], seed, options.split, first)
        return inbox_scenario(task, emails, seed, options.collection)

    def with_gold(self, scenario: Scenario, collection: Collection | None) -> Scenario:
        found = (collection and collection.find(e["email_id"]) for e in scenario.brief["emails"])
        emails = [Email.model_validate(item) for item in found if item]
        hidden = {**scenario.hidden, "gold": gold_for(emails, scenario.brief["required_fields"])}
        version = collection.gold_version if collection else None
        return scenario.model_copy(update={"hidden": hidden, "gold_version": version})

    def first_observation(self, scenario: Scenario, world: World) -> Json:
        return _observe(scenario, world["desk"]["inbox"], 0, None)

    def parse(self, scenario: Scenario, action: Json) -> Json:
        if action.get("type") == "call_tool":
            action = tool_calls.from_call(action)
        # OpenEnv's clients may attach metadata to any action.
        fields = {name: value for name, value in action.items() if name != "metadata"}
        parsed = validated(Action, fields).model_dump(exclude_none=True)
        if "use_tool" not in parsed and parsed.pop("tool_input", None):
            raise InvalidInputError(f"tool_input needs use_tool: one of {', '.join(TOOLS)}.")
        if _decides(parsed) or "use_tool" not in parsed:
            missing = [
                f"{field} is required: one of {', '.join(LABELS[field])}."
                for field in scenario.brief["required_fields"]
                if field not in parsed
            ]
            if missing:
                raise InvalidInputError(" ".join(missing))
        return parsed

    def step(self, scenario: Scenario, world: World, action: Json, index: int) -> Outcome:
        desk, emails = world["desk"]["inbox"], scenario.brief["emails"]
        position, tools_used, tool_result = desk["position"], desk["tools_used"], None
        email_id = emails[position]["email_id"]
        gold = scenario.hidden["gold"].get(email_id)
        found: list[Finding] = []

        if tool := action.get("use_tool"):
            tool_result = use_tool(scenario.hidden["records"], tool, action.get("tool_input", {}))
            tools_used = [*tools_used, tool]
        if _decides(action):
            found.append(Finding(kind=findings.DECIDED, reason=f"Decided {email_id}."))
            if gold:
                found += findings.judge(action, gold, scenario.brief["required_fields"], tools_used)
            world.put("answers", email_id, {key: action[key] for key in LABELS if key in action})
            position, tools_used = position + 1, []
        if gold:
            found.append(findings.time_spent(index + 1))
        else:
            reason = "This email has no gold for this task, so it is not graded."
            found.append(Finding(kind=findings.UNGRADED, reason=reason))

        history = [*desk["history"], f"{email_id}: {self.describe(action)}"]
        desk = {"position": position, "tools_used": tools_used, "history": history}
        world.put("desk", "inbox", desk)
        observation = _observe(scenario, desk, index + 1, tool_result)
        return Outcome(observation, found, finished=position == len(emails))

    def yardstick(self, scenario: Scenario) -> Json:
        return {"graded_emails": len(scenario.hidden["gold"])}

    def score(self, yardstick: Json, tariff: Tariff, steps: Sequence[Earning]) -> Score:
        return findings.mean_decision_reward(yardstick["graded_emails"], steps)

    def marks(self, episode: Episode) -> Iterator[Mark]:
        return log.marks(episode)

    def searchable(self, scenario: Scenario, step: Step) -> object:
        return log.email_of(scenario, step), step.observation["tool_result"]

    def searchable_start(self, episode: Episode) -> object:
        return None

    def withhold(self, episode: Episode) -> Episode:
        decided = episode.world_after(len(episode.steps)).get("answers", {})
        gold = episode.scenario.hidden["gold"]
        hidden = {"gold": {email_id: gold[email_id] for email_id in gold if email_id in decided}}
        scenario = episode.scenario.model_copy(update={"hidden": hidden})
        return episode.model_copy(update={"scenario": scenario})

    def describe(self, action: Json) -> str:
        labels = ", ".join(spoken(action[field]) for field in LABELS if field in action)
        tool = action.get("use_tool")
        if not labels:
            return f"looked up with {tool}"
        return f"{labels}, with {tool}" if tool else labels

    def instructions(self, brief: Json) -> str:
        return tool_calls.instructions(brief["required_fields"])

    def tools(self, brief: Json | None) -> list[Json]:
        return tool_calls.listings(brief["required_fields"] if brief else list(LABELS))

    def as_tool_call(self, action: Json) -> tuple[str, object]:
        return tool_calls.to_call(action)

    def oracle(self, scenario: Scenario) -> Agent:
        return players.oracle(scenario)

    def heuristic(self) -> Agent:
        return keyword_triage

    def random(self, seed: int) -> Agent:
        return players.random_player(seed)

    def trial(self, request: Json, collection: Collection | None) -> Trial:
        asked = validated(GraderRequest, request)
        if asked.email_data is not None:
            known = {k: v for k, v in asked.email_data.items() if k in Email.model_fields}
            email = validated(Email, {"email_id": "given", **known})
        elif asked.email_id:
            email = find_email(collection or built_in_mail(), asked.email_id)
            if email.split == "test":
                raise ForbiddenError("The grader does not score the test split.")
        else:
            raise InvalidInputError("Give email_id, or a labelled email as email_data.")
        task = self.task(asked.task_id)
        scenario = inbox_scenario(task, [email], 0, asked.collection)
        if not scenario.hidden["gold"]:
            fields = ", ".join(task.details["required_fields"])
            raise InvalidInputError(
                f"Task {task.task_id} needs an email with gold for {fields}. "
                "Mail that is out for labelling has none until it is published."
            )
        return Trial(scenario, [asked.action])

    def schemas(self) -> Json:
        observation = Observation.model_json_schema()
        return {
            "action": {**Action.model_json_schema(), "title": "EmailAction"},
            "observation": observation,
            "reset_observation": observation,
            "grader": GraderRequest.model_json_schema(),
        }

    def catalogue(self) -> Json:
        summary = built_in_mail().summary()
        return {
            "supported_tools": TOOLS,
            "action_schema": {**LABELS, "tool": TOOLS},
            "dataset_summary": summary,
            **summary,
        }

    def progress(self, episode: Episode) -> Json:
        return log.progress(episode)

    def step_info(self, scenario: Scenario, step: Step) -> Json:
        return log.step_info(scenario, step)


def _decides(action: Json) -> bool:
    return any(field in action for field in LABELS)


def _observe(scenario: Scenario, desk: Json, step_count: int, tool_result: Json | None) -> Json:
    emails = scenario.brief["emails"]
    return {
        # The last email stays in view at the end, as the email peer's clients expect.
        "current_email": log.observed(emails[min(desk["position"], len(emails) - 1)]),
        "inbox_summary": [f"{email['email_id']}: {email['subject']}" for email in emails],
        "remaining_emails": len(emails) - desk["position"],
        "history": desk["history"],
        "step_count": step_count,
        "tool_result": tool_result,
    }
