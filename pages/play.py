"""Play: choose an episode, or play the one in the URL."""

import streamlit as st

from envcore import registry
from envcore.runtime.service import why_not_runnable
from envcore.ui.home.demo import follow_demo
from envcore.ui.play import assisting, playing
from envcore.ui.play.starting import choose_environment, start_form
from envcore.ui.shared import context
from envcore.ui.shared.markup import link, notice
from envcore.ui.views import view_of

episode_id = st.query_params.get("episode")
if not episode_id:
    st.header("Play", anchor=False)
    last = st.session_state.get("playing", "")
    if any(row.status == "open" for row in context.service().store.listings.named([last])):
        notice("You have an episode in play. ", link("Continue it.", "play", episode=last))
    form, guide = st.columns([2, 3], gap="large")
    with form:
        env = choose_environment()
        task = start_form(env)
    with guide.container(height=560):
        view_of(env.name).show_guidelines(task.task_id, task.details)
    st.stop()

context.service().caller.require_control(context.service().last_known(episode_id))
# Read first: an agent that finishes while the page is drawn must still cause a redraw.
job = assisting.assistant(episode_id).job
episode = context.service().view(episode_id)
if not registry.is_playable(episode.scenario.env):
    why = why_not_runnable(context.service().last_known(episode_id))
    notice(why, " ", link("Open it in Replay.", "replay", episode=episode.id))
    st.stop()
if episode.header.channel != context.CHANNEL:
    way_on = link("Watch it in Replay, or take over in a fork.", "replay", episode=episode.id)
    notice("This episode was not started in the dashboard. ", way_on)
    st.stop()

# After a refresh, the episode is all that remembers who is playing.
st.session_state.setdefault("player", episode.header.player)
st.session_state["playing"] = episode.id
view = view_of(episode.scenario.env)
playing.toolbar(episode, view)
follow_demo(episode)
if episode.is_open:
    playing.board(episode.id, view, *playing.columns())
    if job:
        assisting.follow(episode, job)
else:
    playing.ending(episode, view)
