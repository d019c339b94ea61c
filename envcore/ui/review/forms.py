"""A lead's forms: a new project, and a project's settings."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import streamlit as st

from envcore import registry
from envcore.annotation import projects
from envcore.annotation.queue import Queue
from envcore.core.contract.reading import RECORDED, LogReader
from envcore.core.contract.recorded import Recorded
from envcore.core.data import Json, validated
from envcore.core.errors import InvalidInputError, PlaythroughError, needs_extra
from envcore.core.labels.label_set import MAX_GUIDELINES_LENGTH
from envcore.core.scenario import MAX_SEED, SPLITS
from envcore.runtime.error_reports import told
from envcore.store.annotation.projects import MAX_OVERLAP, Project, Settings
from envcore.store.collections import CollectionSummary
from envcore.ui.play import assisting
from envcore.ui.shared import context
from envcore.ui.shared.markup import link, notice
from envcore.ui.shared.shell import once
from envcore.ui.views import view_of
from envcore.ui.views.items import item_view

_Env = TypeVar("_Env", bound=LogReader)
_ORDERS = {"imported": "As imported", "shuffled": "Shuffled", "least_sure": "Least sure first"}


class _Source(NamedTuple):
    """What a new project is made from."""

    make: Callable[[Settings], Project]
    mail: CollectionSummary | None = None


def new_project() -> None:
    sources = {"Mail": _mail, "Scenarios": _scenarios, "An agent's steps": _steps}
    source = st.segmented_control("What is labelled", list(sources), default="Mail", required=True)
    if (found := sources[source]()) is None:
        return
    make, mail = found
    fields = projects.label_set_of(mail).names if mail else ()
    # Files of labelled tickets are often sorted by their label.
    first = Settings(fields=fields, order="shuffled" if mail and mail.label_set else "imported")
    chosen = _settings(first, f"new-{mail and mail.name}", mail)
    if once("create").button("Create the project", type="primary"):
        try:
            project = make(validated(Settings, chosen))
        except PlaythroughError as error:
            notice(told(error), tone="bad")
        else:
            st.switch_page("pages/review.py", query_params={"project": project.id})


def settings_form(project: Project) -> None:
    store = context.service().store
    about = "While it is open, its mail is graded in Play only by gold that has been published."
    is_open = st.toggle("The queue is open", project.settings.is_open, help=about)
    chosen = _settings(
        project.settings, project.id, project if project.kind == "mail" else None
    ) | {"is_open": is_open}
    with once("settings"):
        is_saved = st.button("Save", type="primary")
        with st.popover("Delete", type="tertiary"):
            st.caption("Only a project that nobody has worked on can be deleted.")
            if st.button("Delete the project"):
                with context.noticed():
                    store.projects.delete(project)
                    st.switch_page("pages/review.py")
    # Not in a callback, which would have the form as it was before the last edit.
    if is_saved:
        with context.noticed():
            if project.kind == "mail" and not chosen["fields"]:
                raise InvalidInputError("Ask for at least one label.")
            Queue(store, project).change_settings(validated(Settings, chosen))
            st.session_state["has saved settings"] = True
            st.rerun()
    if st.session_state.pop("has saved settings", False):
        st.toast("Saved", icon=":material/check:")


def _settings(now: Settings, key: str, mail: Project | CollectionSummary | None) -> Json:
    chosen = _mail_settings(now, key, projects.label_set_of(mail).names) if mail else {}
    overlap, lease, agent = st.columns(3)
    chosen["overlap"] = overlap.number_input(
        "Labels for each item", 1, MAX_OVERLAP, now.overlap, help="Each by another person."
    )
    about = "An item returns to the queue when its annotator has been idle this long."
    chosen["lease_minutes"] = lease.number_input(
        "Lease, in minutes", 1, 24 * 60, now.lease_minutes, help=about
    )
    offered = assisting.offered_agents(projects.MAIL if mail else "", mail.name if mail else None)
    agents = list(dict.fromkeys(filter(None, (*offered, now.suggest))))
    chosen["suggest"] = agent.selectbox(
        "Show a suggestion by",
        agents,
        agents.index(now.suggest) if now.suggest else None,
        placeholder="Nobody",
        help="It speeds people up and sways them. Each label records that it was shown.",
    )
    chosen["guidelines"] = st.text_area(
        "Guidelines",
        now.guidelines,
        max_chars=MAX_GUIDELINES_LENGTH,
        placeholder="Plain text, shown ahead of the other guidelines.",
    ).strip()
    return chosen


def _mail_settings(now: Settings, key: str, fields: Sequence[str]) -> Json:
    asked = st.pills(
        "Ask for",
        fields,
        selection_mode="multi",
        default=now.fields,
        key=f"f-{key}-{fields}",
        help="If you add a field later, the items that have been labelled come back for it.",
    )
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        order = st.selectbox(
            "Order",
            _ORDERS,
            list(_ORDERS).index(now.order),
            _ORDERS.__getitem__,
            key=f"order-{key}",
            help="Least sure first: a model learns from the labels so far, and asks for those "
            "that would teach it most.",
            width=240,
        )
        can_embed = item_view().can_embed()
        about = "For the order, the model check and training. The model is fetched once, 90 MB."
        embeddings = st.toggle(
            "Learn with sentence embeddings",
            now.embeddings,
            key=f"embeddings-{key}",
            help=about if can_embed else needs_extra("This", "embed"),
            disabled=not (can_embed or now.embeddings),
        )
    return {
        "fields": [field for field in fields if field in asked],
        "order": order,
        "embeddings": embeddings,
    }


def _mail() -> _Source | None:
    store = context.service().store
    taken = {project.name for project in store.projects.all() if project.kind == "mail"}
    free = {s.name: s for s in store.collections.summaries(projects.MAIL) if s.name not in taken}
    if not free:
        reason = "Each collection has its project. " if taken else "There is no mail to label yet. "
        notice(reason, link("Import some in the Library.", "library"))
        return None
    left, right = st.columns([2, 1])
    name = left.selectbox("Collection", free)
    known = right.number_input(
        "Known-answer items",
        0,
        free[name].with_gold,
        disabled=not free[name].with_gold,
        help="Emails that already have gold, mixed into everyone's queue to measure accuracy.",
    )
    return _Source(lambda settings: projects.of_mail(store, name, settings, known), free[name])


def _scenarios() -> _Source | None:
    if not (envs := [env for env in registry.environments() if not env.labelling]):
        notice("No environment with scenarios to label is installed.")
        return None
    env, name = _environment_and_name(envs, "scenarios")
    tasks = {task.name: task.task_id for task in env.graded_tasks}
    picked = st.multiselect("Tasks", tasks, placeholder="All")
    count, first, split = st.columns(3)
    size = count.number_input("Seeds for each task", 1, 1000, 3)
    start = first.number_input("First seed", 0, MAX_SEED - 1000, 0)
    options = {"split": split.selectbox("Split", SPLITS)}
    options |= view_of(env.name).reset_options(env.task(None))
    return _Source(
        lambda settings: projects.of_scenarios(
            context.service().store,
            name,
            env.name,
            [tasks[title] for title in picked or tasks],
            range(start, start + size),
            options,
            settings,
        )
    )


def _steps() -> _Source | None:
    store = context.service().store
    recorded = [Recorded()] if store.listings.values("player", RECORDED) else []
    env, name = _environment_and_name([*context.environments(), *recorded], "steps")
    if not (players := store.listings.values("player", env.name)):
        notice("Nobody has played this environment yet.")
        return None
    who, run, most = st.columns(3)
    player = who.selectbox("Player", players)
    runs = store.listings.values("run_id", env.name)
    run_id = run.selectbox("Run", runs, None, placeholder="Any")
    limit = most.number_input("At most this many steps", 1, projects.MAX_ITEMS, 100)
    only_mistakes = st.checkbox("Only steps that the environment found a mistake in")
    return _Source(
        lambda settings: projects.of_steps(
            store,
            name,
            env.name,
            store.listings.played_by(player, env.name, run_id),
            settings,
            limit=limit,
            only_mistakes=only_mistakes,
        )
    )


def _environment_and_name(envs: Sequence[_Env], noun: str) -> tuple[_Env, str]:
    titles = {env.title: env for env in envs}
    left, right = st.columns(2)
    env = titles[left.selectbox("Environment", titles)]
    return env, right.text_input("Project name", f"{env.title} {noun}", max_chars=100)
