"""The parts of the Replay page. The position is the step on show, counted from 1."""

import re
import time

import streamlit as st

from envcore.core.episode import Episode
from envcore.core.rerun import why_not_runnable
from envcore.formats.episode_file import export_episodes
from envcore.ui import charts, context, rewards, words
from envcore.ui.episodes import heading
from envcore.ui.markup import Content, Tone, link, notice, show, tag
from envcore.ui.shell import once
from envcore.ui.starting import take_over
from envcore.ui.views import View

AUTOPLAY_SECONDS = 2.0

_VERDICT_TONES: dict[str, Tone] = {"verified": "good", "diverged": "bad", "skipped": "warn"}
_FORKS_LISTED = 8


def last_position(episode: Episode) -> int:
    """An episode that broke off has one more position: the step that nobody took."""
    return len(episode.steps) + (episode.status != "finished" or not episode.steps)


def position_in_url(episode: Episode) -> int:
    asked = st.query_params.get("step", "")
    number = int(asked) if re.fullmatch(r"[0-9]{1,9}", asked) else 1
    return min(max(number, 1), last_position(episode))


def toolbar(episode: Episode, position: int) -> None:
    desk = context.desk()
    with st.container(horizontal=True, vertical_alignment="center"):
        show(heading(episode))
        with once("toolbar"):
            verify = st.button("Verify", icon=":material/verified:")
            st.download_button(
                "Download",
                lambda: "".join(export_episodes(desk.store, [episode.id])),
                f"episode-{re.sub(r'[^A-Za-z0-9-]', '_', episode.id[:12])}.jsonl",
                "application/jsonl",
                on_click="ignore",
                icon=":material/download:",
            )
            if episode.is_open and episode.header.channel == context.CHANNEL:
                st.page_link(
                    "pages/play.py", label="Continue", query_params={"episode": episode.id}
                )
            obstacle = why_not_runnable(desk.episode(episode.id))
            if st.button(
                "Take over from here",
                type="primary",
                icon=":material/fork_right:",
                disabled=bool(obstacle),
                help=obstacle or "Play this step yourself, in a fork. This episode stays as it is.",
            ):
                take_over(episode.id, position - 1)
    with st.empty():
        if verify:
            verdict = desk.verify(episode.id)
            notice(
                tag("b", f"{verdict.outcome.capitalize()}. "),
                f"{verdict.message} ",
                link("Go there", "replay", episode=episode.id, step=verdict.step)
                if verdict.step
                else None,
                tone=_VERDICT_TONES[verdict.outcome],
            )


def transport(episode: Episode, position: int) -> None:
    last = last_position(episode)
    playing = st.session_state.get("autoplay") == episode.id and position < last
    if not playing:
        st.session_state.pop("autoplay", None)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Back", on_click=_shift, args=(episode, -1), shortcut="Left")
        st.button(
            "Pause" if playing else "Autoplay",
            key="autoplay-button",
            on_click=_toggle_autoplay,
            args=(episode,),
            shortcut="Space",
            width=150,
        )
        st.button("Next", on_click=_shift, args=(episode, 1), shortcut="Right")
        if last > 1:
            st.session_state["position"] = position
            st.slider(
                "Step",
                1,
                last,
                key="position",
                format="step %d",
                on_change=lambda: _go(st.session_state["position"]),
                label_visibility="collapsed",
            )
        mistakes = sum(step.has_mistake for step in episode.steps)
        st.button(
            "Next mistake" if mistakes else "No mistakes",
            key="next-mistake",
            on_click=_to_next_mistake,
            args=(episode,),
            shortcut="M",
            disabled=not mistakes,
        )


def step_details(episode: Episode, position: int, view: View) -> None:
    if position > len(episode.steps):
        waiting = episode.is_open
        state = (
            "Nobody has taken this step yet." if waiting else "The episode ended before this step."
        )
        notice(state, f" {episode.end_reason}" if episode.end_reason else None)
        show(_forks(episode))
        return
    step = episode.steps[position - 1]
    parts = (rewards.headline(episode, step), view.feedback(episode, step), rewards.reasons(step))
    show(tag("div.stack", parts, _forks(episode)))
    raw = st.expander("This step as JSON", key="raw-step", on_change="rerun", type="compact")
    if raw.open:
        raw.json(step.model_dump(mode="json", exclude={"snapshot"}), expanded=2)


def reward_chart(episode: Episode, position: int) -> None:
    if any(step.components for step in episode.steps):
        description = "Reward components of each step, with the running total"
        figure = charts.timeline(episode.steps, position)
        charts.draw(figure, key="timeline", height=230, description=description)


def keep_moving(episode: Episode) -> None:
    """Advance while autoplay is on, and follow an episode that is still being played."""
    if st.session_state.get("autoplay") == episode.id or episode.is_open:
        st.fragment(_tick, run_every=0.5)(episode)


def _tick(episode: Episode) -> None:
    due = time.monotonic() - st.session_state.get("moved_at", 0.0) >= AUTOPLAY_SECONDS
    if st.session_state.get("autoplay") == episode.id and due:
        _shift(episode, 1)
        st.rerun()
    if episode.is_open and not context.desk().store.episodes.is_current(episode):
        if position_in_url(episode) >= len(episode.steps):
            _go(max(1, len(context.desk().episode(episode.id).steps)))
        st.rerun()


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


def _go(position: int) -> None:
    st.query_params["step"] = str(position)
    st.session_state["moved_at"] = time.monotonic()


def _shift(episode: Episode, by: int) -> None:
    _go(min(max(position_in_url(episode) + by, 1), last_position(episode)))


def _to_next_mistake(episode: Episode) -> None:
    """After the last mistake comes the first."""
    _go(episode.next_mistake(position_in_url(episode)) or episode.next_mistake(0) or 1)


def _toggle_autoplay(episode: Episode) -> None:
    if st.session_state.pop("autoplay", None) != episode.id:
        st.session_state["autoplay"] = episode.id
        position = position_in_url(episode)
        _go(position if position < last_position(episode) else 1)
