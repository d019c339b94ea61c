import json
import time

import pytest

from envcore import InvalidInputError
from envcore.evaluation.agents.autoplay import play_on
from envcore.evaluation.agents.catalogue import players_of
from envcore.formats.logs.episode_file import export_episodes
from tests.scripted_model import KEY, TRIAGES, fails, says
from tests.servers import Server, free_port
from tests.support import ANSWER


@pytest.fixture
def play(service):
    def run(env="email", **options):
        episode = service.start(env, {"seed": 1, "player": "llm:scripted", **options}, "agent")
        played = play_on(service, episode.id, players_of("llm:scripted", service.store)(0))
        assert service.store.episodes.get(episode.id) == played
        assert service.verify(episode.id).outcome == "verified"
        return played

    return run


def test_a_model_plays_and_its_words_tokens_and_time_are_kept(model, play):
    model.script = [says("Looking.", ("lookup_order", {"order_id": "x"}), reasoning_content="Hm.")]
    episode = play(task_id=1)
    assert (episode.status, len(episode.steps), episode.assisted) == ("finished", 4, False)
    by = episode.steps[0].by
    assert (by.reasoning, by.usage["prompt_tokens"], by.latency_ms > 0) == (
        "Hm.\n\nLooking.",
        120,
        True,
    )
    last = model.requests[-1]
    assert [m["role"] for m in last["messages"]] == ["system", "user"] + ["assistant", "tool"] * 3
    assert last["tools"][0]["function"]["parameters"]["required"] == ["category"]
    gold = episode.scenario.hidden["gold"].values()
    assert not any(email["rationale"][:30] in json.dumps(model.requests) for email in gold)


def test_several_calls_in_one_reply_are_played_in_order_until_the_end(model, play):
    calls = ("get_calendar_list", {}), ("no_such_tool", {}), ("finish", {"outcome": "done"})
    model.script = [says("All at once.", *calls, ("search_directory", {}))]
    steps = play("calendar").steps
    assert [step.observation["status"] for step in steps] == ["success", "failed", "success"]
    assert ([bool(step.by.usage) for step in steps], len(model.requests)) == (
        [True, False, False],
        1,
    )


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        (says("I would rather chat."), "no tool call"),
        (says(None), "no tool call"),
        (says(None, ("triage_email", '{"category": "sp')), "Not valid JSON"),
        (says(None, ("triage_email", {"category": "junk"})), "'spam', 'support'"),
        (says(None, ("triage_email", "[1]")), "should be an object"),
        (says(None, ("send_reply", {})), "triage_email"),
    ],
)
def test_bad_output_is_refused_kept_and_explained_and_three_in_a_row_stop(model, play, reply, told):
    model.script = [reply, TRIAGES]
    model.usually = reply
    episode = play()
    assert told in episode.steps[0].by.refused[0].reason
    assert told in model.requests[1]["messages"][-1]["content"]
    assert (episode.status, len(episode.steps), len(episode.refused_at_end)) == ("stopped", 1, 3)
    assert episode.result.score is not None


@pytest.mark.parametrize(
    "reply",
    [
        says(f"```json\n{json.dumps(ANSWER)}\n```"),
        says(f"<tool_call>{json.dumps({'name': 'triage_email', 'arguments': ANSWER})}</tool_call>"),
        says(None, ("triage_email", json.dumps(json.dumps(ANSWER)))),
    ],
)
def test_a_call_written_another_way_is_understood(model, play, reply):
    model.usually = reply
    assert [step.action for step in play(task_id=1).steps] == [ANSWER] * 3


def too_slow(request):
    time.sleep(3)
    return TRIAGES


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        (fails(429), "429"),
        (fails(503), "503"),
        ((200, "<html>A proxy's page</html>"), "not a chat completion"),
        (too_slow, "in time"),
    ],
)
def test_trouble_is_retried_and_an_outage_errors_the_episode(
    model, play, monkeypatch, trouble, cause
):
    monkeypatch.setenv("PLAYTHROUGH_LLM_TIMEOUT", "1")
    monkeypatch.setenv("PLAYTHROUGH_LLM_RETRIES", "1")
    model.script, model.usually = [trouble, TRIAGES], trouble
    episode = play()
    assert (episode.status, len(episode.steps), episode.result.score) == ("errored", 1, None)
    assert cause in episode.end_reason
    assert len(model.requests) == 4


def test_an_endpoint_that_is_not_there_errors_the_episode(model, play, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{free_port()}/v1")
    monkeypatch.setenv("PLAYTHROUGH_LLM_RETRIES", "0")
    assert "cannot be reached" in play().end_reason


def test_a_full_context_is_shortened_until_it_fits_or_cannot(model, play):
    def within(limit):
        def reply(request):
            if len(json.dumps(request["messages"][1:])) > limit:
                return fails(400, "This model's maximum context length is 4096 tokens.")
            return TRIAGES

        return reply

    model.usually = within(4500)
    assert play().status == "finished"
    assert "to save room" in json.dumps(model.requests[-1])
    model.usually = within(10)
    assert "context length" in play().end_reason


def test_the_key_reaches_no_store_or_export(model, play, store, tmp_path):
    model.script = [
        says(f"My key is {KEY}.", ("triage_email", ANSWER)),
        fails(401, f"Bad key {KEY}"),
    ]
    episode = play()
    assert (len(model.requests), model.requests[0]["authorization"]) == (2, f"Bearer {KEY}")
    assert "Bad key [key]" in episode.end_reason
    assert KEY not in "".join(export_episodes(store, [episode.id]))
    assert not any(KEY.encode() in file.read_bytes() for file in tmp_path.glob("test.db*"))


def test_the_hackathons_settings_send_their_own_token(model, play, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.setenv("API_BASE_URL", model.url)
    monkeypatch.setenv("HF_TOKEN", "hf_token")
    play(task_id=1)
    assert model.requests[0]["authorization"] == "Bearer hf_token"


def test_request_options_are_passed_on(model, play, monkeypatch):
    monkeypatch.setenv("PLAYTHROUGH_LLM_OPTIONS", '{"max_tokens": 50}')
    play(task_id=1)
    assert model.requests[0]["max_tokens"] == 50
    monkeypatch.setenv("PLAYTHROUGH_LLM_OPTIONS", "max_tokens=50")
    with pytest.raises(InvalidInputError, match="JSON object"):
        play()


def test_nothing_stands_in_for_a_missing_model_and_only_the_command_line_imports():
    with pytest.raises(InvalidInputError, match="OPENAI_BASE_URL"):
        players_of("llm:any", None)
    with pytest.raises(InvalidInputError, match="agent should be one of"):
        players_of("json:dumps", None)


def test_the_models_baseline_is_measured_once_and_an_outage_is_no_score(model, tmp_path):
    with Server(tmp_path) as server, server.client() as http:
        model.usually = fails(500)
        assert http.get("/baseline?agent=llm").status_code == 503
        # It gives up on a shift, where it would otherwise decide nothing for 240 steps.
        model.usually = lambda request: says("Hm.") if "open_email" in str(request) else TRIAGES
        measured = http.get("/baseline?agent=llm").json()
        asked = len(model.requests)
        assert (measured["mode"], 0 < measured["average"] < 1) == ("llm:scripted", True)
        assert (http.get("/baseline?agent=llm").json(), len(model.requests)) == (measured, asked)
        assert http.get("/baseline?agent=json:dumps").status_code == 422
