"""The Runs page's filters, which live in the URL."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache

import streamlit as st

from envcore import registry
from envcore.core.contract.reading import RECORDED, Confusion
from envcore.core.data import storable
from envcore.core.labels.label_set import spoken
from envcore.store.episodes.groups import Group
from envcore.store.episodes.results import MAX_FOUND
from envcore.store.episodes.runs import Outline
from envcore.store.episodes.selection import OUTCOMES, Selection
from envcore.ui.shared import address, context, words
from envcore.ui.shared.markup import show, tag

PAGE = "runs"
_ALL = (
    *("task", "split", "player", "run", "outcome", "failure", "tag", "from", "to"),
    *("collection", "rules", "search", "having", "training_step", "page"),
)
_WIDTHS = {"split": 3, "tag": 3, "run": 7, "failure": 4.5, "collection": 4.5, "dates": 7.2}


def episodes_address(**changes: str | None) -> str:
    """The list of the episodes on show, narrowed further."""
    return address.changed(PAGE, {**changes, "tab": "episodes", "page": None})


def run_title(run: Outline) -> str:
    task = None if run.task_id is None else registry.reader(run.env).task_name(run.task_id)
    collection = None if run.id.startswith(f"{run.collection}-") else run.collection
    data = None if run.split == "train" else run.split, collection
    has_rules = run.rules and run.env != RECORDED and not run.env.startswith(registry.REMOTE)
    rules = f"{run.rules} rules" if has_rules else None
    task = None if task == "default" else task
    size = words.counted(run.size, "episode")
    facts = (
        None if run.agent == run.id else run.agent,
        task,
        *data,
        rules,
        size if run.is_complete else f"{run.played:,} of {size}",
    )
    described = ", ".join(filter(None, facts))
    # A run that its player or its file named goes by that name.
    is_named = not re.fullmatch("[0-9a-f]{12,}", run.id)
    return f"{run.id}: {described}" if is_named else f"{described} ({run.id[:6]})"


def chosen(outlines: Mapping[str, Outline]) -> Selection:
    """Draw the filters, and return what they select."""
    store = context.service().store
    present = store.results.combinations(
        "env", "task_id", "split", "player", "run_id", "rules", "collection"
    )
    names = dict.fromkeys(
        [*(env.name for env in context.environments()), *sorted({row[0] for row in present})]
    )
    titles = {name: registry.reader(name).title for name in names}
    with st.container(horizontal=True, vertical_alignment="center"):
        # Only the tab carries over: two environments may mean different rules by one name.
        others = [name for name in st.query_params if name != "tab"]
        env = address.tabs(PAGE, "env", titles, dict.fromkeys(others))
        text = _search_box()
    reader = registry.reader(env)
    tasks, splits, players, runs, rules, collections = (
        sorted({row[column] for row in present if row[0] == env and row[column]})
        for column in range(1, 7)
    )
    options = {
        "task": {task: reader.task_name(task) for task in tasks},
        "split": _plain(splits),
        "player": _plain(players),
        "run": {run.id: run_title(run) for run in outlines.values() if run.id in runs},
        "outcome": _plain(list(OUTCOMES)),
        "failure": _plain([kind.name for kind in reader.failure_kinds]),
        "tag": _plain(store.notes.all_tags()),
    }
    if collections or "collection" in st.query_params:
        options["collection"] = _plain(collections)
    priced = {(row[1], row[5]) for row in present if row[0] == env}
    # Offered only where some task has been played under more than one set.
    if len(priced) > len(tasks) or "rules" in st.query_params:
        options["rules"] = _plain(rules)
    widths = [_WIDTHS.get(name, 3.5) for name in (*options, "dates")]
    *boxes, dates = st.columns(widths, gap="xsmall")
    picked = {}
    for box, (name, values) in zip(boxes, options.items(), strict=True):
        with box:
            label = "Failure kind" if name == "failure" else name.capitalize()
            picked[name] = address.choice(label, name, values, drops=["page"], is_filter=True)
    with dates:
        since, before = _period()
    kind, _, having = st.query_params.get("having", "").partition(":")
    step_labels = [("failure", picked["failure"] or ""), (kind, having)]
    step = st.query_params.get("training_step", "")
    selection = Selection(
        env,
        task_id=picked["task"],
        split=picked["split"],
        player=picked["player"],
        run_id=picked["run"],
        rules=picked.get("rules"),
        collection=picked.get("collection"),
        outcome=picked["outcome"],
        tag=picked["tag"],
        since=since,
        before=before,
        training_step=int(step) if step.isdecimal() and len(step) < 16 else None,
        step_labels=tuple(mark for mark in step_labels if mark[1]),
    )
    if text:
        with st.spinner("Searching…"):
            # Tags change without a new fingerprint, so they are applied afterwards.
            found = _found(replace(selection, tag=None), text, store.results.fingerprint())
        selection = replace(selection, among=found)
    return selection


def summary(selection: Selection) -> int:
    """Say what is selected, and return how many episodes that is."""
    (group,) = context.service().store.results.groups(selection)
    facts = [tag("b", words.counted(group.episodes, "episode"))]
    if group.episodes:
        facts.append(tag("span.quiet", _results(group)))
    if len(selection.among or ()) == MAX_FOUND:
        facts.append(tag("span.chip.warn", f"only the newest {MAX_FOUND:,} matches"))
    if having := st.query_params.get("having"):
        without = address.changed(PAGE, {"having": None, "page": None})
        facts.append(tag("a.link.chip.accent", f"{_in_words(having)} ✕", href=without))
    if selection.training_step is not None:
        without = address.changed(PAGE, {"training_step": None, "page": None})
        facts.append(
            tag("a.link.chip.accent", f"training step {selection.training_step:,} ✕", href=without)
        )
    if any(name in st.query_params for name in _ALL):
        cleared = address.changed(PAGE, dict.fromkeys(_ALL))
        facts.append(tag("a.link", "Clear filters", href=cleared))
    show(tag("div.row.selected", facts))
    return group.episodes


def _results(group: Group) -> str:
    """Each figure with the number of episodes behind it, where that is not all of them."""
    measure, measured = group.measure, group.measured(group.measure)
    if not (measured or group.judged):
        return words.NOT_SCORED
    score, success = "no score", f"success {words.NOT_SCORED}"
    if measured:
        having = "scored" if measure == "score" else "with rewards"
        of = f"{measured:,} {having}: " * (measured < group.episodes)
        score = f"{of}mean {measure} {words.score(group.mean(measure))}"
    if group.judged:
        of = f" of the {group.judged:,} with a verdict" * (group.judged != measured)
        success = f"{words.success_rate(group.success_rate)}{of} successful"
    return f"{score}, {success}"


def search_text() -> str:
    return storable(st.query_params.get("search", "")).strip()


@lru_cache(maxsize=16)
def _found(selection: Selection, text: str, fingerprint: object) -> tuple[int, ...]:
    return context.service().store.results.search(selection, text)


def _search_box() -> str:
    key = f"search={search_text()}"
    st.text_input(
        "Search",
        search_text(),
        key=key,
        max_chars=200,
        on_change=lambda: address.go(
            {"search": st.session_state[key], "tab": "episodes", "page": None}
        ),
        placeholder="Search the text of steps",
        icon=":material/search:",
        label_visibility="collapsed",
        width=340,
    )
    return search_text()


def _period() -> tuple[datetime | None, datetime | None]:
    days: list[date] = []
    with suppress(KeyError, ValueError):
        days = sorted(date.fromisoformat(st.query_params[end]) for end in ("from", "to"))
    days = [day for day in days if 1970 < day.year < 9000]
    # Half a range is dropped by any other move.
    key = f"dates={address.changed(PAGE, {})}"

    def choose() -> None:
        # Half a range is still being picked.
        if len(ends := st.session_state[key]) != 1:
            first, last = map(str, ends) if ends else (None, None)
            address.go({"from": first, "to": last, "page": None})

    st.date_input("Dates", [*days], key=key, on_change=choose, label_visibility="collapsed")
    if not days:
        return None, None
    since, last = (datetime.combine(day, time(), context.zone()) for day in (days[0], days[-1]))
    return since, last + timedelta(days=1)


def _in_words(having: str) -> str:
    kind, _, name = spoken(having).partition(":")
    if kind == "confusion" and name.count("/") == 2:
        return "{}: gold {}, answered {}".format(*Confusion.named(name))
    return f"{kind}: {name}"


def _plain(values: list[str]) -> dict[str, str]:
    return {value: value for value in values}
