"""An agent's suggestion for a case that is being labelled."""

from envcore import registry
from envcore.agents.catalogue import players_of
from envcore.agents.player import AgentError, ask
from envcore.core.data import Json
from envcore.core.engine import Engine
from envcore.core.episode import Episode
from envcore.inbox.models import LABELS
from envcore.inbox.tasks import find_email, inbox_scenario
from envcore.play.desk import Desk
from envcore.store import ledger
from envcore.store.cases import Case
from envcore.store.projects import Project


def for_email(desk: Desk, project: Project, case: Case) -> Json:
    """The agent plays the one email, look-ups and all, with no gold behind it."""
    if kept := _kept(project, case):
        return kept
    env = registry.environment(project.env)
    task = env.task(3)
    email = find_email(desk.store.collections.get(project.env, project.name), case.key)
    scenario = env.with_gold(inbox_scenario(task, [email], case.number, project.name), None)
    engine, player = (
        Engine(env, scenario, env.rules(task)),
        players_of(_agent(project), desk.store)(0),
    )
    while engine.episode.is_open and (turn := ask(player, engine.episode)).action:
        engine.step(turn.action, turn.by)
        if labels := {field: turn.action[field] for field in LABELS if field in turn.action}:
            return _keep(desk, project, case, labels)
    raise AgentError(f"{player.name} gave no labels.")


def for_step(desk: Desk, project: Project, case: Case, before: Episode) -> Json:
    if kept := _kept(project, case):
        return kept
    turn = ask(players_of(_agent(project), desk.store)(0), before)
    if turn.action is None:
        raise AgentError(f"{_agent(project)} gave no action.")
    return _keep(desk, project, case, turn.action)


def _agent(project: Project) -> str:
    if project.settings.suggest is None:
        raise AgentError("Suggestions are switched off in this project.")
    return project.settings.suggest


def _kept(project: Project, case: Case) -> Json | None:
    """A model is asked once for each case, and everyone sees the same."""
    is_current = case.suggestion and case.suggestion["agent"] == _agent(project)
    return case.suggestion if is_current else None


def _keep(desk: Desk, project: Project, case: Case, action: Json) -> Json:
    case.suggestion = {"agent": _agent(project), "action": action}
    with ledger.writing(desk.store.database, project) as book:
        book.keep_suggestion(case.key, case.suggestion)
    return case.suggestion
