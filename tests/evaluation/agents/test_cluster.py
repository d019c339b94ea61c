import json

AGENT = """
import os, pathlib

def triage(observation):
    first_to_get_here = observation["step_count"] == 2 and os.environ.get("LOSES_A_WORKER")
    if first_to_get_here and not (mark := pathlib.Path(first_to_get_here)).exists():
        mark.touch()
        os._exit(1)
    text = observation["current_email"]["email_text"]
    return {"category": "billing" if "$" in text else "support"}
"""


def test_ray_gives_a_local_runs_episodes_even_when_a_worker_is_lost(
    playthrough, store, tmp_path, monkeypatch
):
    def run(*flags):
        plan = ("--env", "email", "--task", "1", "--agent", "mine:triage", "--episodes", "12")
        result = playthrough("eval", *plan, "--json", *flags, fresh=bool(flags))
        assert result.returncode == 0, result.stderr
        episodes = map(
            store.episodes.get, store.runs.episode_ids(json.loads(result.stdout)["run_id"])
        )
        return sorted(
            (e.scenario.seed, e.result.score, [s.digest for s in e.steps]) for e in episodes
        )

    (tmp_path / "mine.py").write_text(AGENT)
    local = run()
    monkeypatch.setenv("LOSES_A_WORKER", str(tmp_path / "lost"))
    assert run("--ray", "local") == local
    assert (len(local), (tmp_path / "lost").exists()) == (12, True)
