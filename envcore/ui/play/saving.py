"""Saving an episode in a sandbox as a task."""

import streamlit as st

from envcore import registry
from envcore.core.contract.task_file import Change, Choice, TaskFile
from envcore.core.episode import Episode
from envcore.core.errors import InvalidInputError
from envcore.formats.task_files import flaws, store_task
from envcore.ui.shared import context
from envcore.ui.shared.markup import link, notice, show, tag
from envcore.ui.shared.shell import once


def offer_to_save(episode: Episode) -> None:
    """For an episode that has ended."""
    task_file = getattr(registry.reader(episode.scenario.env), "task_file", None)
    if task_file is None or episode.scenario.brief["graded"]:
        return
    if episode.header.origin == "simulated" and context.may("manage"):
        with st.container(border=True):
            _form(episode, task_file)


def _form(episode: Episode, task_file: type[TaskFile]) -> None:
    st.subheader("Save it as a task", anchor=False)
    if not (changes := task_file.changes_in(episode)):
        st.caption("Nothing was changed, so there is nothing to check.")
        return
    st.caption("Its start becomes the world, and your steps the reference solution.")
    key = f"task-{episode.id}"
    request = st.text_area(
        "Request",
        key=f"{key}-request",
        placeholder="What a colleague would ask for",
        height="content",
    )
    choices = [_choice(change, f"{key}-{number}") for number, change in enumerate(changes)]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Task's name", key=f"{key}-name", max_chars=100).strip()
        collection = st.text_input("Collection", "my tasks", key=f"{key}-collection", max_chars=100)
        is_saving = once("save-task").button("Save the task", type="primary")
    if is_saving:
        with context.noticed():
            if not (request.strip() and name):
                raise InvalidInputError("Give the task a request and a name.")
            task = task_file.from_sandbox(episode, name, request.strip(), choices)
            if mistakes := flaws(task):
                raise InvalidInputError(" ".join(text for _, text in mistakes))
            store_task(context.service().store, task, collection)
            chosen = {"env": task.env, f"{task.env}_collection": collection.strip()}
            notice(
                "Saved. ",
                link("Play it", "play", **chosen),
                ", or download it in the Library.",
                tone="good",
            )


def _choice(change: Change, key: str) -> Choice:
    options = [choice for choice in ("keep", "loosen", "drop") if choice in change.additions]
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        loosened = tag("div.quiet", f"Loosened: {change.loosened}.") if change.loosened else None
        unchecked = (
            tag("div.quiet", "It can be allowed, but not checked.") if options == ["drop"] else None
        )
        show(change.what, loosened, unchecked)
        chosen: Choice = st.segmented_control(
            "Check",
            options,
            default=options[0],
            format_func=str.capitalize,
            required=True,
            key=key,
            label_visibility="collapsed",
        )
    return chosen
