"""Two episodes side by side."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

import streamlit as st

from envcore.core.conversation import is_conversation
from envcore.core.episode import Episode, Step
from envcore.evaluation.analysis.comparison import first_divergence
from envcore.store.episodes.listings import Summary
from envcore.store.episodes.selection import Selection
from envcore.ui.charts import plots
from envcore.ui.compare.conversations import two_conversations
from envcore.ui.shared import address, context, words
from envcore.ui.shared.components import linked_chart
from envcore.ui.shared.episodes import heading, label_link, result_in_words
from envcore.ui.shared.leaderboard import leaderboard
from envcore.ui.shared.markup import Content, address_of, chip, link, notice, show, tag
from envcore.ui.views import view_of

_OFFERED = 200
_STEPS_SHOWN = 200


def compare_episodes() -> None:
    service, (left, right) = context.service(), st.columns(2, gap="large")
    listings = service.store.listings
    first_id, second_id = st.query_params.get("a"), st.query_params.get("b")
    for episode_id in filter(None, (first_id, second_id)):
        service.view(episode_id)  # Refuses one that is not theirs to see, before it is named.
    if second_id and not first_id:
        # A fork opens beside its parent.
        parents = listings.named([service.view(second_id).header.parent_id or ""])
        first_id = parents[0].id if parents else None
        address.go({"a": first_id})
    for column, name, own, other in (
        (left, "a", first_id, second_id),
        (right, "b", second_id, first_id),
    ):
        # Episodes on the same scenario as the other side's come first.
        alike = (
            service.store.results.newest(Selection(scenario_of=other), _OFFERED)
            if other and context.may("inspect")
            else {}
        )
        offered = [*listings.named([*filter(None, [own]), *alike]), *service.recent(_OFFERED)]
        titles = {row.id: _title(row, row.id in alike) for row in offered if row.id != other}
        with column:
            address.choice(f"Episode {name.upper()}", name, titles)
    if not (first_id and second_id):
        notice("Choose two episodes. Those on the same scenario are offered first.")
        return
    pair = service.view(first_id), service.view(second_id)
    for column, episode, colour in zip((left, right), pair, plots.SIDES, strict=True):
        with column:
            show(tag("div.side", heading(episode), style=f"border-color:{colour}"))
    if all(one.header.origin == "foreign" and is_conversation(one) for one in pair):
        two_conversations(*pair)
        return
    divergence = first_divergence(*pair)
    is_alike = pair[0].first_observation == pair[1].first_observation
    with left:
        _verdict(pair, divergence, is_alike=is_alike)
        if any(step.scored_reward is not None for episode in pair for step in episode.steps):
            linked_chart(plots.reward_curves(pair, divergence), "Total reward after each step")
    with right:
        if is_alike and context.may("browse"):
            st.subheader("Leaderboard on this scenario", anchor=False)
            env = pair[0].scenario.env
            leaderboard(
                Selection(scenario_of=first_id),
                lambda player: address_of("runs", env=env, player=player, tab="episodes"),
            )
    show(tag("div.aligned", _rows(pair, divergence)))


def _title(row: Summary, is_alike: bool) -> str:
    kind = "fork, " * bool(row.parent_id) + "same scenario, " * is_alike
    place = (
        f"seed {row.seed}" if row.opening is None else words.place_in_a_run(row.metadata, row.seed)
    )
    task = ", ".join(filter(None, (words.task_title(row.env, row.task_id, row.collection), place)))
    return f"{row.player} · {task} · {kind}{result_in_words(row)} ({row.id[:4]})"


def _verdict(pair: Sequence[Episode], divergence: int | None, *, is_alike: bool) -> None:
    if is_alike and pair[0].rules == pair[1].rules:
        _winner(pair)
    if not is_alike:
        notice("They start from different scenarios, so only the step numbers match.", tone="warn")
    elif divergence is None:
        notice("They take the same steps throughout.", tone="good")
    else:
        agreed = f", after {words.counted(divergence, 'step')} alike" * bool(divergence)
        notice(tag("b", f"They diverge at step {divergence + 1}"), f"{agreed}.", tone="accent")
    if pair[0].rules != pair[1].rules:
        notice("Their rewards come from different rules.", tone="warn")


def _winner(pair: Sequence[Episode]) -> None:
    first, second = (episode.result.score for episode in pair)
    if first is None or second is None:
        return
    best = pair[second > first]
    players = [episode.header.player for episode in pair]
    name = best.header.player if players[0] != players[1] else "AB"[second > first]
    # Two places may not be enough to show why.
    shown = words.score if words.score(first) != words.score(second) else words.figure
    said = f"{name} wins, {shown(max(first, second))} to {shown(min(first, second))}."
    said = f"It is a draw, at {words.score(first)}." if first == second else said
    show(tag("div.title.winner", said, role="status"))


def _rows(pair: Sequence[Episode], divergence: int | None) -> Iterator[Content]:
    aligned = list(zip_longest(*(episode.steps for episode in pair)))
    start = max((divergence or 0) - _STEPS_SHOWN // 10, 0) * (len(aligned) > _STEPS_SHOWN)
    shown = aligned[start : start + _STEPS_SHOWN]
    if len(shown) < len(aligned):
        yield tag(
            "div.quiet", f"Steps {start + 1:,} to {start + len(shown):,} of {len(aligned):,}."
        )
    mistakes = [view_of(episode.scenario.env).env.mistakes(episode) for episode in pair]
    for index, steps in enumerate(shown, start):
        is_first = index == divergence
        cells = (
            _cell(e, step, in_full=is_first, is_mistake=index in wrong)
            for e, step, wrong in zip(pair, steps, mistakes, strict=True)
        )
        mark = tag("div.label.divergence-mark", "First divergence") if is_first else None
        yield tag(f"div.step-pair.{'divergence' * is_first}", mark, cells)


def _cell(episode: Episode, step: Step | None, *, in_full: bool, is_mistake: bool) -> Content:
    if step is None:
        return tag("div.quiet", "Not played yet." if episode.is_open else "Ended.")
    view = view_of(episode.scenario.env)
    there = link(f"Step {step.index + 1}", "replay", episode=episode.id, step=step.index + 1)
    reward = words.reward(step.scored_reward)
    paid = chip(f"✗ {reward}", "bad") if is_mistake else chip(reward)
    line = tag("span.clipped", view.in_a_line(episode, step))
    details = None
    if in_full:
        details = (
            view.feedback(episode, step),
            label_link(episode, step.index + 1, "Label this step"),
        )
    return tag("div.stack", tag("div.step-line", there, line, paid), details)
