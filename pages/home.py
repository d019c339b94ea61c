"""Home: what this is, one click to start, and what has been played."""

import streamlit as st

from envcore import registry
from envcore.ui import words
from envcore.ui.context import desk
from envcore.ui.episodes import episode_table
from envcore.ui.markup import show, table, tag
from envcore.ui.shell import once
from envcore.ui.starting import start

listings = desk().store.listings
recent = listings.recent(8)
latest = next((episode for episode in recent if episode.step_count), None)

st.title("Playthrough", anchor=False)
show(
    tag(
        "div.lead",
        "Play the same episodes as your agents, and see why each step earned its reward.",
    )
)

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

left, right = st.columns([2, 1], gap="large")
with left:
    st.subheader("Recent episodes", anchor=False)
    show(episode_table(recent))
with right:
    st.subheader("Leaderboard", anchor=False)
    tasks = {
        words.task_title(env.name, task.task_id): (env.name, task.task_id, task.rules)
        for env in registry.environments()
        for task in env.tasks
        if task.graded
    }
    first = words.task_title(registry.DEFAULT, registry.environment(registry.DEFAULT).default_task)
    title = st.selectbox(
        "Task",
        tasks,
        list(tasks).index(first),
        key="task",
        bind="query-params",
        label_visibility="collapsed",
    )
    if standings := listings.leaderboard(*tasks[title]):
        headings = ("Player", "Episodes", "Success", "Mean score")
        rows = (
            (
                row.player,
                f"{row.episodes:,}",
                f"{row.success_rate:.0%}",
                words.score(row.mean_score),
            )
            for row in standings[:10]
        )
        show(table(headings, rows, numeric=headings[1:]))
        st.caption("Built-in data, any seed. Forks, assisted and imported episodes do not count.")
    else:
        st.caption("Nobody has finished this task yet. Play it to be the first.")
