"""The selected episodes under other reward rules."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from envcore import registry
from envcore.core.contract.environment import Environment
from envcore.core.contract.reading import RECORDED
from envcore.core.errors import InvalidInputError
from envcore.core.rewards.rules import Rules
from envcore.evaluation.analysis.what_if import (
    LeftOut,
    Move,
    Repriced,
    disagreements,
    left_out,
    moves,
    reprice,
)
from envcore.store.episodes.selection import Selection
from envcore.ui.runs.rules_editor import edited, on_screen
from envcore.ui.shared import address, context, words
from envcore.ui.shared.markup import Content, chip, link, notice, show, table, tag

_EXAMPLES = 100
_PLAYERS_SHOWN = 20
_SAVED = "saved rules"
_REASONS = {
    "other_rules": "played under other rules",
    "other_collection": "played on other data",
    "errored": "broke off with an error",
    "ungraded": "had nothing to be graded against",
}


def what_if(selection: Selection) -> None:
    results = context.service().store.results
    if (name := selection.env or "") not in registry.names():
        elsewhere = (
            "These rewards were worked out elsewhere, so there are no findings to price again."
        )
        is_remote = name == RECORDED or name.startswith(registry.REMOTE)
        notice(elsewhere if is_remote else f"Pricing again needs {name} to be installed.")
        return
    env = registry.environment(name)
    groups = sorted(results.groups(selection, "rules"), key=lambda group: -group.episodes)
    editor, effect = st.columns([9, 16], gap="large")
    with editor.container(key="rules-editor"):
        left, right = st.columns(2, gap="xsmall")
        with left:
            played = _choice("Episodes played under", "played", [g.key[0] for g in groups], "base")
        offered, known = _with_fitting_rules(env, replace(selection, rules=played))
        with right:
            base = known[_choice("Start from", "base", sorted(known, key=lambda n: n != played))]
        tasks = [group.key[0] for group in results.groups(offered, "task_id")]
        made_for = offered.collection if any(_is_own(env, task) for task in tasks) else None
        try:
            rules = edited(env, base, tasks, made_for)
        except InvalidInputError as error:
            with effect:
                notice(str(error), tone="bad")
            rules = None
        if context.may("manage"):
            _save_form(env, base, tasks, made_for)
    if rules is None:
        return
    with effect, st.spinner("Pricing…"):
        _save_outcome(rules)
        episodes = reprice(env, rules, results.to_price(offered))
        _count(episodes, left_out(results, selection, offered, len(episodes)))
        if not episodes:
            return
        _ranking(episodes)
        _paid_for_nothing(episodes)
        overpaid, underpaid = disagreements(episodes)
        about = "They earned at least as much as the median success on their task and data."
        _examples(env, "High return, but failed", about, overpaid)
        about = "They earned no more than the median failure on their task and data."
        _examples(env, "Low return, but succeeded", about, underpaid)


def _choice(label: str, name: str, values: Sequence[str], *drops: str) -> str:
    options = {value: value for value in values}
    return address.choice(label, name, options, drops=drops, default=values[0]) or values[0]


def _is_own(env: Environment, task_id: str) -> bool:
    """Whether the task was made for a collection."""
    return all(str(task.task_id) != task_id for task in env.tasks)


def _with_fitting_rules(
    env: Environment, selection: Selection
) -> tuple[Selection, dict[str, Rules]]:
    """Rules for a collection's own labels price no other's, so it takes one at a time."""
    store, saved = context.service().store, context.service().rules(env.name)
    groups = store.results.groups(selection, "task_id", "collection")
    if not (own := [name for task, name in (g.key for g in groups) if _is_own(env, task)]):
        return selection, env.rules_for(env.task(None), saved)
    name = _choice("On the collection", "on", own)
    selection = replace(selection, collection=name)
    # The collection may have changed or gone since, and an episode has its own copy.
    latest = store.episodes.get(next(iter(store.results.newest(selection, 1))))
    task = env.task(latest.scenario.task_id).model_copy(update={"details": latest.scenario.brief})
    return selection, env.rules_for(task, saved)


def _save_form(env: Environment, base: Rules, tasks: list[str], made_for: str | None) -> None:
    """It is at the foot of a long pane, so its outcome is shown elsewhere."""

    def save() -> None:
        about = {"description": f"The {base.name} rules, changed in a what-if."}
        service, name = context.service(), st.session_state["rules-name"]
        st.session_state.pop(_SAVED, None)
        with context.reported():
            service.caller.require("manage")
            rules = on_screen(base, tasks, made_for)
            saved = service.store.saved_rules.add(env.name, name, rules.model_copy(update=about))
            st.session_state[_SAVED] = rules, saved.name

    with st.form("save-rules", border=False):
        row = st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall")
        row.text_input("Keep these rules as", key="rules-name", max_chars=60, placeholder="A name")
        row.form_submit_button("Save", on_click=save)


def _save_outcome(rules: Rules) -> None:
    """It stands for as long as the numbers on screen are the saved ones."""
    saved, name = st.session_state.get(_SAVED, (None, ""))
    with st.empty():
        if saved == rules:
            how = "Saved. Choose them in Play or New run, or with "
            notice(how, tag("code", f"--rules {shlex.quote(name)}"), ".", tone="good")


def _count(episodes: Sequence[Repriced], others: LeftOut) -> None:
    priced, total = len(episodes), words.counted(len(episodes) + sum(others), "episode")
    if not any(others):
        show(tag("div", tag("b", f"{total} priced again."), role="status"))
        return
    reasons = (f"{n:,} {_REASONS[reason]}" for reason, n in others._asdict().items() if n)
    notice(tag("b", f"{priced:,} of {total} priced again."), f" Left out: {', '.join(reasons)}.")


def _ranking(episodes: Sequence[Repriced]) -> None:
    def row(move: Move) -> tuple[Content, ...]:
        gained = move.places[0] - move.places[1]
        arrow = chip(f"▲ {gained}", "good") if gained > 0 else chip(f"▼ {-gained}", "bad")
        return (
            (str(move.places[1]), " ", arrow if gained else None),
            move.player,
            f"{move.episodes:,}",
            _change(*move.returns),
            _change(*move.scores),
        )

    headings = ("", "Player", "Episodes", "Mean return", "Mean score")
    show(
        tag(
            "div.what-if", table(headings, map(row, moves(episodes)[:_PLAYERS_SHOWN]), headings[2:])
        )
    )
    steps = words.counted(sum(episode.steps for episode in episodes), "step")
    st.caption(
        f"{steps} in all; nothing stored changes. A return is the sum of an episode's "
        "rewards. Players are ordered by it, over whatever each of them played."
    )


def _change(old: float | None, new: float | None) -> Content:
    before, after = words.figure(old), words.figure(new)
    return (tag("span.quiet", f"{before} → ") if before != after else None), tag("b", after)


def _paid_for_nothing(episodes: Sequence[Repriced]) -> None:
    if (worst := max(episodes, key=lambda e: e.paid_for_nothing, default=None)) is None:
        return
    if worst.paid_for_nothing:
        count = sum(bool(episode.paid_for_nothing) for episode in episodes)
        notice(
            tag("b", "These rules pay for steps that change nothing, such as reads. "),
            f"An agent can repeat them up to the step limit. {words.counted(count, 'episode')} ",
            "profited, ",
            link(f"by up to {words.number(worst.paid_for_nothing)}", "replay", episode=worst.id),
            ".",
            tone="warn",
        )


def _examples(env: Environment, title: str, about: str, episodes: Sequence[Repriced]) -> None:
    st.subheader(f"{title}: {len(episodes):,}" if episodes else f"{title}: none", anchor=False)
    if episodes:
        rows = (
            (
                link(env.task_name(episode.task_id), "replay", episode=episode.id),
                episode.player,
                f"{episode.steps:,}",
                words.number(episode.new_return),
            )
            for episode in episodes[:_EXAMPLES]
        )
        listed = table(("Episode", "Player", "Steps", "Return"), rows, ("Steps", "Return"))
        show(tag("div.quiet", about), tag("div.scrolls.dense", listed, tabindex="0"))
