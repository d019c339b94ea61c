"""Labelling a scenario by playing it."""

from datetime import timedelta
from typing import Literal

import streamlit as st

from envcore.annotation.demonstrations import Demonstration
from envcore.annotation.queue import Queue
from envcore.annotation.submissions import MAX_NOTE_LENGTH
from envcore.core.episode import Episode, now
from envcore.ui.label import working
from envcore.ui.play import assisting, playing
from envcore.ui.shared import context
from envcore.ui.shared.markup import notice, show, tag
from envcore.ui.shared.shell import once
from envcore.ui.views import view_of

_RENEWAL = timedelta(seconds=50)


def label_scenario(queue: Queue, who: str) -> None:
    if (item := working.item_in_hand(queue, who)) is None:
        return
    work, view = Demonstration(context.service(), queue, item, who), view_of(queue.project.env)
    job = assisting.assistant(episode_id := work.attempt().id).job
    episode = context.service().view(episode_id)
    with st.container(horizontal=True, vertical_alignment="center"):
        working.item_heading(queue, who)
        with once("toolbar"):
            playing.guidelines_button(view, episode, queue.project.settings.guidelines)
            if (agent := queue.project.settings.suggest) and episode.is_open:
                assisting.suggest_button(episode, agent, is_granted=True)
            _flag_form(work, episode)
            working.skip_button(queue, who, item)
            working.undo_button(queue, who)
            working.leave_button(queue, who)
    if episode.is_open:
        playing.board(episode.id, view, *playing.columns())
        _keep_lease(queue, who, episode.id)
        if job:
            assisting.follow(episode, job)
        return
    with st.container(width=900):
        _ending(work, episode)
        show(view.summary(episode))


def _ending(work: Demonstration, episode: Episode) -> None:
    if objection := work.objection(episode):
        advice = " Try again, or flag the scenario if it is the checks that are wrong."
        notice(tag("b", "Not accepted. "), objection, advice, tone="bad")
    else:
        notice(tag("b", "It verifies and passes every check."), tone="good")
    with once("ending"):
        if not objection:
            st.button(
                "Submit as gold",
                on_click=_submit,
                args=(work, episode),
                type="primary",
                shortcut="Y",
            )
        kind: Literal["primary", "secondary"] = "primary" if objection else "secondary"
        st.button("Try again", on_click=_try_again, args=(work,), type=kind)


def _flag_form(work: Demonstration, episode: Episode) -> None:
    key = f"flag-{episode.id}"

    def flag() -> None:
        with context.reported():
            work.flag(episode, st.session_state[key])

    with st.popover("Flag the scenario", key=f"ask-{key}"):
        st.text_area("What is wrong with it?", key=key, max_chars=MAX_NOTE_LENGTH, width=340)
        st.button("Flag it as wrong", on_click=flag, type="primary")


def _try_again(work: Demonstration) -> None:
    with context.reported():
        work.start_again()


def _submit(work: Demonstration, episode: Episode) -> None:
    with context.reported():
        work.submit(episode)
        working.note_saved()


@st.fragment(run_every=_RENEWAL)
def _keep_lease(queue: Queue, who: str, episode_id: str) -> None:
    """Only while steps are being taken, so that a forgotten tab lets go."""
    steps = context.service().last_known(episode_id).steps
    if steps and now() - steps[-1].at < 2 * _RENEWAL:
        queue.claim(who, 1)
