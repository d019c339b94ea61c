import sys

import pytest
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state import SessionState
from streamlit.testing.v1 import AppTest


def page():
    import streamlit as st

    from envcore.ui.shared import shell

    with shell.errors_explained():
        st.number_input("A price", key="price")


@pytest.mark.parametrize("is_replaced", [True, False])
def test_state_that_changes_under_an_input_is_a_fault_only_in_the_current_run(
    is_replaced, monkeypatch
):
    keys, listed = SessionState._keys, []

    def with_one_that_has_just_gone(state):
        if listed or sys._getframe(1).f_code.co_name != "filtered_state":
            return keys(state)
        listed.append(state)
        if is_replaced:
            get_script_run_ctx().script_requests.request_stop()
        return keys(state) | {"gone"}

    # Streamlit leaves its script there, and each process that a later test starts would run it.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    app, faults = AppTest.from_function(page), []
    monkeypatch.setattr(SessionState, "_keys", with_one_that_has_just_gone)
    monkeypatch.setattr("streamlit.error_util._LOGGER.error", lambda *a, **k: faults.append(k))
    app.run(timeout=30)
    assert listed
    assert len(faults) == (not is_replaced)
