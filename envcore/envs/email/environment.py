"""The email-triage environment. What differs between its tasks is in `tasks`."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

from envcore.core.contract.environment import Agent, Environment, TaskLogic, Trial
from envcore.core.contract.reading import StepLabel
from envcore.core.data import Json, validated
from envcore.core.episode import Episode, Step
from envcore.core.errors import ForbiddenError, InvalidInputError
from envcore.core.labels.label_set import LabelSet
from envcore.core.paths import DATA
from envcore.core.rewards.rules import Rules
from envcore.core.scenario import Collection, Scenario, Task, normalised
from envcore.core.tools import Effect, tool_call
from envcore.envs.email import actions, log, tool_calls
from envcore.envs.email.agents import players
from envcore.envs.email.builtin import built_in_mail
from envcore.envs.email.failure_kinds import FAILURE_KINDS
from envcore.envs.email.labelling import MailLabelling
from envcore.envs.email.models import (
    LABELS,
    TOOLS,
    Email,
    EmailOptions,
    GraderRequest,
    Observation,
    has_own_labels,
    label_set_of,
)
from envcore.envs.email.tasks.catalogue import SHIFT, TASKS, find_email
from envcore.envs.email.tasks.in_order import InOrder
from envcore.envs.email.tasks.own_labels import OWN_LABELS, OwnLabels, accuracy_rules, task_for
from envcore.envs.email.tasks.shift.task import Shift

_IN_ORDER, _OWN_LABELS = InOrder(), OwnLabels()
_LOGIC: dict[str, TaskLogic] = {str(SHIFT.task_id): Shift(), str(OWN_LABELS.task_id): _OWN_LABELS}
_SAMPLE = {
    "category": "support",
    "priority": "medium",
    "department": "support_team",
    "action": "reply",
}


class EmailTriage(Environment):
    name = "email"
    title = "Email triage"
    description = "Sort a company's shared inbox: what each email is, how urgent, and who acts."
    tasks = TASKS
    default_task = open_task = 3
    options = EmailOptions
    failure_kinds = FAILURE_KINDS
    rules_folder = DATA / "rules" / name
    unpriced_findings = (
        *("action_wrong", "department_wrong", "priority_wrong"),
        *("charged", "cleared", "decided", "returning"),
    )
    neutral_findings = ("decided", "ungraded")
    runs_inline = True
    labelling = MailLabelling()
    view = f"{__package__}.view:EmailView"
    commands = f"{__package__}.commands:add_commands"
    learner = f"{__package__}.learning.policies"
    auditor = f"{__package__}.commands.audit"

    def logic(self, task_id: int | str) -> TaskLogic:
        return _LOGIC.get(str(task_id), _IN_ORDER)

    def task(self, task_id: int | str | None) -> Task:
        """The task of a collection's own labels is in no list: it cannot be played without one."""
        is_own = str(task_id).strip().lower() == OWN_LABELS.task_id
        return OWN_LABELS if is_own else super().task(task_id)

    def collection_task(self, collection: Collection | None) -> Task | None:
        return task_for(collection.label_set) if collection and collection.label_set else None

    def task_on(self, task_id: int | str | None, collection: Collection | None) -> Task:
        asked, own = self.task(task_id), self.collection_task(collection)
        if own and task_id is not None and asked is not OWN_LABELS:
            raise InvalidInputError(
                f"Task {asked.task_id} asks for the built-in labels, and this collection has its "
                f"own: {', '.join(own.details['required_fields'])}. Leave the task out."
            )
        if asked is OWN_LABELS and not own:
            raise InvalidInputError("The labels task needs a collection that has its own labels.")
        return own or asked

    def rules_for(self, task: Task, saved: Mapping[str, Rules]) -> dict[str, Rules]:
        fields = set(task.details["required_fields"])
        fitting = {
            name: rules
            for name, rules in super().rules_for(task, saved).items()
            if fields <= rules.weights.get(str(task.task_id), {}).keys()
        }
        if has_own_labels(task.details):
            fitting[task.rules] = accuracy_rules(label_set_of(task.details))
        return fitting

    def tasks_for(self, options: Json) -> list[Task]:
        has_own_mail = options.get("collection") or options.get("email_id")
        return [task for task in TASKS if task is not SHIFT or not has_own_mail]

    def parse(self, scenario: Scenario, action: Json) -> Json:
        if action.get("type") == "call_tool":
            action = tool_calls.from_call(action)
        return actions.parse(action, scenario.brief)

    def comparable(self, brief: Json, action: Json) -> Json:
        ungraded = actions.labels_in(action).keys() - set(brief["required_fields"])
        return {key: value for key, value in action.items() if key not in ungraded}

    def step_labels(self, episode: Episode) -> Iterator[StepLabel]:
        return log.step_labels(episode)

    def searchable(self, scenario: Scenario, step: Step) -> object:
        email = log.email_of(scenario, step)
        return email and log.observed(email), step.observation["tool_result"]

    def searchable_start(self, episode: Episode) -> object:
        return None

    def withhold(self, episode: Episode) -> Episode:
        decided = episode.world_after(len(episode.steps)).get("answers", {})
        gold = {} if episode.defers_feedback else episode.scenario.hidden["gold"]
        hidden = {"gold": {email_id: gold[email_id] for email_id in sorted(decided.keys() & gold)}}
        scenario = episode.scenario.model_copy(update={"hidden": hidden})
        return episode.model_copy(update={"scenario": scenario})

    def describe(self, action: Json) -> str:
        return actions.describe(action)

    def instructions(self, brief: Json) -> str:
        return tool_calls.instructions(brief)

    def tools(self, brief: Json | None) -> list[Json]:
        return tool_calls.listings(brief or {"required_fields": list(LABELS), "is_shift": True})

    def compact_instructions(self, brief: Json) -> str:
        return tool_calls.task_in_words(brief)

    def compact_observation(self, brief: Json, observation: Json) -> Json:
        if "is_shift" in brief:
            return observation
        needed = ("current_email", "tool_result")
        return {name: observation[name] for name in needed if observation.get(name)}

    def steps_to_recall(self, brief: Json, steps: Sequence[Step]) -> int:
        """Outside a shift, only the look-ups for the current email matter."""
        if "is_shift" in brief:
            return len(steps)
        return sum(takewhile(bool, (not actions.labels_in(s.action) for s in reversed(steps))))

    def effect_of(self, tool_name: str) -> Effect:
        return "reads" if tool_name in TOOLS else "adds"

    def as_action(self, tool_name: str, arguments: Json) -> Json:
        return tool_calls.from_call(tool_call(tool_name, arguments))

    def as_tool_call(self, action: Json) -> tuple[str, object]:
        return tool_calls.to_call(action)

    def heuristic(self, brief: Json) -> Agent:
        return players.heuristic_for(brief)

    def random(self, brief: Json, seed: int) -> Agent:
        return players.random_player(brief, seed)

    def constants(self, task: Task, scenarios: Sequence[Scenario]) -> dict[str, Agent]:
        return players.constants(task, scenarios)

    def trial(self, request: Json, collection: Collection | None) -> Trial:
        asked = validated(GraderRequest, request)
        task = self.task_on(asked.task_id, collection)
        if asked.email_data is not None:
            email = _given_email(asked.email_data, label_set_of(task.details))
        elif asked.email_id:
            email = find_email(collection or built_in_mail(), asked.email_id)
            if email["split"] == "test":
                raise ForbiddenError("The grader does not score the test split.")
        else:
            raise InvalidInputError("Give email_id, or a labelled email as email_data.")
        if task is SHIFT:
            raise InvalidInputError("A shift is scored as a whole. Grade one email with task 3.")
        logic = _OWN_LABELS if has_own_labels(task.details) else _IN_ORDER
        scenario = logic.scenario_of(task, [email], 0, asked.collection)
        if not scenario.hidden["gold"]:
            fields = ", ".join(task.details["required_fields"])
            raise InvalidInputError(
                f"Task {task.task_id} needs an email with gold for {fields}. "
                "Mail that is out for labelling has none until it is published."
            )
        return Trial(scenario, [asked.action])

    def schemas(self, brief: Json) -> Json:
        observation = Observation.model_json_schema()
        return {
            "action": actions.schema(brief),
            "observation": observation,
            "reset_observation": observation,
        }

    def grader_schema(self) -> Json:
        return GraderRequest.model_json_schema()

    def sample_action(self, brief: Json) -> Json:
        if not has_own_labels(brief):
            return dict(_SAMPLE)
        return {field.name: field.names[0] for field in label_set_of(brief).fields}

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


def _given_email(given: Json, label_set: LabelSet) -> Json:
    known = {k: v for k, v in given.items() if k in Email.model_fields and not label_set.find(k)}
    labels = {
        f.name: f.value(given[f.name]).name
        for f in label_set.fields
        if normalised(given.get(f.name)) is not None
    }
    return validated(Email, {"email_id": "given", **known}).model_dump(mode="json") | labels
