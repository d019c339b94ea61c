"""verifiers and TRL."""

import json

import pandas as pd
import pytest

from envcore.core.conversation import reply
from envcore.formats.inputs.sources import sources_at
from envcore.formats.logs.common.recording import NO_NUMBER
from envcore.formats.logs.episode_import import import_episodes
from tests.logs import assistant, heard, lines, load, only, parts, reasons, user

COMPLETIONS = pd.DataFrame(
    {
        "step": [1, 1, 2],
        "prompt": ["2+2?", "2+2?", "Say; this, please"],
        "completion": ["4", "five", 'a "quote"\nand more'],
        "accuracy": [1.0, 0.0, 1.0],
        "format": [0.5, 0.5, 0.0],
        "advantage": [0.7, -0.7, 0.0],
    }
)


def rollout(example, right, short, turns):
    return {
        "example_id": example,
        "prompt": [user("Guess.")],
        "completion": [assistant("crane")],
        "reward": right + 0.2 * short,
        "right": right,
        "short": short,
        "num_turns": turns,
    }


ROLLOUTS = [rollout(*row) for row in [(0, 1, 1, 3), (0, 0, 1, 6), (1, 1, 0.5, 2), (1, 0, 0.25, 5)]]


def import_folder(store, folder):
    report, ids = import_episodes(store, sources_at([folder]))
    return report, list(map(store.episodes.get, ids))


def test_the_weights_that_verifiers_leaves_out_are_solved_for(store):
    _, episodes = load(store, lines(*ROLLOUTS), "results.jsonl")
    assert [parts(episode.steps[-1]) for episode in episodes[::2]] == [
        {"right": 1, "short": 0.2},
        {"right": 1, "short": 0.1},
    ]
    assert [episode.scenario.task_id for episode in episodes] == ["0", "0", "1", "1"]
    assert {episode.result.score for episode in episodes} == {None}, "1.2 is no score"


def test_a_reward_that_no_weights_explain_stays_whole(store):
    rows = [row | {"reward": n} for row, n in zip(ROLLOUTS * 2, range(2, 10), strict=True)]
    _, episodes = load(store, lines(*rows))
    assert [list(parts(e.steps[-1]).values()) for e in episodes] == [[n] for n in range(2, 10)]


def test_the_metadata_beside_the_results_names_the_model(store, tmp_path):
    (folder := tmp_path / "wordle").mkdir()
    (folder / "results.jsonl").write_text(lines(*ROLLOUTS))
    about = {"env_id": "wordle", "model": "m", "num_examples": 2, "rollouts_per_example": 2}
    (folder / "metadata.json").write_text(json.dumps(about))
    (folder / "README.md").write_text("Our runs.")
    report, episodes = import_folder(store, folder)
    assert {(e.header.player, e.scenario.collection) for e in episodes} == {("m", "wordle")}
    assert (report.added, len(report.runs), report.failed) == (4, 1, False)


def test_a_trace_gives_its_weighted_rewards(store):
    nodes = [
        {"message": user("Guess."), "sampled": False},
        {"message": assistant("a"), "parent": 0},
    ]
    rewards = {"right": {"score": 1, "weight": 2}, "short": {"score": 0.5, "weight": 0.2}}
    episode = only(store, {"task": {"data": {"idx": 4}}, "nodes": nodes, "rewards": rewards})
    (step,) = episode.steps
    assert (episode.scenario.task_id, step.action) == ("4", reply("a"))
    assert (step.reward, parts(step)) == (2.1, {"right": 2, "short": 0.1})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.parquet", COMPLETIONS.to_parquet()),
        ("c.csv", COMPLETIONS.to_csv()),
        ("c.csv", "Run 3\n\n" + COMPLETIONS.rename(columns=str.title).to_csv(sep=";", index=False)),
        ("c.csv", COMPLETIONS.to_csv(sep=";", decimal=",", index=False)),
        ("c.jsonl", COMPLETIONS.to_json(orient="records", lines=True)),
        ("c.table.json", COMPLETIONS.to_json(orient="split", index=False)),
    ],
    ids=[
        "parquet",
        "csv",
        "csv from a spreadsheet",
        "decimal commas",
        "json lines",
        "Weights & Biases",
    ],
)
def test_trls_table_reads_the_same_however_it_is_saved(store, name, content):
    report, episodes = load(store, content, name)
    assert [(e.header.metadata["training_step"], e.steps[0].reward) for e in episodes] == [
        (1, 1.5),
        (1, 0.5),
        (2, 1.0),
    ]
    assert [e.steps[0].action for e in episodes] == list(map(reply, COMPLETIONS.completion))
    assert heard(episodes[2].first_observation) == [("user", "Say; this, please")]
    first, second, third = (episode.scenario.task_id for episode in episodes)
    assert first == second != third
    assert list(reasons(report.warnings).values()) == [3], "that the reward is a plain sum"


def test_a_folder_of_training_steps_is_one_run_that_grows(store, tmp_path):
    (folder := tmp_path / "completions").mkdir()
    for step, rows in COMPLETIONS.groupby("step"):
        rows.to_parquet(folder / f"completions_{step:05}.parquet", index=False)
        report, episodes = import_folder(store, folder)
    assert (report.added, report.present) == (1, 2)
    assert len({episode.header.run_id for episode in episodes}) == 1


@pytest.mark.parametrize("column", ["reward", "accuracy"])
def test_a_cell_that_cannot_be_read_as_it_stands_is_pointed_out(store, column):
    rows = [f"step;prompt;completion;{column}", "1;a;1,5;#DIV/0!", "1;a;b;1,250", ";;;points"]
    report, (unread, ambiguous) = load(store, "\n".join(rows), "c.csv")
    assert (unread.steps[0].action, unread.steps[0].reward) == (reply("1,5"), None)
    assert (unread.scenario.brief["facts"][column], ambiguous.steps[0].reward) == ("#DIV/0!", 1.25)
    assert reasons(report.warnings) == {
        NO_NUMBER: 1,
        "In a number such as 1,250, the comma is read as a decimal point.": 1,
    }
    assert reasons(report.skipped) == {"The row has neither a prompt nor a completion.": 1}


def test_an_id_that_pandas_wrote_with_a_point_is_the_same_id(store):
    assert only(store, ROLLOUTS[2] | {"example_id": 1.0}).scenario.task_id == "1"
