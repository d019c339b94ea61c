"""An agent's suggestion for an item that is being labelled."""

from envcore.annotation.projects import item_labelling
from envcore.core.data import Json
from envcore.core.engine import Engine
from envcore.core.episode import LABELLING, Episode
from envcore.core.scenario import Scenario
from envcore.evaluation.agents.catalogue import players_of
from envcore.evaluation.agents.player import AgentError, Player, ask
from envcore.runtime.service import EpisodeService
from envcore.runtime.session import new_engine
from envcore.store.annotation import label_log
from envcore.store.annotation.items import ProjectItem
from envcore.store.annotation.projects import Project


def for_email(service: EpisodeService, project: Project, item: ProjectItem) -> Json:
    """The agent plays the email, look-ups and all, with no gold behind it."""
    if kept := _kept(project, item):
        return kept
    labelling = item_labelling()
    options = {"collection": project.name, labelling.columns[0]: item.key, "seed": item.number}
    fresh = new_engine(project.env, options, service.store, LABELLING)
    scenario = fresh.env.logic(fresh.episode.scenario.task_id).with_gold(
        fresh.episode.scenario, None
    )
    engine, player = (
        Engine(fresh.env, scenario, fresh.episode.rules),
        _player(service, project, scenario),
    )
    while engine.episode.is_open and (turn := ask(player, engine.episode)).action:
        engine.step(turn.action, turn.by)
        if labels := labelling.labels_in(turn.action):
            return _keep(service, project, item, labels)
    raise AgentError(f"{player.name} gave no labels.")


def for_step(service: EpisodeService, project: Project, item: ProjectItem, before: Episode) -> Json:
    if kept := _kept(project, item):
        return kept
    turn = ask(_player(service, project, before.scenario), before)
    if turn.action is None:
        raise AgentError(f"{_agent(project)} gave no action.")
    return _keep(service, project, item, turn.action)


def _player(service: EpisodeService, project: Project, scenario: Scenario) -> Player:
    return players_of(_agent(project), service.store, scenario.collection, env=scenario.env)(0)


def _agent(project: Project) -> str:
    if project.settings.suggest is None:
        raise AgentError("Suggestions are switched off in this project.")
    return project.settings.suggest


def _kept(project: Project, item: ProjectItem) -> Json | None:
    """A model is asked once for each item, and everyone sees the same."""
    is_current = item.suggestion and item.suggestion["agent"] == _agent(project)
    return item.suggestion if is_current else None


def _keep(service: EpisodeService, project: Project, item: ProjectItem, action: Json) -> Json:
    item.suggestion = {"agent": _agent(project), "action": action}
    with label_log.writing(service.store.database, project) as writer:
        writer.keep_suggestion(item.key, item.suggestion)
    return item.suggestion
