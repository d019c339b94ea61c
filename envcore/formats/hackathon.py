"""The OpenEnv hackathon's [START], [STEP] and [END] lines."""

import json
from collections.abc import Iterator

from envcore.core.episode import Episode


def hackathon_lines(episode: Episode) -> Iterator[str]:
    scenario = episode.scenario
    model = _one_line(episode.header.player.removeprefix("llm:"))
    yield f"[START] task={scenario.task_id} env={scenario.env} model={model}"
    for step in episode.steps:
        error = step.observation.get("error")
        yield (
            f"[STEP] step={step.index + 1} action={json.dumps(step.action, separators=(',', ':'))} "
            f"reward={step.reward or 0:z.2f} done={json.dumps(step.done)} "
            f"error={_one_line(error['message']) if error else 'null'}"
        )
    rewards = ",".join(f"{step.reward or 0:z.2f}" for step in episode.steps)
    yield (
        f"[END] success={json.dumps(bool(episode.result.success))} steps={len(episode.steps)} "
        f"score={episode.result.score or 0:.3f} rewards={rewards}"
    )


def _one_line(text: str) -> str:
    return " ".join(text.split())
