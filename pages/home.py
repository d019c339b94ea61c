"""Home: what this is, one click to start, and what has been played."""

import streamlit as st

from envcore import registry
from envcore.store.selection import Selection
from envcore.ui import words
from envcore.ui.context import desk, remember_player
from envcore.ui.demo import start_demo
from envcore.ui.episodes import episode_table
from envcore.ui.leaderboard import leaderboard
from envcore.ui.markup import address_of, show, tag
from envcore.ui.shell import once
from envcore.ui.starting import start

listings = desk().store.listings
recent = listings.recent(8)
latest = next((episode for episode in recent if episode.step_count), None)

title, demo = st.columns([3, 2], vertical_alignment="bottom")
with title:
    st.title("Playthrough", anchor=False)
    lead = "Play the same episodes as your agents, and see why each step earned its reward."
    show(tag("div.lead", lead))
with demo.container(horizontal=True, horizontal_alignment="right"):
    known = st.session_state.get("player", "")
    name = st.text_input(
        "Your name", known, 60, placeholder="Your name", label_visibility="collapsed", width=170
    )
    if once("demo").button("You against the agent", type="primary", icon=":material/swords:"):
        remember_player(name)
        start_demo()

with st.grid(len(registry.PACKAGES) + 3, border=True):
    for env in registry.environments():
        with st.container(height="stretch", vertical_alignment="distribute"):
            show(tag("div.title", env.title), tag("div.quiet", env.description))
            if once(env.name).button(
                "Play now", key=f"play-{env.name}", type="primary", icon=":material/play_arrow:"
            ):
                start(env.name)
    with st.container(height="stretch", vertical_alignment="distribute"):
        about = "Give gold labels by keyboard, alone or as a team."
        show(tag("div.title", "Label"), tag("div.quiet", about))
        if st.button("Start labelling", icon=":material/label:"):
            st.switch_page("pages/label.py")
    with st.container(height="stretch", vertical_alignment="distribute"):
        about = "Step through any episode, find the mistake, and take over from there."
        show(tag("div.title", "Inspect"), tag("div.quiet", about))
        if (
            st.button("Replay the latest", icon=":material/history:", disabled=not latest)
            and latest
        ):
            st.switch_page("pages/replay.py", query_params={"episode": latest.id})
    with st.container(height="stretch", vertical_alignment="distribute"):
        about = "Import your own data, with or without gold labels, and play it."
        show(tag("div.title", "Bring your own"), tag("div.quiet", about))
        if st.button("Open the Library", icon=":material/upload:"):
            st.switch_page("pages/library.py")

left, right = st.columns([3, 2], gap="large")
with left:
    st.subheader("Recent episodes", anchor=False)
    show(episode_table(recent))
with right:
    st.subheader("Leaderboard", anchor=False)
    tasks = {
        words.task_title(env.name, task.task_id): (env.name, str(task.task_id))
        for env in registry.environments()
        for task in env.graded_tasks
    }
    first = words.task_title(registry.DEFAULT, registry.environment(registry.DEFAULT).default_task)
    chosen = st.selectbox(
        "Task",
        tasks,
        list(tasks).index(first),
        key="task",
        bind="query-params",
        label_visibility="collapsed",
    )
    env_name, task_id = tasks[chosen]
    leaderboard(
        Selection(env_name, task_id),
        lambda player: address_of("runs", env=env_name, task=task_id, player=player),
    )
