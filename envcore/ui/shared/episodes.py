"""Episodes as headings and lists."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from envcore.annotation.projects import why_not_labelled
from envcore.core.episode import LABELLING, Episode
from envcore.store.episodes.listings import Summary
from envcore.store.episodes.notes import EpisodeNote
from envcore.ui.shared import words
from envcore.ui.shared.context import local_time, may, service
from envcore.ui.shared.markup import Content, Tone, chip, link, table, tag
from envcore.ui.views.readable import first_words

_THEIRS = ("foreign", "remote")


def heading(episode: Episode) -> Markup:
    parent_id = episode.header.parent_id
    return heading_of(
        episode, has_parent=bool(parent_id and service().store.listings.named([parent_id]))
    )


def heading_of(episode: Episode, *, has_parent: bool) -> Markup:
    scenario, header = episode.scenario, episode.header
    facts: list[Content] = [
        f"{header.player} · {scenario.collection or 'built-in'} · seed {scenario.seed}"
        f" · {episode.rules.name} rules",
        f" · gold version {scenario.gold_version}" if scenario.gold_version else None,
    ]
    if header.origin == "foreign":
        source = f"from {scenario.brief.get('format', 'another tool')}"
        place = words.place_in_a_run(header.metadata, scenario.seed)
        facts = [" · ".join(filter(None, (header.player, source, place)))]
    elif header.origin == "remote":
        facts = [f"{header.player} · OpenEnv server · seed {scenario.seed}"]
    if header.parent_id:
        number = (header.fork_step or 0) + 1
        parent: Content = link("its parent", "replay", episode=header.parent_id, step=number)
        parent = parent if has_parent else "an episode that is not here"
        facts += [" · forked from ", parent, f" at step {number}"]
    marks = _marks(episode.status, bool(header.parent_id), episode.assisted)
    marks += [chip("live back end", "accent")] * (header.origin == "live")
    if episode.result.score is not None:
        tone: Tone = "good" if episode.result.success else "accent"
        marks.insert(0, chip(words.scored(episode.result.score), tone))
    elif not episode.is_open:
        marks[:0] = _result_without_a_score(episode)
    title = tag("span.title", words.task_title(scenario.env, scenario.task_id, scenario.collection))
    return tag("div", tag("div.row", title, marks), tag("div.quiet.clipped", facts))


def label_link(episode: Episode, position: int, text: str) -> Markup | None:
    """Only where the visitor can label that step."""
    is_open_to_it = episode.header.channel != LABELLING and not why_not_labelled(episode)
    if is_open_to_it and position <= len(episode.steps) and may("manage"):
        return link(text, "label", episode=episode.id, step=position)
    return None


def result_in_words(row: Summary) -> str:
    """The return stands in where another's environment gives no score."""
    if row.score is None and row.origin in _THEIRS and row.total_reward is not None:
        return f"return {words.number(row.total_reward)}"
    return words.scored(row.score)


def episode_table(
    summaries: Sequence[Summary],
    steps: Mapping[str, int] | None = None,
    notes: Mapping[str, EpisodeNote] | None = None,
) -> Markup:
    """With `steps`, each episode opens at the step with that index."""

    def cells(row: Summary) -> tuple[Content, ...]:
        title, note = (
            words.task_title(row.env, row.task_id, row.collection),
            (notes or {}).get(row.id, EpisodeNote()),
        )
        at = {"step": steps[row.id] + 1} if steps else {}
        source = "built-in" if row.origin == "simulated" else row.origin
        data = f"{row.collection or source}, seed {row.seed}"
        if row.opening is not None:
            known = words.place_in_a_run(row.metadata, row.seed), first_words(row.opening)
            data = " · ".join(filter(None, known)) or "–"
        return (
            link(f"{title}, step {at['step']}" if at else title, "replay", episode=row.id, **at),
            row.player,
            tag("span.quiet", data),
            f"{row.step_count:,}",
            "–" if row.status == "open" else result_in_words(row).removeprefix("score "),
            (
                _marks(row.status, bool(row.parent_id), row.assisted),
                [chip(text, "accent") for text in note.tags],
                tag("span.quiet", words.shortened(note.note, 60)),
            ),
            tag("span.quiet", local_time(row.started_at)),
        )

    headings = ("Episode", "Player", "Data", "Steps", "Score", "", "Started")
    return table(headings, map(cells, summaries), numeric=("Steps", "Score"))


def _result_without_a_score(episode: Episode) -> list[Markup]:
    found, success = [], episode.result.success
    if episode.header.origin in _THEIRS and episode.total_reward is not None:
        found.append(chip(f"return {words.number(episode.total_reward)}", "accent"))
    if success is not None:
        found.append(chip("success", "good") if success else chip("failure", "bad"))
    return found or [chip(words.NOT_SCORED)]


def _marks(status: str, is_fork: bool, assisted: bool) -> list[Markup]:
    marks = [chip(text) for text, holds in (("fork", is_fork), ("assisted", assisted)) if holds]
    if status != "finished":
        marks.append(chip("in play", "accent") if status == "open" else chip(status, "warn"))
    return marks
