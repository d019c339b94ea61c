"""Starting a batch run, and watching those that this server plays."""

import streamlit as st

from envcore import registry
from envcore.agents.background import BackgroundRun
from envcore.agents.batch import Batch, Plan
from envcore.core.data import validated
from envcore.core.environment import Environment
from envcore.core.scenario import MAX_SEED, SPLITS
from envcore.play.shelf import find_collection_task
from envcore.store.runs import Outline
from envcore.ui import assisting, context
from envcore.ui.markup import link, notice, show, tag
from envcore.ui.runs.filters import run_title
from envcore.ui.shell import once
from envcore.ui.views import view_of

_MOST_EPISODES = 100_000
# The server's, not the visitor's, so that a refresh finds them.
_runs: dict[str, BackgroundRun] = {}


def new_run(env_name: str) -> None:
    if not isinstance(env := registry.reader(env_name), Environment):
        notice("These logs cannot be played here. Choose an environment above.")
        return
    form, watch = st.columns(2, gap="large")
    with form:
        _form(env)
    with watch:
        is_busy = any(run.is_running for run in _runs.values())
        st.fragment(_progress, run_every=0.5 if is_busy else None)(is_busy)


def _form(env: Environment) -> None:
    store, cells = context.desk().store, [cell for _ in range(3) for cell in st.columns(3)]
    collections = [summary.name for summary in store.collections.summaries(env.name)]
    collection = cells[6].selectbox("Collection", collections, None, placeholder="Built-in")
    own = find_collection_task(store, env, collection)
    agents = list(dict.fromkeys([*assisting.offered_agents(env.name, collection), *env.agents]))
    tasks = {task.name: task.task_id for task in ([own] if own else env.graded_tasks)}
    agent = cells[0].selectbox("Agent", agents)
    task = cells[1].selectbox("Task to play", tasks, None, placeholder=own.name if own else "All")
    counts = {
        "episodes": cells[2].number_input("Scenarios", 1, _MOST_EPISODES, 100),
        "seed": cells[3].number_input("First seed", 0, MAX_SEED - _MOST_EPISODES, 0),
        "repeats": cells[4].number_input("Tries at each", 1, 100, 1),
    }
    rules = list(env.rules_for(own or env.task(None), store.rules(env.name)))
    options = {
        "split": cells[5].selectbox("Split to play", SPLITS, None, placeholder="train"),
        "collection": collection,
        "rules": cells[7].selectbox("Rules", rules, None, placeholder="The task's"),
        **view_of(env.name).reset_options(env.task(None)),
    }
    if once("run").button("Start the run", type="primary", icon=":material/play_arrow:"):
        plan = {"env": env.name, "agent": agent, "task_id": tasks.get(task or ""), **counts}
        with context.noticed():
            _begin(
                Batch.create(context.desk(), validated(Plan, {**plan, "options": options})).run_id
            )


def _begin(run_id: str) -> None:
    if run_id not in _runs or not _runs[run_id].is_running:
        _runs[run_id] = BackgroundRun(Batch(context.desk(), run_id))


def _progress(was_busy: bool) -> None:
    if was_busy != any(run.is_running for run in _runs.values()):
        st.rerun()
    if not _runs:
        st.caption("A run goes on in the server, so you can leave this page.")
    for run_id, run in reversed(list(_runs.items())):
        batch = run.batch
        state = "playing" if run.is_running else "cancelled" if run.is_cancelled else "halted"
        state = "finished" if batch.ended == batch.size else state
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            title = run_title(Outline.of_plan(run_id, batch.plan.model_dump()))
            show(
                tag(
                    "div.stack",
                    link(title, "runs", env=batch.plan.env, run=run_id),
                    tag("div.meter", tag("div", style=f"width:{batch.ended / batch.size:.1%}")),
                    tag("div.quiet", f"{batch.ended:,} of {batch.size:,}, {state}. ", run.error),
                    (tag("div.quiet", caution) for caution in batch.cautions()),
                )
            )
            if run.is_running:
                st.button("Cancel", on_click=run.cancel, key=f"cancel-{run_id}")
            elif state != "finished":
                st.button("Resume", on_click=_begin, args=(run_id,), key=f"resume-{run_id}")
