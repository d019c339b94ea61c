"""Setting endpoints up, and what a run records of its model."""

import json

import pytest

from envcore import InvalidInputError
from envcore.evaluation.agents.llm.configuration import endpoint_named, models_file
from envcore.evaluation.analysis.run_settings import differences, settings_of
from tests.scripted_model import KEY, TRIAGES, ScriptedModel, ends_with, fails, says

OTHER_KEY = "gsk_other_0123456789"
EVAL = ("eval", "--env", "email", "--task", "1", "--episodes", "2", "--json")


@pytest.mark.parametrize(
    ("url", "keys", "sent"),
    [
        ("https://proxy.example/v1", {"HF_TOKEN": "hf_own", "API_KEY": "given"}, "given"),
        ("https://proxy.example/v1", {"HF_TOKEN": "hf_own"}, ""),
        ("https://huggingface.co.example/v1", {"HF_TOKEN": "hf_own"}, ""),
        ("https://proxy.example/v1", {"HF_TOKEN": "sk-another"}, "sk-another"),
        ("https://proxy.example/v1", {"OPENAI_API_KEY": "sk-own"}, ""),
        ("https://router.huggingface.co/v1", {"HF_TOKEN": "hf_own", "API_KEY": "x"}, "hf_own"),
        ("http://127.0.0.1:9/v1", {"HF_TOKEN": "hf_own", "API_KEY": "given"}, "given"),
    ],
)
def test_which_key_goes_with_the_hackathons_address(url, keys, sent, monkeypatch):
    for name, value in {"API_BASE_URL": url, "OPENAI_BASE_URL": "", **keys}.items():
        monkeypatch.setenv(name, value)
    assert (endpoint_named("").address, endpoint_named("").key) == (url, sent)


def test_an_empty_address_is_unset_and_a_wrong_one_is_named(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", " ")
    assert endpoint_named("").entry.url == "https://api.openai.com/v1"
    monkeypatch.setenv("OPENAI_BASE_URL", "http://me:secret@host.example/v1/chat/completions/")
    assert endpoint_named("").address == "http://host.example/v1"
    monkeypatch.setenv("OPENAI_BASE_URL", "localhost:8000")
    with pytest.raises(InvalidInputError, match="OPENAI_BASE_URL: It should be a web address"):
        endpoint_named("")


@pytest.fixture
def write_models(tmp_path, monkeypatch):
    monkeypatch.setenv("PLAYTHROUGH_MODELS", str(tmp_path / "models.yaml"))
    return (tmp_path / "models.yaml").write_text


@pytest.fixture
def other(model, write_models, monkeypatch):
    with ScriptedModel() as second:
        monkeypatch.setenv("OTHER_KEY", OTHER_KEY)
        write_models(
            f"endpoints:\n  Other:\n    url: {second.url}\n    key_variable: OTHER_KEY\n"
            "    style: Text\n    options: {temperature: 0.5}\n"
            "prices:\n  scripted: {input: 1000, output: 2000}\n"
            "  llm@other:scripted: {input: 100, output: 200, cached_input: 10}\n"
        )
        yield second


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (f"endpoints: {{a: {{url: 'http://a.example', key: {KEY}}}}}", "key is not a known field"),
        (
            f"endpoints: {{a: {{url: 'http://a.example', key_variable: {KEY}}}}}",
            "Name the variable",
        ),
        ("endpoints: {a: {}}", "url is required"),
        ("prices: {m: {input: -1, output: 1}}", "prices.m.input"),
        ("- a list", "should be an object"),
        ("endpoints: [", "not valid YAML"),
    ],
)
def test_a_wrong_models_file_is_explained_without_its_secrets(text, told, write_models):
    write_models(text)
    with pytest.raises(InvalidInputError, match=told) as raised:
        models_file()
    assert KEY not in str(raised.value)


def test_models_are_listed_and_tested(model, other, playthrough):
    other.models = fails(401, f"Bad key {OTHER_KEY}")
    listed = playthrough("models")
    assert listed.stdout.split() == ["llm:org/other:7b", "llm:scripted"]
    assert (
        "other: The model's endpoint answered 401: Bad key [key]. Check OTHER_KEY." in listed.stderr
    )
    assert "answered in" in playthrough("models", "--test", "llm@other:any").stdout
    assert "Use llm@other:MODEL" in playthrough("models", "--test", "llm@third:any").stderr


def test_two_providers_are_compared_each_with_its_own_key_prompt_and_price(
    model, other, playthrough, store, tmp_path
):
    usage = {"prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 120}
    other.usually = (
        200,
        TRIAGES[1] | {"usage": usage | {"prompt_tokens_details": {"cached_tokens": 50}}},
    )
    (tmp_path / "prompt.txt").write_text("\ufeffBe careful. {braces}\n{instructions}")
    first = json.loads(playthrough(*EVAL, "--agent", "llm").stdout)
    own = ("--system-prompt", tmp_path / "prompt.txt", "--model-option", "seed=3")
    second = json.loads(playthrough(*EVAL, "--agent", "llm@other:scripted", *own).stdout)
    assert (first["mean_score"], second["model"]["style"]) == (second["mean_score"], "text")
    assert first["cost"] == pytest.approx(6 * (120 * 1000 + 15 * 2000) / 1e6)
    assert second["cost"] == pytest.approx(6 * (50 * 100 + 50 * 10 + 20 * 200) / 1e6)
    assert {request["authorization"] for request in model.requests} == {f"Bearer {KEY}"}
    assert {request["authorization"] for request in other.requests} == {f"Bearer {OTHER_KEY}"}
    runs = [settings_of(store, store.runs.outlines()[run["run_id"]]) for run in (first, second)]
    assert runs[1].system_prompt == other.requests[0]["messages"][0]["content"]
    assert runs[1].system_prompt.startswith(
        f"Be careful. {{braces}}\n{runs[0].system_prompt.rstrip()}"
    )
    assert differences(*runs) == {
        "Agent": ("llm:scripted", "llm@other:scripted"),
        "Endpoint": (model.url, other.url),
        "Style": ("tools", "text"),
        "Prompt": ("the task's", "its own"),
        "Request option temperature": (None, "0.5"),
        "Request option seed": (None, "3"),
    }


def test_a_key_among_the_options_is_sent_and_not_stored(model, playthrough, monkeypatch, tmp_path):
    monkeypatch.setenv("PLAYTHROUGH_LLM_OPTIONS", json.dumps({"api_key": KEY}))
    assert KEY not in playthrough(*EVAL, "--agent", "llm").stdout
    assert model.requests[0]["api_key"] == KEY
    assert not any(KEY.encode() in file.read_bytes() for file in tmp_path.glob("test.db*"))


def test_a_run_that_was_cut_off_is_resumed_with_a_higher_limit_and_says_so(
    model, playthrough, monkeypatch
):
    model.usually = lambda sent: (
        TRIAGES if sent["max_tokens"] > 99 else ends_with("length", says(""))
    )
    monkeypatch.setenv("PLAYTHROUGH_LLM_OPTIONS", '{"max_tokens": 20, "temperature": 0}')
    run_id = json.loads(playthrough(*EVAL, "--agent", "llm", "--compact").stdout)["run_id"]
    monkeypatch.delenv("PLAYTHROUGH_LLM_OPTIONS")
    assert "--style cannot" in playthrough("eval", "--resume", run_id, "--style", "text").stderr
    resumed = playthrough("eval", "--resume", run_id, "--model-option", "max_tokens=500", "--json")
    assert "max_tokens from 20 to 500" in resumed.stderr
    run = json.loads(resumed.stdout)
    assert (run["complete"], run["tokens"]["prompt_tokens"], run["cost"]) == (True, 8 * 120, None)
    assert (model.requests[-1]["temperature"], len(model.requests[-1]["messages"])) == (0, 2)


def test_a_models_flags_are_refused_for_other_agents(playthrough):
    assert "--compact goes with" in playthrough(*EVAL, "--agent", "oracle", "--compact").stderr
