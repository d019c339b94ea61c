"""Which project, and who is working on it. Both are kept in the URL."""

import streamlit as st
from markupsafe import Markup

from envcore.annotation import projects
from envcore.annotation.queue import MAX_NAME_LENGTH, Queue, person
from envcore.core.errors import InvalidInputError
from envcore.store.annotation import label_log
from envcore.store.annotation.projects import Project
from envcore.ui.shared import context, words
from envcore.ui.shared.markup import chip, meter, notice, show, tag
from envcore.ui.shared.shell import once


def chosen_project() -> Project | None:
    project_id = st.query_params.get("project")
    return context.service().store.projects.get(project_id) if project_id else None


def heading(project: Project, *facts: str) -> Markup:
    closed = None if project.settings.is_open else chip("queue closed", "warn")
    overlap = (
        f"{words.counted(project.settings.overlap, 'label')} for each {projects.noun(project)}"
    )
    quiet = tag("span.quiet", " · ".join((*facts, overlap)))
    return tag("div.row", tag("span.title", project.name), closed, quiet)


def project_card(project: Project) -> Markup:
    with label_log.reading(context.service().store.database, project) as items:
        states = items.states()
    total = sum(states.values()) - states.get("known", 0)
    complete, disputed = total - states.get("open", 0), states.get("disputed", 0)
    line = f"{complete:,} of {words.counted(total, projects.noun(project))} complete"
    done = meter(complete / (total or 1))
    to_settle = f" · {disputed:,} to settle" * bool(disputed)
    return tag("div.stack", heading(project), done, tag("div.quiet", line, to_settle))


def annotator_of(project: Project) -> str | None:
    if not (typed := st.query_params.get("annotator")):
        return None
    typed = context.signed_in_name() or typed
    name = Queue(context.service().store, project).spelling(typed)
    context.remember_player(name)
    return name


def lead_name() -> str:
    """Decisions and versions record it. A callback must ask anew, since it may just be typed."""
    typed = st.session_state.get("lead", "").strip()
    return context.signed_in_name() or person(typed or context.player())


def ask_lead_name() -> None:
    if context.signed_in_name():
        return
    about = "Your name"
    st.text_input(
        about,
        key="lead",
        bind="query-params",
        max_chars=MAX_NAME_LENGTH,
        placeholder=f"{about}: {context.player()}",
        label_visibility="collapsed",
        width=200,
    )


def entrance(project: Project | None) -> None:
    """Ask for a name, and offer that project or all the open ones."""
    store = context.service().store
    st.header("Label", anchor=False)
    page = st.container(width=760)
    offered = [project] if project else [p for p in store.projects.all() if p.settings.is_open]
    # With one project on offer, Enter after the name starts it.
    form = page.form("enter", border=False, enter_to_submit=len(offered) == 1) if offered else page
    with form:
        name = context.name_input(width=300)
    for found in offered:
        with form.container(border=True, horizontal=True, vertical_alignment="center", gap="large"):
            show(project_card(found))
            if st.form_submit_button("Start", key=f"start-{found.id}", type="primary", width=110):
                with page:
                    _enter(name, found)
    with page:
        if not context.may("manage"):
            if not offered:
                notice("No project is open. Your lead can open one.")
            return
        if not offered:
            notice(
                "No project is open. Make one from your own mail, from scenarios or from an "
                "agent's steps, or practise on a copy of the built-in mail."
            )
        with once("entrance"):
            practises = not offered and st.button("Practise on the built-in mail", type="primary")
            if st.button("New project", icon=":material/add:"):
                st.switch_page("pages/review.py")
        if practises:
            _enter(name or context.GUEST, projects.for_practice(store))


def _enter(typed: str, project: Project) -> None:
    try:
        query = {"project": project.id, "annotator": person(typed)}
    except InvalidInputError:
        notice("Give your name first: each label records who gave it.", tone="warn")
    else:
        st.switch_page("pages/label.py", query_params=query)
