"""The parts of the Play page."""

import streamlit as st

from envcore.agents.autoplay import take_steps
from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.ui import charts, context, rewards
from envcore.ui.episodes import heading
from envcore.ui.markup import notice, show, tag
from envcore.ui.shell import once
from envcore.ui.starting import start
from envcore.ui.views import View

AGENT = "heuristic"


def toolbar(episode: Episode, view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        show(heading(episode))
        with once("toolbar"):
            if st.button("Guidelines", icon=":material/menu_book:", type="tertiary", shortcut="G"):
                _guidelines(view)
            if episode.is_open:
                position = (episode.id, len(episode.steps))
                step, finish = (*position, 1), (*position, None)
                st.button(
                    "Let the agent take this step", on_click=_delegate, args=step, shortcut="N"
                )
                st.button("Let it finish", on_click=_delegate, args=finish)
                st.button("Stop", on_click=_stop, args=(episode.id,), icon=":material/stop_circle:")


def move(episode_id: str, expected: int, action: Json) -> None:
    with context.reported():
        context.desk().step(episode_id, action, expected)


def last_reward(episode: Episode, view: View) -> None:
    if not episode.steps:
        show(view.introduction(episode))
        return
    step = episode.steps[-1]
    show(tag("div.stack", rewards.headline(episode, step), view.feedback(episode, step)))
    if step.components:
        height = 16 + 23 * (len(step.components) + 1)
        description = "Waterfall of this step's reward components"
        charts.draw(charts.waterfall(step), key="waterfall", height=height, description=description)
        show(rewards.reasons(step))


def ending(episode: Episode, view: View) -> None:
    scenario = episode.scenario
    if episode.result.score is None:
        notice("This episode has no score: there was nothing to grade it against.")
    else:
        show(rewards.scoreboard(episode))
    show(view.summary(episode))
    with once("ending"):
        if st.button("Replay it", type="primary", icon=":material/history:"):
            st.switch_page("pages/replay.py", query_params={"episode": episode.id})
        if st.button("Play another", icon=":material/play_arrow:"):
            options = scenario.model_dump(include={"task_id", "split", "collection"})
            start(scenario.env, **options, rules=episode.rules.name)
        if st.button("Choose another task", type="tertiary"):
            st.switch_page("pages/play.py")


@st.dialog("Guidelines", width="medium", position="right")
def _guidelines(view: View) -> None:
    st.markdown(view.guidelines())


def _delegate(episode_id: str, expected: int, limit: int | None) -> None:
    with context.reported():
        take_steps(context.desk(), episode_id, AGENT, expected, limit)


def _stop(episode_id: str) -> None:
    with context.reported():
        context.desk().stop(episode_id)
