"""Review: a lead's view of a project, from progress to published gold."""

import streamlit as st

from envcore.ui.label import choosing
from envcore.ui.label.deck import deck
from envcore.ui.review import forms, publishing, quality
from envcore.ui.shared import context
from envcore.ui.shared.markup import link, show
from envcore.ui.views.items import item_view

project = choosing.chosen_project()
if not project:
    st.header("Review", anchor=False)
    listed, form = st.columns([2, 3], gap="large")
    listed.subheader("Projects", anchor=False)
    if not (projects := context.service().store.projects.all()):
        listed.caption("None yet. A project is a queue of things to label, and the gold from it.")
    for found in projects:
        with listed.container(border=True, horizontal=True, vertical_alignment="center"):
            show(choosing.project_card(found))
            if st.button("Open", key=f"open-{found.id}"):
                st.switch_page("pages/review.py", query_params={"project": found.id})
    with form:
        st.subheader("New project", anchor=False)
        forms.new_project()
    st.stop()

with st.container(horizontal=True, vertical_alignment="center"):
    show(choosing.heading(project))
    st.html(link("All projects", "review"), width="content")
    choosing.ask_lead_name()

names = (
    "Progress",
    "Agreement",
    "Settle",
    *["Model check"] * (project.kind == "mail"),
    "Gold",
    "Settings",
)
tabs = st.tabs(names, key="tab", bind="query-params", on_change="rerun")
name, tab = next((name, tab) for name, tab in zip(names, tabs, strict=True) if tab.open)
with tab:
    match name:
        case "Progress":
            quality.progress(project)
        case "Agreement":
            quality.agreement_tables(project)
        case "Settle":
            deck(project, choosing.lead_name(), "settle")
        case "Model check":
            with st.container(width=1000):
                item_view().model_check(project)
        case "Gold":
            with st.container(width=820):
                publishing.versions(project)
                publishing.regrades(project)
                if project.kind == "mail":
                    item_view().learning_curve(project)
        case "Settings":
            with st.container(width=820):
                forms.settings_form(project)
