from datetime import timedelta

import pytest
import sqlalchemy as sa

from envcore import NotFoundError
from envcore.annotation import projects
from envcore.core.episode import Attribution, now
from envcore.evaluation.agents.catalogue import players_of
from envcore.evaluation.runs.batch import Batch, Plan
from envcore.store import tables
from envcore.store.annotation.projects import Settings
from envcore.store.episodes.notes import EpisodeNote
from envcore.store.episodes.selection import Selection
from tests.support import ANSWER, on_both_databases, take_steps

pytestmark = on_both_databases


def played(service, agent, **options):
    started = service.start("email", {"seed": 1, "player": agent, **options}, "agent")
    return take_steps(service, started.id, agent, 0)


def test_each_filter_narrows_and_open_episodes_are_never_selected(service, store):
    good, bad = played(service, "oracle", task_id=1), played(service, "random", split="test")
    service.step(service.start("email", {}, "python").id, ANSWER)
    store.notes.tag([bad.id], "  Look  Here ")
    wanted = {
        Selection(): [bad, good],
        Selection(task_id="1"): [good],
        Selection(split="test"): [bad],
        Selection(player="oracle"): [good],
        Selection(outcome="failure"): [bad],
        Selection(tag="look here"): [bad],
        Selection(step_labels=(("failure", "wrong category"),)): [bad],
        Selection(scenario_of=good.id): [good],
        Selection(since=bad.header.started_at): [bad],
        Selection(before=now() - timedelta(days=1)): [],
    }
    for selection, episodes in wanted.items():
        assert list(store.results.newest(selection, None)) == [e.id for e in episodes], selection


def test_the_tallies_add_up_to_the_logs(service, store):
    episodes = [played(service, "heuristic", seed=seed) for seed in range(4)]
    tallies = store.results.tallies(Selection())
    components = tallies.counts("component")
    assert sum(c.total for c in components) == pytest.approx(sum(e.total_reward for e in episodes))
    cells = [(*c.name.split("/"), c.times) for c in tallies.counts("confusion")]
    right = sum(n for field, gold, answer, n in cells if field == "action" and gold == answer)
    assert right == sum(step.found("action_right") for e in episodes for step in e.steps)


def test_search_finds_values_in_any_item_and_points_to_their_step(service, store):
    played(service, "oracle", seed=2)
    episode = service.start("email", {"seed": 1}, "python")
    service.step(episode.id, ANSWER)
    service.step(episode.id, ANSWER, by=Attribution(reasoning="An ÜBER\nsure 100% call"))
    service.step(episode.id, ANSWER)
    service.stop(episode.id)
    third = episode.scenario.brief["emails"][2]["email_text"][-40:]
    for text, step in (("über sure", 1), ("100% c", 1), (third, 2)):
        assert len(store.results.search(Selection(), text)) == 1
        assert store.results.first_mentions([episode.id], text) == {episode.id: step}
    for text in ("email_text", "über%call"):
        assert store.results.search(Selection(), text) == ()


def test_an_errored_episode_that_goes_on_is_counted_once(service, store):
    episode = service.stop(service.start("email", {}, "agent").id, "errored", "No answer.")
    assert store.results.groups(Selection(), "outcome")[0].key == ("errored",)
    store.episodes.reopen(episode.id)
    take_steps(service, episode.id, "oracle", 0)
    assert [group.key for group in store.results.groups(Selection(), "outcome")] == [("success",)]


def test_deleting_leaves_nothing_behind_and_spares_what_labels_rest_on(service, store):
    gone, labelled = played(service, "oracle"), played(service, "random", seed=2)
    twin = played(service, "random", seed=2)
    store.notes.replace(gone.id, EpisodeNote(["a"], "A note."))
    projects.of_steps(store, "p", "email", [labelled.id], Settings(), limit=1)
    assert store.episodes.delete([gone.id, labelled.id, twin.id]) == 2
    with pytest.raises(NotFoundError):
        service.episode(gone.id)
    assert service.verify(labelled.id).outcome == "verified"
    with store.database.reading() as connection:
        left = [
            connection.scalar(sa.select(sa.func.count()).select_from(table))
            for table in (tables.documents, tables.results, tables.tags, tables.notes)
        ]
    assert left == [2, 1, 0, 0]


def test_the_fingerprint_changes_when_an_errored_episode_is_played_to_its_end(service, store):
    episode = service.stop(service.start("email", {}, "agent").id, "errored", "No answer.")
    before = store.results.fingerprint()
    store.episodes.reopen(episode.id)
    take_steps(service, episode.id, "oracle", 0)
    assert store.results.fingerprint() != before


def test_a_run_is_incomplete_until_each_planned_episode_has_a_result(service, store):
    batch = Batch.create(service, Plan(env="email", agent="oracle", episodes=3))
    players = players_of("oracle", store)
    batch.play(players, 1, lambda episode: batch.halt())
    outline = store.runs.outlines()[batch.run_id]
    assert (outline.played, outline.size, outline.is_complete) == (1, 3, False)
    Batch(service, batch.run_id).play(players, 1, lambda episode: None)
    assert store.runs.outlines()[batch.run_id].is_complete
