"""Servers that give no score: one on the `openenv` package, and plain FastAPI apps."""

import json
import re
from statistics import fmean

import pytest

from envcore import PlaythroughError
from envcore.envs.openenv.servers import add_server, try_server
from envcore.evaluation.analysis.comparison import pair_runs
from envcore.evaluation.analysis.leaderboard import boards
from envcore.evaluation.analysis.run_summary import summarise
from envcore.store.episodes.selection import Selection
from tests.board_server import TOKEN
from tests.logs import parts
from tests.servers import free_port
from tests.support import ROOT

NOUGHTS, DESK = "openenv:noughts", "openenv:desk"


@pytest.fixture
def add(store, service, board_server):
    yield lambda name, success=None: add_server(store, name, f"{board_server.url}/{name}", success)
    for episode_id in store.listings.ids():
        service.stop(episode_id)


@pytest.fixture
def evaluate(playthrough, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))

    def run(env, agent, *flags):
        done = playthrough("eval", "--env", env, "--agent", agent, *flags)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout) if "--json" in flags else done.stdout

    return run


def episodes_of(store, run):
    episode_ids = store.results.newest(Selection(run_id=run["run_id"]), None)
    return list(map(store.episodes.get, episode_ids))


@pytest.mark.parametrize(("name", "agent"), [("noughts", "best_cell"), ("desk", "right_team")])
def test_a_run_a_ranking_and_a_comparison_by_return(store, add, evaluate, name, agent):
    add(name)
    env, flags = f"openenv:{name}", ("--episodes", "16", "--concurrency", "3", "--json")
    runs = [evaluate(env, who, *flags) for who in ("random", f"tests.board_server:{agent}")]
    for run in runs:
        episodes = episodes_of(store, run)
        assert {episode.status for episode in episodes} == {"finished"}
        assert not [f for e in episodes for step in e.steps for f in step.findings if f.mistake]
        assert run["mean_return"] == pytest.approx(fmean(e.total_reward for e in episodes))
        assert (run["mean_score"], run["success_rate"]) == (None, None)
    low, high = runs[0]["return_interval"]
    assert low < runs[0]["mean_return"] < high

    (board,) = boards(store.results.tries(Selection(env=env)))
    assert (board.measure, board.scenarios) == ("return", 16)
    assert [standing.mean for standing in board.standings] == pytest.approx(
        [run["mean_return"] for run in reversed(runs)]
    )

    pairing = pair_runs(store, *(run["run_id"] for run in runs))
    assert (pairing.measure, len(pairing.pairs)) == ("return", 16)
    assert len(pairing.won) > len(pairing.lost)
    assert pairing.interval[0] > 0


def test_the_operators_rule_decides_success(store, add, evaluate):
    add("noughts", "winner = X")
    run = evaluate(NOUGHTS, "random", "--episodes", "12", "--repeats", "2", "--json")
    episodes = episodes_of(store, run)
    wins = [episode.total_reward == 1 for episode in episodes]
    assert [episode.result.success for episode in episodes] == wins
    assert 0 < run["success_rate"] == pytest.approx(fmean(wins))
    assert set(summarise(store.runs.episodes(run["run_id"])).pass_k) == {1, 2}


@pytest.mark.parametrize(
    ("rule", "success"),
    [
        (None, None),
        ("return > 0", True),
        ("reward>=2", False),
        ("done", True),
        ("info.left = 0", True),
        ("no_such_field = 1", None),
    ],
)
def test_success_is_unknown_unless_a_rule_can_judge_it(service, add, rule, success):
    add("desk", rule)
    episode = service.start(DESK, {"seed": 1, "count": 1}, "python")
    episode = service.step(episode.id, {"team": "billing"})
    assert parts(episode.steps[0]) == {"routing": 2, "time": -0.5}
    assert (episode.status, episode.result.success) == ("finished", success)


def test_hackathon_output_calls_no_win_a_failure(add, evaluate):
    def success():
        said = evaluate(
            DESK, "tests.board_server:right_team", "--episodes", "1", "--log", "hackathon"
        )
        return re.search(r"\[END\] success=(\w+)", said)[1]

    add("desk")
    assert success() not in ("false", "true")
    add("desk", "return > 0")
    assert success() == "true"


def test_options_keep_their_types_and_max_steps_stops_an_episode(store, add, evaluate):
    add("noughts")
    add("desk")
    flags = ("--episodes", "4", "--json", "--option")
    run = evaluate(NOUGHTS, "tests.board_server:best_cell", *flags, 'stakes={"win": 10}')
    assert max(episode.total_reward for episode in episodes_of(store, run)) == 10
    run = evaluate(DESK, "tests.board_server:right_team", *flags, "count=9", "--max-steps", "2")
    assert {e.steps[-1].metadata["left"] for e in episodes_of(store, run)} == {7}
    assert run["mean_return"] == 3


def test_a_server_with_one_state_never_mixes_two_episodes(service, add):
    assert "over plain HTTP, one episode at a time" in add("desk")
    first = service.start(DESK, {"seed": 1, "count": 2}, "python")
    with pytest.raises(PlaythroughError, match="plays one episode at a time"):
        service.start(DESK, {"seed": 2}, "python")
    assert service.step(first.id, {"team": "spam"}).steps[0].metadata["left"] == 1
    service.stop(first.id)
    assert service.start(DESK, {"seed": 2}, "python").is_open


def test_a_token_is_sent_and_never_stored(store, service, add, monkeypatch):
    add("private")
    with pytest.raises(PlaythroughError, match=r"needs a token.*PLAYTHROUGH_TOKEN_PRIVATE"):
        try_server(store, "private")
    monkeypatch.setenv("PLAYTHROUGH_TOKEN_PRIVATE", "wrong")
    with pytest.raises(PlaythroughError, match="does not accept the token"):
        try_server(store, "private")
    monkeypatch.setenv("PLAYTHROUGH_TOKEN_PRIVATE", TOKEN)
    episode = service.start("openenv:private", {}, "python")
    episode = service.step(episode.id, {"team": "spam"})
    assert episode.steps[0].reward is not None
    assert TOKEN not in json.dumps(store.servers.all()) + episode.model_dump_json()


@pytest.mark.parametrize("name", ["noughts", "desk", "undocumented"])
def test_trying_a_server_plays_a_step_and_stores_nothing(store, add, name):
    add(name)
    is_well, said = try_server(store, name)
    assert is_well, said
    assert not store.listings.ids()


@pytest.mark.parametrize(
    ("name", "address", "success", "sentence"),
    [
        ("a", "{nobody}", None, "nothing listens there"),
        ("a", "{secure}/desk", None, "does not speak HTTPS"),
        ("a", "{url}/starting", None, "may still be starting"),
        ("a", "{url}/moved", None, "sends visitors on to"),
        ("a", "{url}/page", None, "does not answer as OpenEnv does"),
        ("a", "{url}/desk?key=1", None, "without credentials or query"),
        ("a/b", "{url}/desk", None, "Name a server with"),
        ("a", "{url}/desk", "won and quick", "Success cannot be"),
        ("a", "{url}/desk", "return > lots", "with a number"),
    ],
)
def test_each_way_to_fail_has_its_sentence(store, board_server, name, address, success, sentence):
    url, nobody = board_server.url, f"http://127.0.0.1:{free_port()}"
    address = address.format(url=url, secure=url.replace("http", "https"), nobody=nobody)
    with pytest.raises(PlaythroughError, match=sentence):
        add_server(store, name, address, success)
    assert not store.servers.all()
