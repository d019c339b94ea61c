"""Home: what this is, one click to start, and what has been played."""

import streamlit as st

from envcore import registry
from envcore.ui.home import sections
from envcore.ui.shared import context
from envcore.ui.shared.episodes import episode_table
from envcore.ui.shared.markup import show, tag

recent = context.service().recent(8)

title, corner = st.columns([3, 2], vertical_alignment="bottom")
with title:
    st.title("Playthrough", anchor=False)
    lead = "Play the same episodes as your agents, and see why each step earned its reward."
    show(tag("div.lead", lead))
with corner.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
    sections.welcome()

sections.plugin_failures()
with st.grid(min(len(registry.environments()) + 3, 6), border=True):
    sections.ways_in(recent)

left, right = st.columns([3, 2], gap="large")
with left:
    st.subheader("Recent episodes" if context.may("browse") else "Your episodes", anchor=False)
    show(episode_table(recent) if recent else tag("p.quiet", "None yet."))
if context.may("browse"):
    with right:
        sections.task_leaderboard()
