import json

import pytest

from envcore import ConflictError
from envcore.envs.email.builtin import built_in_mail
from envcore.formats.inputs.sources import Source
from envcore.formats.logs.episode_file import export_episodes
from envcore.formats.logs.episode_import import import_episodes
from envcore.runtime.service import EpisodeService
from envcore.store.store import Store
from tests.support import ANSWER, take_steps


@pytest.fixture
def elsewhere(tmp_path):
    return EpisodeService(Store(f"sqlite:///{tmp_path}/elsewhere.db"))


def played(service, steps=None):
    episode = service.start("email", {"seed": 4}, "http")
    return take_steps(service, episode.id, "heuristic", expected=0, limit=steps)


def file_of(service, *episodes):
    return "".join(export_episodes(service.store, [episode.id for episode in episodes]))


def load(service, text):
    return import_episodes(service.store, [Source.of_bytes("episodes.jsonl", text.encode())])[0]


def test_an_episode_travels_whole_and_is_added_once(service, elsewhere):
    episode = played(service)
    text = file_of(service, episode)
    first, second = load(elsewhere, text), load(elsewhere, text)
    assert (first.added, first.steps, second.added, second.present) == (1, 5, 0, 1)
    assert file_of(elsewhere, episode) == text
    assert elsewhere.verify(episode.id).outcome == "verified"
    assert len(elsewhere.step(elsewhere.fork(episode.id, 2, "Ana", "python").id, ANSWER).steps) == 3
    assert elsewhere.store.listings.latest_id("email", "anonymous", "http") is None


def test_an_unfinished_episode_travels_without_undecided_gold(service, elsewhere):
    episode = played(service, steps=2)
    text = file_of(service, episode)
    emails = [built_in_mail().find(email["email_id"]) for email in episode.scenario.brief["emails"]]
    assert [json.dumps(e["rationale"]) in text for e in emails] == [True] * 2 + [False] * 3

    assert load(service, text).present == load(elsewhere, text).added == 1
    assert elsewhere.verify(episode.id).outcome == "skipped"
    with pytest.raises(ConflictError, match="saved unfinished"):
        elsewhere.fork(episode.id, 1, "Ana", "python")

    take_steps(service, episode.id, "heuristic", expected=2)
    assert load(elsewhere, file_of(service, episode)).updated == 1
    assert load(elsewhere, text).present == 1
    assert elsewhere.view(episode.id).status == "finished"


def test_an_empty_file_says_so(service):
    assert "empty" in str(*load(service, "").skipped.values())


def test_a_cut_off_file_gives_its_whole_episodes(service, elsewhere):
    report = load(elsewhere, file_of(service, played(service), played(service))[:-100])
    assert (report.added, report.failed) == (1, True)
    assert "line 2" in str(*report.skipped.values())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "newer release"),
        ({"format": "other"}, "not a log of a kind that can be read"),
        ({"steps": "none"}, "steps"),
        ({"first_observation": {}, "steps": []}, "not that of"),
        ({"result": {"score": 1.0}}, "same id"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_and_changes_nothing(service, change, cause):
    episode = played(service)
    report = load(service, json.dumps(json.loads(file_of(service, episode)) | change))
    assert cause in str(*report.skipped.values())
    assert service.store.episodes.get(episode.id) == episode
