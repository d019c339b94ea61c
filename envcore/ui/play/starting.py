"""Choosing an episode and starting it."""

import streamlit as st

from envcore import registry
from envcore.core.contract.environment import Environment
from envcore.core.data import Json
from envcore.core.scenario import MAX_SEED, SPLITS, Task
from envcore.runtime.stored_data import find_collection_task
from envcore.ui.shared import address, context
from envcore.ui.shared.shell import once
from envcore.ui.views import view_of

_FEEDBACK = {"step": "After each step", "end": "Only at the end"}


def start(env: str, /, **options: object) -> None:
    """Start an episode as this visitor, and go to it."""
    episode = context.service().start(env, {**options, "player": context.player()}, context.CHANNEL)
    st.switch_page("pages/play.py", query_params={"episode": episode.id})


def take_over(episode_id: str, kept_steps: int) -> None:
    fork = context.service().fork(episode_id, kept_steps, context.player(), context.CHANNEL)
    st.switch_page("pages/play.py", query_params={"episode": fork.id})


def choose_environment() -> Environment:
    """A link may name it as the API does, or by its title."""
    known = {env.name: env for env in context.environments()}
    asked = st.query_params.get("env", "").casefold()
    named = (e for e in known.values() if asked in (e.name.casefold(), e.title.casefold()))
    current = next(named, known[registry.DEFAULT])
    key = f"env={current.name}"
    st.segmented_control(
        "Environment",
        known,
        default=current.name,
        format_func=lambda name: known[name].title,
        required=True,
        key=key,
        on_change=lambda: address.go({"env": st.session_state[key]}),
        label_visibility="collapsed",
    )
    return current


def start_form(env: Environment) -> Task:
    # The tasks on offer depend on the collection, which stands below them.
    top, (left, right) = st.container(), st.columns(2)
    options: Json = {}
    collections = context.service().store.collections
    names = [found.name for found in collections.summaries(env.name) if context.may("use_private")]
    options["collection"] = left.selectbox(
        "Collection",
        names,
        index=None,
        placeholder="Built-in",
        disabled=not names,
        help="Import your own in the Library.",
        key=f"{env.name}_collection",
        bind="query-params",
    )
    with top:
        task = _choose_task(
            env, find_collection_task(context.service(), env, options["collection"])
        )
    options["task_id"] = task.task_id
    options["seed"] = right.number_input(
        "Seed", 0, MAX_SEED, None, placeholder="Any", help="The same seed gives the same episode."
    )
    with st.expander("More options"):
        left, right = st.columns(2)
        options["split"] = left.selectbox("Split", SPLITS, index=None, placeholder="train")
        rules = list(env.rules_for(task, context.service().rules(env.name)))
        options["rules"] = right.selectbox("Rules", rules, index=None, placeholder=task.rules)
        options["feedback"] = st.selectbox(
            "Feedback",
            _FEEDBACK,
            index=None,
            format_func=_FEEDBACK.__getitem__,
            placeholder="As the task has it",
            help="When you learn how you are doing.",
        )
        options |= view_of(env.name).reset_options(task)
    name = context.name_input(placeholder=context.GUEST)
    if once("start").button("Start", type="primary", icon=":material/play_arrow:", width=160):
        context.remember_player(name)
        with context.noticed():
            start(env.name, **options)
    return task


def _choose_task(env: Environment, only: Task | None) -> Task:
    if only:
        task = only
        st.selectbox("Task", [task.name], disabled=True)
    else:
        tasks = {task.name: task for task in env.tasks}
        default, key = list(tasks).index(env.task(None).name), f"{env.name}_task"
        task = tasks[st.selectbox("Task", tasks, default, key=key, bind="query-params")]
    st.caption(task.description)
    return task
