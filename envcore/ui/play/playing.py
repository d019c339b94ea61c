"""The parts of the Play page."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from envcore.core.data import Json
from envcore.core.episode import Episode, is_challenge
from envcore.ui.play import assisting, challenge, follow_ups, move_route, reward_panel
from envcore.ui.play.saving import offer_to_save
from envcore.ui.play.starting import start
from envcore.ui.replay.details import score_explained
from envcore.ui.shared import context, endings, rewards, words
from envcore.ui.shared.episodes import heading
from envcore.ui.shared.markup import notice, show, tag
from envcore.ui.shared.shell import once
from envcore.ui.views import View

_UNMARKED = "episode shown as unassisted"


def toolbar(episode: Episode, view: View) -> None:
    st.session_state[_UNMARKED] = None if episode.assisted else episode.id
    with st.container(horizontal=True, vertical_alignment="center"):
        show(heading(episode))
        with once("toolbar"):
            guidelines_button(view, episode)
            if episode.is_open:
                if not is_challenge(episode.header.run_id):
                    with st.container(key="agent-controls", horizontal=True, width="content"):
                        assisting.controls(episode)
                with st.popover("Stop"):
                    st.caption("The episode is scored as it stands.")
                    st.button("End it here", on_click=_stop, args=(episode.id,), type="primary")


def guidelines_button(view: View, episode: Episode, own: str = "") -> None:
    """`own` is a user's text, shown above the environment's."""
    if st.button("Guidelines", icon=":material/menu_book:", type="tertiary", shortcut="G"):
        _guidelines(view, episode, own)


def columns() -> Sequence[DeltaGenerator]:
    """For the world, an agent's proposal, and the reward. Made once, not at every step."""
    world, side = st.columns([7, 3], gap="medium")
    return world, side.container(key="proposal"), side


@st.fragment
def board(
    episode_id: str,
    view: View,
    world: DeltaGenerator,
    proposal: DeltaGenerator,
    reward: DeltaGenerator,
) -> None:
    """An open episode. A move redraws only this, and the whole page when there is more to say."""
    episode = context.service().view(episode_id)
    count = len(episode.steps)
    lacks_mark = episode.assisted and st.session_state.get(_UNMARKED) == episode.id
    if not episode.is_open or lacks_mark or context.error_has_changed(count):
        st.rerun()
    tab, helper = move_route.this_tab(), assisting.assistant(episode.id)
    tab.shows(episode)
    tab.needs_a_rerun = context.shows_an_error() or helper.has_a_part_in(count)
    with world, tab.drawing_parts():
        if tab.needs_a_rerun:
            view.play(episode, _move, assisting.take_draft())
        else:
            view.play_directly(episode, _move, assisting.take_draft(), tab.address)
    with proposal:
        assisting.panel(episode, view)
        follow_ups.offer(episode, view, _move)
    with reward:
        reward_panel.draw(episode, view)


def ending(episode: Episode, view: View) -> None:
    result, _, reward = columns()
    with result:
        _result(episode, view)
    with reward:
        reward_panel.draw(episode, view)


def _result(episode: Episode, view: View) -> None:
    scenario = episode.scenario
    if episode.status in ("errored", "interrupted"):
        notice(tag("b", f"{episode.status.capitalize()}. "), episode.end_reason, tone="warn")
    elif episode.result.score is None:
        is_paid = any(step.scored_reward is not None for step in episode.steps)
        total = f" Its rewards add up to {words.number(episode.total_reward)}."
        show(endings.why_it_ended(episode))
        if (success := episode.result.success) is None:
            notice("This episode has no score, as nothing graded it.", total * is_paid)
        else:
            said = tag("b", "It is a success." if success else "It is not a success.")
            notice(said, total * is_paid, tone="good" if success else "warn")
    else:
        whole = context.service().episode(episode.id)
        show(
            tag(
                "div.stack",
                rewards.scoreboard(whole),
                endings.why_it_ended(episode),
                score_explained(whole, view),
            )
        )
    challenge.place(episode)
    with once("ending"):
        if st.button("Replay it", type="primary", icon=":material/history:"):
            st.switch_page("pages/replay.py", query_params={"episode": episode.id})
        if st.button("Play another", icon=":material/play_arrow:"):
            options = scenario.model_dump(include={"task_id", "split", "collection"})
            options = scenario.brief.get("reset", options | {"rules": episode.rules.name})
            start(scenario.env, **{**options, "feedback": scenario.feedback})
        if st.button("Choose another task", type="tertiary"):
            st.switch_page("pages/play.py")
    offer_to_save(episode)
    show(view.summary(episode))


@st.dialog("Guidelines", width="medium", position="right")
def _guidelines(view: View, episode: Episode, own: str) -> None:
    if own:
        show(tag("div.notice.accent.typed", own))
    view.show_guidelines(episode.scenario.task_id, episode.scenario.brief)


def _move(episode_id: str, expected: int, action: Json) -> None:
    with context.reported():
        by = assisting.assistant(episode_id).attribution(expected)
        context.service().move(episode_id, action, expected, by)


def _stop(episode_id: str) -> None:
    with context.reported():
        context.service().stop(episode_id)
