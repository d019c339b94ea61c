"""An agent beside the player: choosing it, its proposals, and letting it play."""

from functools import lru_cache

import streamlit as st

from envcore import registry
from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.core.scenario import Scenario
from envcore.evaluation.agents.assistant import Assistant, Job
from envcore.evaluation.agents.catalogue import LEARNED, has_learned, is_model
from envcore.runtime.access import Caller
from envcore.ui.play.move_route import this_tab
from envcore.ui.shared import context, models, provenance
from envcore.ui.shared.markup import notice, show, tag
from envcore.ui.shared.shell import once
from envcore.ui.views import View

# A built-in agent answers within this, so its step needs no "thinking" in between.
_MOMENT_SECONDS = 0.25


def assistant(episode_id: str) -> Assistant:
    return assistant_of(episode_id, context.service().caller)


@lru_cache(maxsize=256)
def assistant_of(episode_id: str, caller: Caller) -> Assistant:
    """The server keeps it, so that a refresh finds it still at work."""
    return Assistant(context.shared_service().acting_for(caller), episode_id)


def controls(episode: Episode) -> None:
    helper = assistant(episode.id)
    agent = _agent_picker(helper, episode.scenario)
    suggest_button(episode, agent)
    st.button(
        "Let it take this step",
        on_click=_begin,
        args=(episode.id, "step", agent),
        shortcut="N",
        disabled=bool(helper.job),
    )
    if helper.job:
        st.button("Pause", on_click=helper.pause, disabled=helper.is_pausing, width=105)
    else:
        st.button("Let it finish", on_click=_begin, args=(episode.id, "run", agent), width=105)


def suggest_button(episode: Episode, agent: str, *, is_granted: bool = False) -> None:
    is_busy = bool(assistant(episode.id).job)
    arguments = (episode.id, "suggest", agent, is_granted)
    st.button("Suggest", on_click=_begin, args=arguments, shortcut="U", disabled=is_busy)


def offered_agents(env: str, collection: str | None = None) -> list[str]:
    """The oracle is not on offer: it would show the answers."""
    has_policy = context.may("use_private") and has_learned(
        env, context.service().store, collection
    )
    own = ["heuristic"] * (not env or "heuristic" in registry.environment(env).agents)
    return [*own, *[LEARNED] * has_policy, "random", *models.offered()]


def panel(episode: Episode, view: View) -> None:
    """What the agent is doing, or what it proposes."""
    helper, count = assistant(episode.id), len(episode.steps)
    if helper.job:
        doing = "playing" if helper.job == "run" and not helper.is_pausing else "thinking"
        notice(f"{helper.agent_name} is {doing}…", tone="accent")
    elif problem := helper.problem(count):
        notice(tag("b", f"{helper.agent_name} could not play. "), problem, tone="bad")
    elif turn := helper.proposal(count):
        action = view.proposal(episode, turn.action) if turn.action else "Stop here."
        label = tag("span.label", f"{turn.by.actor} proposes")
        show(
            tag("div.notice.accent.stack", label, tag("div", action), provenance.thinking(turn.by))
        )
        with once("proposal"):
            st.button(
                "Accept", on_click=_accept, args=(helper, count), type="primary", shortcut="Y"
            )
            st.button("Edit", on_click=_edit, args=(turn.action,), disabled=not turn.action)
            st.button("Reject", on_click=_reject, args=(helper, count))
    else:
        # A fragment can later fill only the containers that it wrote to when the page was drawn.
        st.empty()


@st.fragment(run_every=0.25)
def follow(episode: Episode, job: Job) -> None:
    """Redraw the page whenever the agent has got further."""
    if assistant(episode.id).job != job or not context.service().store.episodes.is_current(episode):
        st.rerun()


def take_draft() -> Json | None:
    """The proposal that the player has just chosen to edit. An empty one takes it back."""
    draft: Json | None = st.session_state.pop("draft", None)
    return draft


def _agent_picker(helper: Assistant, scenario: Scenario) -> str:
    names = list(
        dict.fromkeys(
            filter(None, [*offered_agents(scenario.env, scenario.collection), helper.agent_name])
        )
    )
    chosen = st.selectbox(
        "Agent",
        names,
        names.index(helper.agent_name) if helper.agent_name else 0,
        key="agent",
        label_visibility="collapsed",
        accept_new_options=models.are_offered(),
        placeholder="llm:MODEL",
        width=150,
    )
    return models.agent_named(chosen or names[0], names)


def _begin(episode_id: str, job: Job, agent: str, is_granted: bool = False) -> None:
    """A lead can grant a project's annotators an agent that they could not choose themselves."""
    with context.reported():
        if not is_granted and agent not in ("heuristic", "random"):
            context.service().caller.require("use_model" if is_model(agent) else "use_private")
        assistant(episode_id).begin(job, agent, this_tab().steps_shown)
        assistant(episode_id).wait(_MOMENT_SECONDS)


def _accept(helper: Assistant, expected: int) -> None:
    with context.reported():
        helper.accept(expected)


def _reject(helper: Assistant, expected: int) -> None:
    # Left in the controls, it would be played by the next Enter.
    turn, edited = helper.proposal(expected), st.session_state.pop("edited", None)
    if turn and edited and edited == turn.action:
        st.session_state["draft"] = {}
    helper.reject(expected)


def _edit(action: Json) -> None:
    st.session_state["draft"] = st.session_state["edited"] = action
