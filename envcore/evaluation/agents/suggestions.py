"""An agent's suggestion for a case that is being labelled."""

from envcore.core.data import Json
from envcore.core.engine import Engine
from envcore.core.episode import LABELLING, Episode
from envcore.core.scenario import Scenario
from envcore.envs.email.actions import labels_in
from envcore.evaluation.agents.catalogue import players_of
from envcore.evaluation.agents.player import AgentError, Player, ask
from envcore.runtime.service import Desk
from envcore.runtime.session import new_engine
from envcore.store.annotation import label_log
from envcore.store.annotation.items import Case
from envcore.store.annotation.projects import Project


def for_email(desk: Desk, project: Project, case: Case) -> Json:
    """The agent plays the email, look-ups and all, with no gold behind it."""
    if kept := _kept(project, case):
        return kept
    options = {"collection": project.name, "email_id": case.key, "seed": case.number}
    dealt = new_engine(project.env, options, desk.store, LABELLING)
    scenario = dealt.env.with_gold(dealt.episode.scenario, None)
    engine, player = (
        Engine(dealt.env, scenario, dealt.episode.rules),
        _player(desk, project, scenario),
    )
    while engine.episode.is_open and (turn := ask(player, engine.episode)).action:
        engine.step(turn.action, turn.by)
        if labels := labels_in(turn.action):
            return _keep(desk, project, case, labels)
    raise AgentError(f"{player.name} gave no labels.")


def for_step(desk: Desk, project: Project, case: Case, before: Episode) -> Json:
    if kept := _kept(project, case):
        return kept
    turn = ask(_player(desk, project, before.scenario), before)
    if turn.action is None:
        raise AgentError(f"{_agent(project)} gave no action.")
    return _keep(desk, project, case, turn.action)


def _player(desk: Desk, project: Project, scenario: Scenario) -> Player:
    return players_of(_agent(project), desk.store, scenario.collection)(0)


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
    with label_log.writing(desk.store.database, project) as book:
        book.keep_suggestion(case.key, case.suggestion)
    return case.suggestion
