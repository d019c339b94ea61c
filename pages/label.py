"""Label: say who you are, then work through a project's queue."""

import streamlit as st

from envcore.annotation.queue import Queue
from envcore.ui.label import choosing
from envcore.ui.label.scenarios import label_scenario
from envcore.ui.label.single_step import label_single_step
from envcore.ui.label.steps import label_step
from envcore.ui.label.working import label_mail
from envcore.ui.shared.context import service

if episode_id := st.query_params.get("episode"):
    label_single_step(episode_id, st.query_params.get("step", ""))
    st.stop()

project = choosing.chosen_project()
annotator = choosing.annotator_of(project) if project else None
if not project or not annotator:
    choosing.entrance(project)
    st.stop()

label = {"mail": label_mail, "scenarios": label_scenario, "steps": label_step}[project.kind]
label(Queue(service().store, project), annotator)
