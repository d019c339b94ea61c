"""Starting a batch run."""

from collections.abc import Mapping

import streamlit as st

from envcore import registry
from envcore.core.contract.environment import Environment
from envcore.core.data import Json, validated
from envcore.core.scenario import MAX_SEED, SPLITS
from envcore.evaluation.agents.catalogue import full_name, is_model
from envcore.evaluation.runs.batch import Batch, Plan
from envcore.runtime.stored_data import find_collection_task
from envcore.store.episodes.runs import Outline
from envcore.ui.play import assisting
from envcore.ui.runs import progress
from envcore.ui.runs.model_form import model_form, show_connection
from envcore.ui.shared import context, models
from envcore.ui.shared.markup import notice, show, tag
from envcore.ui.shared.shell import once
from envcore.ui.views import view_of

_MOST_EPISODES = 100_000


def new_run(env_name: str, outlines: Mapping[str, Outline]) -> None:
    if not isinstance(env := registry.reader(env_name), Environment):
        notice("These logs cannot be played here. Choose an environment above.")
        return
    form, watch = st.columns(2, gap="large")
    with form:
        _form(env)
    with watch:
        progress.all_runs(env.name, outlines)


def _form(env: Environment) -> None:
    store = context.service().store
    cells = [*st.columns([2, 1]), *st.columns(3), *st.columns(4)]
    models.await_listings()
    collections = [summary.name for summary in store.collections.summaries(env.name)]
    collection = cells[6].selectbox("Collection", collections, None, placeholder="Built-in")
    own = find_collection_task(store, env, collection)
    agents = list(dict.fromkeys([*assisting.offered_agents(env.name, collection), *env.agents]))
    tasks = {task.name: task.task_id for task in ([own] if own else env.graded_tasks)}
    about = "Choose one, or type a model's name." if models.are_offered() else None
    chosen = cells[0].selectbox(
        "Agent", agents, key="run-agent", accept_new_options=bool(about), help=about
    )
    agent = models.agent_named(chosen or agents[0], agents)
    task = cells[1].selectbox("Task to play", tasks, None, placeholder=own.name if own else "All")
    counts = {
        "episodes": cells[2].number_input("Scenarios", 1, _MOST_EPISODES, 100),
        "seed": cells[3].number_input("First seed", 0, MAX_SEED - _MOST_EPISODES, 0),
        "repeats": cells[4].number_input("Tries at each", 1, 100, 1),
    }
    most_steps = cells[8].number_input(
        "Steps at most", 1, 1_000_000, None, placeholder="The task's"
    )
    rules = list(env.rules_for(own or env.task(None), store.rules(env.name)))
    options = {
        "split": cells[5].selectbox("Split to play", SPLITS, None, placeholder="train"),
        "collection": collection,
        "rules": cells[7].selectbox("Rules", rules, None, placeholder="The task's"),
        **view_of(env.name).reset_options(env.task(None)),
    }
    settings = model_form(agent) if is_model(agent) else None
    with once("run"):
        starts = st.button("Start the run", type="primary", icon=":material/play_arrow:")
        tests = settings and st.button("Test the connection")
    if settings and tests:
        show_connection(agent, settings)
    if starts:
        with context.noticed():
            plan: Json = {
                "env": env.name,
                "agent": full_name(agent),
                "task_id": tasks.get(task or ""),
            }
            plan |= {**counts, "max_steps": most_steps, "options": options}
            checked = validated(Plan, {**plan, "model": settings() if settings else None})
            progress.begin(Batch.create(context.service(), checked).run_id)
    for problem in models.problems():
        show(tag("div.quiet", problem))
