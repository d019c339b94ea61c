"""Label: say who you are, then work through a project's queue."""

import streamlit as st

from envcore.labels.queue import Queue
from envcore.ui.context import desk
from envcore.ui.labelling import choosing
from envcore.ui.labelling.scenarios import label_scenario
from envcore.ui.labelling.steps import label_step
from envcore.ui.labelling.working import label_mail

project = choosing.chosen_project()
annotator = choosing.annotator_of(project) if project else None
if not project or not annotator:
    choosing.entrance(project)
    st.stop()

label = {"mail": label_mail, "scenarios": label_scenario, "steps": label_step}[project.kind]
label(Queue(desk().store, project), annotator)
