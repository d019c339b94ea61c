"""Runs: filter, search and chart ended episodes, try other rewards on them, or play more."""

import streamlit as st

from envcore.ui.runs import filters, progress
from envcore.ui.runs.breakdowns import breakdowns
from envcore.ui.runs.launching import new_run
from envcore.ui.runs.listing import listing
from envcore.ui.runs.overview import overview
from envcore.ui.runs.what_if import what_if
from envcore.ui.shared import address
from envcore.ui.shared.context import may, service
from envcore.ui.shared.markup import notice, tag

TABS = {
    "overview": "Overview",
    "episodes": "Episodes",
    "charts": "Charts",
    "what-if": "Reward what-if",
}

outlines = service().store.runs.outlines()
selection = filters.chosen(outlines)
run = outlines.get(selection.run_id or "")
with st.container(horizontal=True, vertical_alignment="center"):
    tab = address.tabs(filters.PAGE, "tab", TABS | ({"new": "New run"} if may("manage") else {}))
    count = filters.summary(selection)

with st.container(key="unseen-follower"):
    if tab in ("overview", "episodes", "charts"):
        progress.follow(selection, run)

with st.container(key=f"tab-{tab}"):
    if run and tab != "new":
        progress.chosen_run(run)
    if tab == "new":
        new_run(selection.env or "", outlines)
    elif not count:
        start = tag("a.link", "start a run", href=address.changed(filters.PAGE, {"tab": "new"}))
        offer = (", or ", start) if may("manage") else None
        notice("No ended episode matches. Clear the filters", offer, ".")
    elif tab == "overview":
        overview(selection, outlines)
    elif tab == "episodes":
        listing(selection, count)
    elif tab == "charts":
        with st.spinner("Counting…"):
            breakdowns(selection)
    else:
        what_if(selection)
