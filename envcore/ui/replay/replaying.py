"""The parts of the Replay page."""

from functools import partial

import streamlit as st

from envcore.core.data import Json, content_hash
from envcore.core.episode import Episode
from envcore.core.rerun import Verdict
from envcore.runtime.service import why_not_runnable
from envcore.ui.play.starting import take_over
from envcore.ui.replay import keeping, stage
from envcore.ui.replay.details import Details, score_explained
from envcore.ui.replay.frames import PLAYER, frames, near, outline, timeline
from envcore.ui.replay.model_calls import request_link
from envcore.ui.review.publishing import regrade_offer
from envcore.ui.shared import address, context, words
from envcore.ui.shared.components import chart, component
from envcore.ui.shared.episodes import heading, label_link
from envcore.ui.shared.markup import Content, Tone, link, notice, show, tag
from envcore.ui.shared.shell import present
from envcore.ui.views import View

_VERDICT_TONES: dict[str, Tone] = {"verified": "good", "diverged": "bad", "skipped": "warn"}
_FORKS_LISTED = 8


def toolbar(episode: Episode, view: View) -> Json:
    """Returns the view's own display options."""
    service, verify = context.service(), False
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        show(heading(episode))
        if is_presenting():
            present(address.changed("replay", {"present": None}))
            return view.first_options(episode)
        options = view.frame_options(episode)
        if context.may("inspect"):
            regrade_offer(episode, view)
        resumable = (
            episode.is_open and episode.header.channel == context.CHANNEL and context.may("play")
        )
        if resumable and st.button("Continue playing", icon=":material/play_arrow:"):
            st.switch_page("pages/play.py", query_params={"episode": episode.id})
        if episode.header.origin != "foreign":
            verify = st.button("Verify", icon=":material/verified:", help="Run the actions again.")
        if st.button("Compare", icon=":material/compare_arrows:"):
            st.switch_page("pages/compare.py", query_params={"b": episode.id})
        about = "Large type and autoplay, for a projector."
        st.button("Present", on_click=address.go, args=({"present": 1},), help=about)
        if context.may("manage"):
            keeping.notes(episode)
        keeping.downloads(episode, view)
    with st.empty():
        if verify:
            _show_verdict(episode, service.verify(episode.id))
    return options


def is_presenting() -> bool:
    return "present" in st.query_params


def position_in_url() -> int:
    return address.position("step")


def player(episode: Episode, view: View, options: Json) -> None:
    asked = st.session_state.get("player-view", {}).get("frames_near")
    position = asked or position_in_url()
    presents, stored = is_presenting(), context.service().episode(episode.id)
    # Frames of another edition are out of date.
    edition = content_hash([episode.id, len(episode.steps), episode.status, options, presents])
    if st.session_state.get("outline", ("",))[0] != edition:
        about = "Reward components of each step, with the running total"
        figure = None if presents else timeline(episode)
        drawn = outline(episode, view) | {"chart": chart(figure, about)}
        st.session_state["outline"] = edition, drawn, score_explained(stored, view)
    _, whole, score = st.session_state["outline"]
    forks = _forks(episode)

    def footer(position: int) -> Content:
        return tag("div", label_link(episode, position, "Label this step")), forks

    requests = partial(request_link, episode)
    details = Details(
        episode, view, score, is_on_stage=presents, request_link=requests, footer=footer
    )
    has_transcript, positions = bool(whole["transcript"]), near(episode, position)
    data = {
        **whole,
        "edition": edition,
        "presents": presents,
        "obstacle": why_not_runnable(stored) if context.may("play") else "A viewer cannot play.",
        "frames": frames(episode, positions, view, options, details, has_transcript=has_transcript),
        # Each request gets data that differs, and so an update, even if its frames do not.
        "asked": asked,
    }
    if presents and not (episode.is_open or has_transcript):
        data["last"] = data["result"] = stage.last_position(episode)
        data["frames"][data["last"]] = stage.result_slide(stored, details)
    result = component("player", PLAYER, "plot", "stage_fit", "transport")(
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
    if not context.service().store.episodes.is_current(episode):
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
    forks = context.service().recent(_FORKS_LISTED, parent_id=episode.id)
    return [
        tag(
            "div.quiet",
            link(f"Fork at step {(fork.fork_step or 0) + 1}", "replay", episode=fork.id),
            f" by {fork.player}, {words.scored(fork.score)}. ",
            link("Compare", "compare", a=episode.id, b=fork.id),
        )
        for fork in forks
    ]
