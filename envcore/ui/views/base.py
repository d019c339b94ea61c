"""What a view provides, and the plain one: observations in words, and a form for each action."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import streamlit as st
from markupsafe import Markup

from envcore import registry
from envcore.core.contract.environment import Environment
from envcore.core.data import Json
from envcore.core.episode import Episode, Step
from envcore.core.legal_moves import standing_observation
from envcore.core.scenario import Task
from envcore.store.collections import CollectionSummary
from envcore.ui.library.imports import file_importer
from envcore.ui.shared import context, words
from envcore.ui.shared.markup import Content, chip, link, show, table, tag
from envcore.ui.views import boards, readable
from envcore.ui.views.schema_form import action_form

Move = Callable[[str, int, Json], None]
"""Takes a step, given the episode's id, the step count that it is meant for, and the action."""


class FollowUp(NamedTuple):
    label: str
    actions: Sequence[Json]
    opens_form: bool = False
    """Its one action is filled into the form, and not taken."""


def subject_key(episode: Episode) -> str:
    """For the keys of widgets whose state must not pass to another episode or labelling item.

    The trials of one correction differ only at the end of their ids, and so share it.
    """
    return episode.id[:12]


class View:
    """Every episode that a view is handed has been through `visible`."""

    def __init__(self, env: str) -> None:
        self.env = registry.reader(env)

    @property
    def _playable(self) -> Environment:
        return registry.environment(self.env.name)

    def guidelines(self, task_id: int | str | None = None) -> str:
        """Markdown by the environment's author."""
        return self._playable.instructions({}) if registry.is_playable(self.env.name) else ""

    def show_guidelines(self, task_id: int | str | None, brief: Json) -> None:
        """`brief` is a scenario's, or the details of a task."""
        st.markdown(self.guidelines(task_id), anchors=False)

    def reset_options(self, task: Task) -> Json:
        """Draw inputs for the environment's own reset options, and return their values."""
        return {}

    def description(self, episode: Episode) -> str:
        """Without the line breaks of a docstring."""
        text = self._playable.instructions(episode.scenario.brief)
        return re.sub(r"(?<=\S)\n(?=[^\W\d])", " ", text)

    def introduction(self, episode: Episode) -> Content:
        """Stands where the reward will be, before the first step."""
        about = tag("div.typed", self.description(episode))
        return (
            about,
            self.about(episode),
            tag("p.quiet", "After each step, its reward is broken down here."),
        )

    def observation(self, seen: Json, before: Json | None = None) -> Content:
        """What has changed since `before` is marked."""
        drawing = self.env.drawing(seen)
        if drawing is None:
            return readable.observation(seen, before)
        if isinstance(drawing, Markup):
            return drawing
        return boards.drawing(drawing, self.env.drawing(before) if before else None)

    def latest_observation(self, episode: Episode) -> Content:
        count = standing_observation(episode)
        earlier = standing_observation(episode, count - 1) if count else 0
        content = self.observation(*map(episode.observation_after, (count, earlier)))
        label = tag("span.label", "Observation")
        return tag(
            "div.notice.neutral.stack.observed", label, content or "It is empty.", tabindex="0"
        )

    def play(self, episode: Episode, move: Move, draft: Json | None) -> None:
        """Draw the world of an open episode, and the means to act, filled in with any `draft`."""
        seen, form = st.columns([3, 2])
        with seen:
            show(self.latest_observation(episode))
        with form:
            action_form(
                self._playable, episode, partial(move, episode.id, len(episode.steps)), draft
            )

    def correct(self, source: Episode, before: Episode, move: Move) -> None:
        """The same, for the right action in place of the one that `source` took after `before`."""
        self.play(before, move, None)

    def play_directly(self, episode: Episode, move: Move, draft: Json | None, address: str) -> None:
        """The same, where controls may post a move to `address` and paint the `board` it gives."""
        self.play(episode, move, draft)

    def board(self, episode: Episode) -> Json | None:
        return None

    def frame_options(self, episode: Episode) -> Json:
        """Draw Replay's inputs for how the world is shown, and return their values."""
        return {}

    def first_options(self, episode: Episode) -> Json:
        """What `frame_options` gives before anyone touches it."""
        return {}

    def frame(self, episode: Episode, position: int, options: Json) -> Content:
        """The world at step number `position`, which may be one past the last."""
        return readable.exchange(episode, position, self.observation)

    def transcript(self, episode: Episode) -> Markup | None:
        """The world at all positions at once, in place of frames. `data-step` marks each step."""
        return None

    def in_a_line(self, episode: Episode, step: Step) -> Content:
        return words.shortened(self.env.describe(step.action), 200)

    def subject_of(self, episode: Episode, step: Step) -> Content:
        """What a step was about, for a list of steps from many episodes."""
        return self.in_a_line(episode, step)

    def downloads(self, episode: Episode) -> None:
        """Draw buttons for the world in the environment's own formats."""

    def proposal(self, episode: Episode, action: Json) -> Content:
        """An action that has not been taken yet, in enough detail to judge it."""
        return readable.action(action)

    def feedback(self, episode: Episode, step: Step) -> Content:
        """What was done in a step, and how it went."""
        return [tag("div.notice.bad", found.reason) for found in step.findings if found.mistake]

    def outcome(self, episode: Episode, step: Step) -> Content:
        """What a step led to, without a word on whether it was right."""
        return self.observation(step.observation)

    def summary(self, episode: Episode) -> Content:
        """An episode that has ended, at a glance."""
        mistakes = self.env.mistakes(episode)
        rows = (
            (
                (
                    link(str(s.index + 1), "replay", episode=episode.id, step=s.index + 1),
                    (" ", chip("mistake", "bad")) if s.index in mistakes else None,
                ),
                self.in_a_line(episode, s),
                episode.actor(s),
                words.reward(s.scored_reward),
            )
            for s in episode.steps
        )
        return tag("div.scrolls", table(("Step", "Action", "By", "Reward"), rows, ("Reward",)))

    def verdict(self, episode: Episode) -> Content:
        """Why an episode that has ended got its score, where the steps do not show it."""
        return None

    def score_explained(self, episode: Episode) -> Content:
        """How an ended episode's score is worked out. It is handed the whole, hidden parts too."""
        return None

    def follow_ups(self, episode: Episode) -> list[FollowUp]:
        """What Play offers to do about the last step, such as retrying or undoing it."""
        return []

    def answers_of_a_room(self, entries: Sequence[Episode], agent: Episode) -> list[Content]:
        """Slides on how the players of one scenario answered, beside an agent."""
        return []

    def about(self, episode: Episode) -> Content:
        """What is known of the whole episode, which Replay shows beside every step."""
        return None

    def importer(self) -> None:
        """Draw the Library's form for bringing in a collection."""
        file_importer(self.env.name)

    def export(self, collection: str) -> tuple[str, Callable[[], str]]:
        """A collection as a download: the file's suffix, and a function that writes it."""
        file_format = registry.file_format(self.env.name)
        items = context.service().store.collections.get(self.env.name, collection)
        return file_format.suffix, lambda: file_format.write(items)

    def describe_collection(self, summary: CollectionSummary) -> str:
        return words.counted(summary.size, registry.file_format(self.env.name).noun)

    def collection_options(self, summary: CollectionSummary) -> Json:
        """The reset options that play a collection."""
        return {}
