"""How a least-sure-first queue stands, on Review's Progress tab."""

from functools import cache

import streamlit as st

from envcore.envs.email.learning.assistance import BackgroundRanking, labels_to_rank_again
from envcore.store.annotation import label_log
from envcore.store.annotation.projects import Project
from envcore.ui.shared import context, words
from envcore.ui.shared.markup import notice
from envcore.ui.shared.shell import once


@cache
def _ranking() -> BackgroundRanking:
    return BackgroundRanking(context.shared_service().store)


def after_labels(project: Project) -> None:
    _ranking().start_if_due(project)


def queue_order(project: Project) -> None:
    if project.settings.order != "least_sure":
        return
    status = st.container()
    if once("rank").button("Rank the queue now"):
        with context.noticed(), st.spinner("Ranking…", show_time=True):
            _ranking().rank_now(project)
    with label_log.reading(context.service().store.database, project) as items:
        ranked_on, log_size = items.ranked_on(), items.log_size()
    more = max(labels_to_rank_again(ranked_on) - log_size, 1)
    with status:
        if failure := _ranking().failure(project):
            notice(f"The queue could not be ranked, so it keeps its order. {failure}", tone="warn")
        elif ranked_on is None:
            notice(
                "The queue is shuffled for now. A model ranks it after "
                f"{words.counted(more, 'more label')}."
            )
        else:
            notice(
                "The emails that a model is least sure of come first. It learns again after "
                f"{words.counted(more, 'more label')}.",
                tone="accent",
            )
