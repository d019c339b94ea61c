"""Opening a challenge, and finding an earlier one."""

import streamlit as st

from envcore.core.scenario import MAX_SEED
from envcore.evaluation.runs.challenge import Challenge, codes_in
from envcore.ui.play.assisting import offered_agents
from envcore.ui.shared import address, context, words
from envcore.ui.shared.markup import link, show, table
from envcore.ui.shared.shell import once

_LISTED = 10


def opening_form() -> None:
    tasks = words.graded_tasks()
    env, task_id = tasks[
        st.selectbox("Task", tasks, help="Tasks with few labels suit phones best.")
    ]
    rival = st.selectbox("The agent to beat", offered_agents(env))
    seed = st.number_input("Seed", 0, MAX_SEED, None, placeholder="Any")
    if once("challenge").button("Open the challenge", type="primary", icon=":material/qr_code_2:"):
        with context.noticed():
            address.go({"code": Challenge.open(context.service(), env, task_id, seed, rival).code})
            st.rerun()


def earlier_challenges() -> None:
    service = context.service()
    challenges = [Challenge(service, code) for code in codes_in(service.store)[:_LISTED]]
    rows = (
        (
            link(one.code, "challenge", code=one.code),
            words.task_title(one.host.env, one.host.task_id),
            f"{sum(not entry.is_agent for entry in one.entries()):,}",
            context.local_time(one.host.started_at),
        )
        for one in challenges
    )
    if challenges:
        show(table(("Challenge", "Task", "Entries", "Opened"), rows, ("Entries",)))
