"""Whether more labels would still help: the learning curve of a collection's gold."""

import streamlit as st

from envcore.envs.email.learning import curve as curves
from envcore.envs.email.learning.examples import training_set
from envcore.envs.email.learning.fitting import fit
from envcore.envs.email.learning.policies import keep_policy
from envcore.store.annotation.projects import Project
from envcore.ui.charts import plots
from envcore.ui.shared import context
from envcore.ui.shared.components import linked_chart
from envcore.ui.shared.markup import notice, tag


def learning_curve(project: Project) -> None:
    store = context.service().store
    st.subheader("Do more labels help?", anchor=False)
    st.caption(
        "A small model learns from ever more of the imported and published gold, and is tested "
        "on the rest."
    )
    with st.container(horizontal=True):
        draws = st.button("Draw the learning curve")
        trains = st.button("Train the learned agent on it")
    if not (draws or trains):
        return
    with context.noticed(), st.spinner("Learning…", show_time=True):
        data = training_set(store, project.name)
        data = data.embedded() if project.settings.embeddings else data
        account = tag("ul", (tag("li", line) for line in data.account()))
        if trains:
            keep_policy(store, fit(data), project.name)
            notice("The agent “learned” now plays by this gold.", account, tone="good")
        else:
            curve = curves.learning_curve(data)
            notice(curve.verdict(), account, tone="accent")
            points = {point.examples: point.accuracy for point in curve.points}
            linked_chart(plots.learning_curve(points, curve.commonest), "Learning curve")
