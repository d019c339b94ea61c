import json
import re
import signal
import subprocess
import threading
from itertools import pairwise

import pandas as pd
import pytest

import envcore
from tests.scripted_model import TRIAGES, fails
from tests.servers import PLAYTHROUGH

AGENTS = """
class Counting:
    def __init__(self):
        self.steps = 0

    def __call__(self, observation):
        print("thinking aloud")
        if "refused" not in observation:
            assert observation["step_count"] == self.steps
            return {"category": "junk"}
        self.steps += 1
        return {"category": "spam"}

def crashing(observation):
    raise KeyError("oops")

def confused(observation):
    return {"kind": "spam"}
"""


@pytest.fixture
def evaluate(playthrough):
    def run(arguments, exit_code=0):
        result = playthrough("eval", "--json", *arguments.split())
        assert result.returncode == exit_code, result.stderr
        return json.loads(result.stdout)

    return run


@pytest.mark.parametrize(
    ("agent", "low", "high"), [("oracle", 1, 1), ("noop", 0, 0), ("random", 0, 0.1)]
)
def test_the_calendars_test_split_separates_the_baselines(evaluate, agent, low, high):
    report = evaluate(f"--env calendar --agent {agent} --split test --episodes 140")
    assert (report["episodes"], len(report["tasks"]), "sandbox" in report["tasks"]) == (
        140,
        14,
        False,
    )
    assert low <= report["mean_score"] <= high
    assert report["interval"][0] <= report["mean_score"] <= report["interval"][1]


def test_concurrency_changes_nothing_and_repeats_give_pass_k(evaluate, store):
    arguments = "--env email --task 3 --agent random --episodes 30 --repeats 3"
    alone, together = (evaluate(f"{arguments} --concurrency {n}") for n in (1, 8))
    assert alone["mean_score"] == pytest.approx(together["mean_score"])
    assert (alone["episodes"], list(alone["pass_k"])) == (90, ["1", "2", "3"])
    episodes = store.runs.episodes(alone["run_id"])
    assert len({episode.score for episode in episodes[:3]}) > 1


def test_a_users_class_is_made_for_each_episode_and_told_of_refusals(evaluate, tmp_path, store):
    (tmp_path / "mine.py").write_text(AGENTS)
    report = evaluate("--env email --task 1 --agent mine:Counting --episodes 2")
    episode = store.episodes.get(store.runs.episodes(report["run_id"])[1].id)
    assert [step.by.refused[0].attempt for step in episode.steps] == [{"category": "junk"}] * 3

    crashed = evaluate("--env email --agent mine:crashing --episodes 20", exit_code=1)
    assert (crashed["errored"], crashed["mean_score"]) == (5, None)


def test_hackathon_lines(playthrough):
    result = playthrough(
        *[
            "eval",
            "--env",
            "email",
            "--task",
            "1",
            "--agent",
            "oracle",
            "--episodes",
            "2",
            "--log",
            "hackathon",
        ]
    )
    step = r"\[STEP\] step=\d action=\{.*\} reward=\d\.\d\d done=(true|false) error=null\n"
    end = r"\[END\] success=true steps=3 score=0\.\d{3} rewards=(\d\.\d\d,){2}\d\.\d\d\n"
    assert re.fullmatch(
        rf"(\[START\] task=1 env=email model=oracle\n({step}){{3}}{end}){{2}}", result.stdout
    )
    assert "95% interval" in result.stderr


def test_a_run_resumes_after_ctrl_c_without_asking_anything_twice(model, evaluate):
    asked, answer = threading.Event(), threading.Event()
    model.script = [TRIAGES] * 4 + [lambda request: (asked.set(), answer.wait(60)) and TRIAGES]
    command = [
        *PLAYTHROUGH,
        *["eval", "--env", "email", "--task", "1", "--agent", "llm", "--episodes", "4"],
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        run_id = re.match(r"Run (\w+)", process.stderr.readline())[1]
        asked.wait(60)
        process.send_signal(signal.SIGINT)
        assert "Stopping" in process.stderr.readline()
        answer.set()
        assert f"--resume {run_id}" in process.stderr.read()
    assert (process.returncode, len(model.requests)) == (130, 5)
    report = evaluate(f"--resume {run_id}")
    assert (report["agent"], report["scored"], len(model.requests)) == ("llm:scripted", 4, 12)


def test_errored_episodes_stay_out_of_the_scores_until_they_are_resumed(model, evaluate):
    model.script = [TRIAGES] * 4 + [fails(401)]
    report = evaluate("--env email --task 1 --agent llm:scripted --episodes 3", exit_code=1)
    assert (report["scored"], report["errored"]) == (2, 1)
    resumed = evaluate(f"--resume {report['run_id']}")
    assert (resumed["scored"], resumed["errored"], len(model.requests)) == (3, 0, 10)


def test_the_rate_limit_spaces_requests_across_threads(model, evaluate):
    evaluate("--env email --task 1 --agent llm --episodes 4 --concurrency 4 --rate 300")
    assert len(model.times) == 12
    # Eleven gaps of 0.2 s. A busy machine can only make it longer, but for a late first request.
    assert sum(later - earlier for earlier, later in pairwise(model.times)) > 1.2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--env email", "--agent"),
        ("--env chess --agent noop", "Choose from email"),
        ("--env email --agent clever", "package.module:callable"),
        ("--env email --agent missing:agent", "cannot be loaded"),
        ("--env email --agent llm:any", "OPENAI_BASE_URL"),
        ("--env email --agent noop --task 9", "1, 2, 3"),
        ("--env email --agent noop --option phrasing=explicit", "not a known field"),
        ("--env email --agent noop --episodes 0", "episodes"),
        ("--resume nothing", "no run"),
        ("--resume nothing --episodes 3", "keeps its plan"),
    ],
)
def test_a_mistake_is_named_before_anything_is_played(playthrough, store, arguments, cause):
    result = playthrough("eval", *arguments.split())
    assert (result.returncode, store.listings.count()) == (1, 0)
    assert cause in result.stderr


def test_it_says_why_an_agent_took_no_step_and_where_one_crashed(playthrough, tmp_path):
    (tmp_path / "mine.py").write_text(AGENTS)
    flags = ("eval", "--env", "email", "--episodes", 2, "--json", "--agent")
    confused = playthrough(*flags, "mine:confused")
    assert "2 ended with no usable action. The first: kind is not a known field" in confused.stderr
    assert json.loads(confused.stdout)["refused"] == 2
    line = AGENTS.splitlines().index('    raise KeyError("oops")') + 1
    assert f"'oops' (mine.py, line {line})" in playthrough(*flags, "mine:crashing").stderr


@pytest.mark.parametrize(("flags", "warns"), [("", True), ("--task 3", False)])
def test_one_set_of_rules_over_tasks_with_different_ones_is_pointed_out(playthrough, flags, warns):
    arguments = f"eval --env email --agent noop --episodes 1 --rules classic {flags}".split()
    assert ("will score every task" in playthrough(*arguments).stderr) == warns


def test_runs_tags_and_tasks_can_be_named_as_the_dashboard_shows_them(
    evaluate, playthrough, store, tmp_path
):
    run_id = evaluate("--env email --agent noop --task easy --split test --episodes 3")["run_id"]
    evaluate("--env email --agent noop --task hard --episodes 1")
    store.notes.tag(store.runs.episode_ids(run_id)[:2], "look again")
    short = run_id[:6]
    assert evaluate(f"--resume {short}")["run_id"] == run_id
    picked = ("export", "episodes", "--run", short, "--tag", "Look Again")
    playthrough(*picked, "--table", "episodes", "-o", "picked.CSV")
    assert len(pd.read_csv(tmp_path / "picked.CSV")) == 2
    assert "left out" not in playthrough(*picked, "--format", "dpo").stderr
    typed = {"env": "Email", "task_id": "Easy", "split": "Test", "run_id": short}
    assert len(envcore.frames(**typed).episodes) == 3
    assert len(envcore.frames(tag="Look  Again").episodes) == 2
