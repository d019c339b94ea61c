"""The parts of the Replay page."""

import re

import streamlit as st

from envcore.core.data import Json, content_hash
from envcore.core.episode import Episode
from envcore.core.rerun import Verdict, why_not_runnable
from envcore.formats.episode_file import export_episodes
from envcore.ui import charts, context, words
from envcore.ui.components import chart, component
from envcore.ui.episodes import heading
from envcore.ui.frames import frames_near, last_position
from envcore.ui.labelling.publishing import regrade_offer
from envcore.ui.markup import Content, Tone, link, notice, show, tag
from envcore.ui.starting import take_over
from envcore.ui.views import View

_VERDICT_TONES: dict[str, Tone] = {"verified": "good", "diverged": "bad", "skipped": "warn"}
_FORKS_LISTED = 8
_PLAYER = tag(
    "div",
    tag("div.transport"),
    tag(
        "div.stage",
        tag(
            "div", tag("div.world"), tag("div.timeline", tag("div.plot"), tag("div.timeline-mark"))
        ),
        tag("div.details"),
    ),
)


def toolbar(episode: Episode, view: View) -> Json:
    """Returns the view's own display options."""
    desk = context.desk()
    with st.container(horizontal=True, vertical_alignment="center"):
        show(heading(episode))
        options = view.frame_options(episode)
        regrade_offer(episode, view)
        verify = st.button("Verify", icon=":material/verified:", help="Run the actions again.")
        st.download_button(
            "Download",
            lambda: "".join(export_episodes(desk.store, [episode.id])),
            f"episode-{re.sub(r'[^A-Za-z0-9-]', '_', episode.id[:12])}.jsonl",
            "application/jsonl",
            on_click="ignore",
            icon=":material/download:",
        )
        resumable = episode.is_open and episode.header.channel == context.CHANNEL
        if resumable and st.button("Continue playing", icon=":material/play_arrow:"):
            st.switch_page("pages/play.py", query_params={"episode": episode.id})
    with st.empty():
        if verify:
            _show_verdict(episode, desk.verify(episode.id))
    return options


def player(episode: Episode, view: View, options: Json) -> None:
    asked = st.session_state.get("player-view", {}).get("frames_near")
    in_url = re.fullmatch(r"[0-9]{1,9}", st.query_params.get("step", ""))
    position = asked or (int(in_url[0]) if in_url else 1)
    has_rewards = any(step.components for step in episode.steps)
    figure = charts.timeline(episode.steps) if has_rewards else None
    data = {
        "episode": episode.id,
        # Frames of another edition are out of date.
        "edition": content_hash([episode.id, len(episode.steps), episode.status, options]),
        "steps": len(episode.steps),
        "last": last_position(episode),
        "mistakes": [step.index + 1 for step in episode.steps if step.has_mistake],
        "obstacle": why_not_runnable(context.desk().episode(episode.id)),
        "chart": chart(figure, "Reward components of each step, with the running total"),
        "frames": frames_near(episode, position, view, options, _forks(episode)),
        # Each request gets data that differs, and so an update, even if its frames do not.
        "asked": asked,
    }
    result = component("player", _PLAYER, "plot")(
        key="player-view",
        data=data,
        on_frames_near_change=lambda: None,
        on_take_over_change=lambda: None,
    )
    if result.take_over:
        take_over(episode.id, result.take_over - 1)


@st.fragment(run_every=0.5)
def follow(episode: Episode) -> None:
    """Redraw the page whenever an open episode moves on."""
    if not context.desk().store.episodes.is_current(episode):
        st.rerun()


def _show_verdict(episode: Episode, verdict: Verdict) -> None:
    there = link("Go there", "replay", episode=episode.id, step=verdict.step or 1)
    notice(
        tag("b", f"{verdict.outcome.capitalize()}. "),
        f"{verdict.message} ",
        there if verdict.step else None,
        tone=_VERDICT_TONES[verdict.outcome],
    )


def _forks(episode: Episode) -> Content:
    forks = context.desk().store.listings.recent(_FORKS_LISTED, parent_id=episode.id)
    return [
        tag(
            "div.quiet",
            link(f"Fork at step {(fork.fork_step or 0) + 1}", "replay", episode=fork.id),
            f" by {fork.player}, score {words.score(fork.score)}",
        )
        for fork in forks
    ]
