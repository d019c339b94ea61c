"""The same answers get the same score from every provider, and no failure of ours is scored."""

import json

import pytest

from envcore import registry
from envcore.core.model_calls import whole_request
from envcore.evaluation.agents.autoplay import dry_run, play_on
from envcore.evaluation.agents.catalogue import players_of
from envcore.evaluation.agents.llm.settings import settings_for
from envcore.formats.logs.episode_file import episode_line, read_episode
from tests import providers
from tests.scripted_model import TRIAGES, ends_with, fails, says
from tests.support import ANSWER

AGENT = "llm:scripted"
GAMES = {"email": {"task_id": 3, "seed": 5}, "calendar": {"task_id": "cascade", "seed": 5}}
PROVIDERS = [
    providers.Provider,
    providers.Gemini,
    providers.DeepSeek,
    providers.GivesReasoningButRefusesIt,
    providers.Groq,
    providers.WantsMaxCompletionTokens,
    providers.Gpt5,
    providers.ThinksAloudWithoutTools,
    providers.Ollama,
]


@pytest.fixture
def start(service):
    def begin(env="calendar"):
        """An episode's id, the oracle's episode, and its actions as calls."""
        episode = service.start(env, {"player": AGENT, **GAMES[env]}, "agent")
        best = dry_run("oracle", episode.scenario, episode.rules)
        calls = [registry.environment(env).as_tool_call(step.action) for step in best.steps]
        return episode.id, best, calls

    return begin


@pytest.fixture
def play(service, model):
    def run(episode_id, provider=None, agent=AGENT, **chosen):
        """Each time with a new player, as after a restart."""
        model.usually = provider or model.usually
        style = "text" if isinstance(provider, providers.ThinksAloudWithoutTools) else None
        options = {"max_tokens": 500, "reasoning_effort": "low"}
        settings = settings_for(agent, **{"style": style, "options": options} | chosen)
        service.store.episodes.reopen(episode_id)
        return play_on(service, episode_id, players_of(agent, None, settings=settings)(0))

    return run


def stored_requests(episode):
    calls = [call for attempt in episode.attempts() for call in attempt.calls]
    return [whole_request(calls[: count + 1]) for count in range(len(calls))]


@pytest.mark.parametrize("env", GAMES)
@pytest.mark.parametrize("kind", PROVIDERS)
def test_the_same_answers_get_the_same_score_and_every_request_is_kept(
    kind, env, start, play, model, store
):
    episode_id, best, calls = start(env)
    episode = play(episode_id, provider := kind(calls))
    assert episode.result == best.result
    assert [step.digest for step in episode.steps] == [step.digest for step in best.steps]
    assert [len(step.by.refused) for step in episode.steps[:4]] == [0, 0, 1, 0]
    has_a_demand = kind in (PROVIDERS[3], providers.WantsMaxCompletionTokens, providers.Gpt5)
    assert len(provider.refusals) == has_a_demand
    read_back = read_episode(json.loads(episode_line(store.episodes.get(episode_id))))
    assert stored_requests(read_back) == model.bodies
    assert "to save room" not in json.dumps(model.bodies)


@pytest.mark.parametrize("kind", [providers.Gemini, providers.DeepSeek, providers.Gpt5])
def test_what_must_go_back_survives_an_outage_and_a_fork(kind, start, play, model, service):
    episode_id, best, calls = start()
    provider = kind(calls)
    api = "responses" if kind is providers.Gpt5 else "chat"
    model.script = [provider, provider, fails(401)]
    assert play(episode_id, provider, api=api).status == "errored"
    resumed = play(episode_id, provider, api=api)
    fork = play(service.fork(episode_id, 3, AGENT, "agent").id, provider, api=api)
    assert (resumed.result, fork.result, provider.refusals) == (best.result, best.result, [])
    assert [one.is_error for one in resumed.steps[2].by.refused] == [False, True]
    assert (resumed.refused_at_end, stored_requests(fork)[-1]) == ((), model.bodies[-1])
    assert providers.NO_SIGNATURE not in json.dumps(model.bodies)
    assert any(
        mark in json.dumps(model.bodies[-1]) for mark in ("signed 2", "thought 2", "sealed 2")
    )


@pytest.mark.parametrize("kind", [providers.Gemini, providers.DeepSeek, providers.Gpt5])
def test_a_model_takes_over_from_a_person_and_from_another_provider(
    kind, start, play, model, service
):
    episode_id, best, calls = start()
    service.step(episode_id, best.steps[0].action)
    assert play(episode_id, kind(calls)).result == best.result
    fork, plain = service.fork(episode_id, 3, "llm:other", "agent"), providers.Provider(calls)
    assert (play(fork.id, plain, "llm:other").result, plain.refusals) == (best.result, [])
    assert "signed" not in json.dumps(model.bodies[-1]["messages"][2:])


INCOMPLETE = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
TOO_LARGE = "max_tokens is too large: 500. This model supports at most 100 completion tokens."
PER_MINUTE = "Request too large on tokens per minute (TPM): Limit 6000."


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        (ends_with("length", says("I think the")), "max_tokens, which is 500. Raise max_tokens"),
        (ends_with("length", says(None, ("triage_email", '{"cat'))), "Raise max_tokens"),
        ((200, {**INCOMPLETE, "output": []}), "Raise max_tokens"),
        ((200, says("and so")[1] | {"usage": {"completion_tokens": 500}}), "Raise max_tokens"),
        (ends_with("content_filter", says(None)), "content filter"),
        (says(None, refusal="I cannot help with that."), "I cannot help with that."),
        (fails(429, "You exceeded your quota.", code="insufficient_quota"), "no credit left"),
        (fails(400, TOO_LARGE), "max_tokens is too large"),
        (fails(413, PER_MINUTE, code="rate_limit_exceeded"), "per minute"),
        (fails(400, "registry.ollama.ai/library/gemma3 does not support tools"), "--style text"),
        (fails(401, "Incorrect API key"), "Check OPENAI_API_KEY"),
    ],
)
def test_no_answer_errors_the_episode_at_once_and_keeps_the_reply(
    reply, told, start, play, model, store
):
    episode_id = start("email")[0]
    model.script, model.usually = [TRIAGES, says("Hm.")], reply
    episode = play(episode_id)
    assert (episode.status, episode.result.score, len(model.requests)) == ("errored", None, 3)
    assert told in episode.end_reason
    refused, failed = store.episodes.get(episode_id).refused_at_end
    assert (refused.is_malformed, failed.is_error) == (True, True)
    assert json.loads(failed.calls[0].reply) == reply[1]
    assert episode.tokens == 270 + sum(reply[1].get("usage", {}).values())


def test_resuming_gives_no_extra_tries_and_does_not_tell_of_the_outage(start, play, model):
    episode_id = start("email")[0]
    model.script, model.usually = [says("Hm."), says("Hm."), fails(401, "Outage")], says("Hm.")
    play(episode_id)
    assert (play(episode_id).status, len(model.requests)) == ("stopped", 4)
    assert model.bodies[3] == model.bodies[2]


@pytest.mark.parametrize("cut", [{"context": 4096}, {"context": 4700, "drops_messages": True}])
def test_a_prompt_that_is_cut_in_silence_errors_the_episode(cut, start, play):
    episode_id, best, calls = start()
    episode = play(episode_id, providers.Ollama(calls, **cut))
    assert (episode.status, episode.result.score) == ("errored", None)
    assert "OLLAMA_CONTEXT_LENGTH" in episode.end_reason
    assert play(episode_id, providers.Ollama(calls)).result == best.result


def test_a_count_that_only_happens_to_be_a_contexts_size_is_checked_once(start, play, model):
    episode_id, best, calls = start()
    ollama, offset = providers.Ollama(calls), []

    def counts_from_4096(request):
        status, body = ollama(request)
        offset[:] = offset or [body["usage"]["prompt_tokens"] - 4096]
        body["usage"]["prompt_tokens"] -= offset[0]
        return status, body

    episode = play(episode_id, counts_from_4096)
    assert episode.result == best.result
    assert [call.is_probe for call in episode.steps[0].by.calls] == [False, True]


@pytest.mark.parametrize(
    "content",
    [
        '<think>{"category": "spam"} or not?</think>ANSWER',
        'The template opened it. {"category": "spam"}</think>\n```json\nANSWER\n```',
        "With {braces} before, ANSWER and {more} after.",
    ],
)
def test_the_answer_is_what_follows_the_thinking(content, start, play):
    episode = play(start("email")[0], says(content.replace("ANSWER", json.dumps(ANSWER))))
    assert (episode.steps[0].action, episode.steps[0].by.refused) == (ANSWER, ())


def test_the_log_grows_with_the_steps_and_not_with_their_square(service, play, model):
    episode_id = service.start("calendar", {"player": AGENT, **GAMES["calendar"]}, "agent").id
    episode = play(episode_id, says(None, ("search_directory", {})))
    sizes = [len(step.by.calls[0].model_dump_json()) for step in episode.steps]
    assert len(sizes) >= 20
    assert max(sizes[1:]) < 1.1 * min(sizes[1:]) < len(json.dumps(model.bodies[-1])) / 10
