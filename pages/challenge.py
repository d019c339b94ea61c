"""Challenge: open one for a room, or show the one in the URL."""

import streamlit as st

from envcore.evaluation.runs.challenge import Challenge
from envcore.ui.challenge.opening import earlier_challenges, opening_form
from envcore.ui.challenge.screen import screen
from envcore.ui.shared.context import service
from envcore.ui.shared.markup import show, tag

if code := st.query_params.get("code"):
    screen(Challenge(service(), code))
    st.stop()

st.header("Challenge", anchor=False)
show(tag("div.lead", "Let a room play one scenario on their phones, against an agent."))
form, earlier = st.columns(2, gap="large")
with form:
    opening_form()
with earlier:
    earlier_challenges()
