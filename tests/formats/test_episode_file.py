import json

import pytest

from envcore import ConflictError
from envcore.envs.email.builtin import built_in_mail
from envcore.formats.inputs.sources import Source
from envcore.formats.logs.episode_file import export_episodes
from envcore.formats.logs.episode_import import import_episodes
from envcore.runtime.service import Desk
from envcore.store.store import Store
from tests.support import ANSWER, take_steps


@pytest.fixture
def elsewhere(tmp_path):
    return Desk(Store(f"sqlite:///{tmp_path}/elsewhere.db"))


def played(desk, steps=None):
    episode = desk.start("email", {"seed": 4}, "http")
    return take_steps(desk, episode.id, "heuristic", expected=0, limit=steps)


def file_of(desk, *episodes):
    return "".join(export_episodes(desk.store, [episode.id for episode in episodes]))


def load(desk, text):
    return import_episodes(desk.store, [Source.of_bytes("episodes.jsonl", text.encode())])[0]


def test_an_episode_travels_whole_and_is_added_once(desk, elsewhere):
    episode = played(desk)
    text = file_of(desk, episode)
    first, second = load(elsewhere, text), load(elsewhere, text)
    assert (first.added, first.steps, second.added, second.present) == (1, 5, 0, 1)
    assert file_of(elsewhere, episode) == text
    assert elsewhere.verify(episode.id).outcome == "verified"
    assert len(elsewhere.step(elsewhere.fork(episode.id, 2, "Ana", "python").id, ANSWER).steps) == 3
    assert elsewhere.store.listings.latest_id("email", "anonymous", "http") is None


def test_an_unfinished_episode_travels_without_undecided_gold(desk, elsewhere):
    episode = played(desk, steps=2)
    text = file_of(desk, episode)
    emails = [built_in_mail().find(email["email_id"]) for email in episode.scenario.brief["emails"]]
    assert [json.dumps(e["rationale"]) in text for e in emails] == [True] * 2 + [False] * 3

    assert load(desk, text).present == load(elsewhere, text).added == 1
    assert elsewhere.verify(episode.id).outcome == "skipped"
    with pytest.raises(ConflictError, match="saved unfinished"):
        elsewhere.fork(episode.id, 1, "Ana", "python")

    take_steps(desk, episode.id, "heuristic", expected=2)
    assert load(elsewhere, file_of(desk, episode)).updated == 1
    assert load(elsewhere, text).present == 1
    assert elsewhere.view(episode.id).status == "finished"


def test_an_empty_file_says_so(desk):
    assert "empty" in str(*load(desk, "").skipped.values())


def test_a_cut_off_file_gives_its_whole_episodes(desk, elsewhere):
    report = load(elsewhere, file_of(desk, played(desk), played(desk))[:-100])
    assert (report.added, report.failed) == (1, True)
    assert "line 2" in str(*report.skipped.values())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "newer release"),
        ({"format": "other"}, "not a Playthrough episode"),
        ({"steps": "none"}, "steps"),
        ({"first_observation": {}, "steps": []}, "not that of"),
        ({"result": {"score": 1.0}}, "same id"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_and_changes_nothing(desk, change, cause):
    episode = played(desk)
    report = load(desk, json.dumps(json.loads(file_of(desk, episode)) | change))
    assert cause in str(*report.skipped.values())
    assert desk.store.episodes.get(episode.id) == episode
