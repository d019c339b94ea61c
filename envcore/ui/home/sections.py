"""The parts of the Home page. Each visitor is offered only what they may do."""

from collections.abc import Sequence
from typing import Literal

import streamlit as st

from envcore import registry
from envcore.annotation.projects import for_practice
from envcore.store.episodes.listings import Summary
from envcore.store.episodes.selection import Selection
from envcore.ui.home.demo import start_demo
from envcore.ui.play.starting import start
from envcore.ui.shared import context, words
from envcore.ui.shared.leaderboard import leaderboard
from envcore.ui.shared.markup import address_of, notice, show, tag
from envcore.ui.shared.shell import once


def welcome() -> None:
    if name := context.signed_in_name():
        sign_out = tag("a", "Sign out", href="sign-out", target="_self")
        who = tag("span.quiet", f"{name}, {context.service().caller.role} · ", sign_out)
        st.html(who, width="content")
    if context.may("play") and context.may("browse"):
        context.name_input(
            placeholder="Your name",
            label_visibility="collapsed",
            width=170,
            on_change=lambda: context.remember_player(st.session_state["name"]),
        )
        if once("demo").button("You against the agent", type="primary", icon=":material/swords:"):
            start_demo()


def plugin_failures() -> None:
    for why in registry.failures().values() if context.may("manage") else ():
        notice(why, tone="warn")


def ways_in(recent: Sequence[Summary]) -> None:
    for env in registry.environments() if context.may("play") else ():
        if _card(env.title, env.description, "Play now", "play_arrow", "primary"):
            start(env.name)
    about = "Give gold labels by keyboard, alone or as a team."
    if context.may("label") and _card("Label", about, "Start labelling", "label"):
        _start_labelling()
    latest = next((episode for episode in recent if episode.step_count), None)
    about = "Step through an episode, find the mistake, and take over from there."
    if latest and _card("Inspect", about, "Replay the latest", "history"):
        st.switch_page("pages/replay.py", query_params={"episode": latest.id})
    about = "Import your own data, with or without gold labels, and play it."
    if context.may("manage") and _card("Bring your own", about, "Open the Library", "upload"):
        st.switch_page("pages/library.py")


def task_leaderboard() -> None:
    st.subheader("Leaderboard", anchor=False)
    tasks = words.graded_tasks()
    default = registry.environment(registry.DEFAULT)
    first = list(tasks).index(words.task_title(default.name, default.default_task))
    chosen = st.selectbox(
        "Task", tasks, first, key="task", bind="query-params", label_visibility="collapsed"
    )
    env_name, task_id = tasks[chosen]
    leaderboard(
        Selection(env_name, str(task_id)),
        lambda player: address_of("runs", env=env_name, task=task_id, player=player),
    )


def _start_labelling() -> None:
    """Where nothing has been set up to label, a practice project is."""
    store = context.service().store
    if store.projects.all() or not context.may("manage"):
        st.switch_page("pages/label.py")
    query = {"project": for_practice(store).id, "annotator": context.player()}
    st.switch_page("pages/label.py", query_params=query)


def _card(
    title: str,
    about: str,
    action: str,
    icon: str,
    kind: Literal["primary", "secondary"] = "secondary",
) -> bool:
    with st.container(height="stretch", vertical_alignment="distribute"):
        show(tag("div.title", title), tag("div.quiet", about))
        return once(title).button(action, key=f"go-{title}", type=kind, icon=f":material/{icon}:")
