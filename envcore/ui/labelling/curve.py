"""Whether more labels would still help: the learning curve of the published gold."""

import streamlit as st

from envcore.learning.examples import examples
from envcore.learning.fitting import fit, learning_curve
from envcore.store.projects import Project
from envcore.ui import charts, context
from envcore.ui.components import linked_chart
from envcore.ui.markup import notice


def learning(project: Project) -> None:
    store = context.desk().store
    if project.kind != "mail" or not store.gold.versions(project.number):
        return
    st.subheader("Do more labels help?", anchor=False)
    st.caption("A small model learns from ever more of the gold, and is tested on the rest.")
    with st.container(horizontal=True):
        draws = st.button("Draw the learning curve")
        trains = st.button("Train the learned agent on it")
    with context.noticed(), st.spinner("Learning…"):
        if trains:
            store.policies.add(fit(*examples(store, project.name)).model_dump())
            notice("The agent “learned” now plays by this gold.", tone="good")
        if draws:
            curve = learning_curve(examples(store, project.name)[0])
            notice(curve.verdict(), tone="accent")
            points = {point.examples: point.accuracy for point in curve.points}
            linked_chart(charts.learning_curve(points, curve.commonest), "Learning curve")
