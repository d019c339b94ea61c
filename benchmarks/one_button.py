"""The floor for every page: one button and one line of text."""

import streamlit as st

if st.button("Next", shortcut="Right"):
    st.session_state["count"] = st.session_state.get("count", 0) + 1
st.text(f"Step {st.session_state.get('count', 0)}, by floor")
