"""Numbers and episodes as people read them."""

import re

from envcore import registry
from envcore.core.contract.reading import RECORDED
from envcore.core.data import Json, content_hash
from envcore.core.labels.label_set import spoken

NOT_SCORED = "not scored"


def number(value: float | None) -> str:
    """Two decimals, or three where the third matters. A missing value is never shown as 0."""
    if value is None:
        return "–"
    return f"{value:z.3f}".removesuffix("0").replace("-", "−")


def figure(value: float | None) -> str:
    """Always three decimals, for columns that are compared."""
    return "–" if value is None else f"{value:z.3f}".replace("-", "−")


def score(value: float | None) -> str:
    return "–" if value is None else f"{value:z.2f}".replace("-", "−")


def score_or_why(value: float | None) -> str:
    return NOT_SCORED if value is None else score(value)


def scored(value: float | None) -> str:
    """For a sentence: "score 0.92"."""
    return NOT_SCORED if value is None else f"score {score(value)}"


def success_rate(share: float | None) -> str:
    return NOT_SCORED if share is None else f"{share:.0%}"


def reward(value: float | None) -> str:
    return NOT_SCORED if value is None else number(value)


def signed(value: float | None) -> str:
    return f"+{number(value)}" if value and value > 0 else number(value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def sentence_case(name: str) -> str:
    """`create_event` and `createEvent` as "Create event"."""
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name).capitalize()


def field_title(name: str) -> str:
    """Unlike `sentence_case`, it keeps the capitals of a name such as SLA_tier."""
    return name[0].upper() + spoken(name[1:])


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def in_one_line(text: str, length: int) -> str:
    return shortened(" ".join(text.split()), length)


def file_name(name: str) -> str:
    return re.sub(r"[^\w-]", "_", name)


def episode_file_name(episode_id: str) -> str:
    """Without a suffix. An id that a client chose may be long, or hold anything."""
    is_ours = re.fullmatch("[0-9a-f]{32}", episode_id)
    return f"episode-{(episode_id if is_ours else content_hash(episode_id))[:12]}"


def graded_tasks() -> dict[str, tuple[str, int | str]]:
    """The environment and id of each, by its title."""
    return {
        task_title(env.name, task.task_id): (env.name, task.task_id)
        for env in registry.environments()
        for task in env.graded_tasks
    }


def task_title(env_name: str, task_id: int | str, collection: str | None = None) -> str:
    """A recording goes by the name of its benchmark, which is its `collection`."""
    reader = registry.reader(env_name)
    task, title = reader.task_name(task_id), (env_name == RECORDED and collection) or reader.title
    return title if task == "default" else f"{title}: {task}"


def place_in_a_run(metadata: Json | None, seed: int = 0) -> str:
    """What tells a recording from others of its task."""
    given = {"seed": seed or None, **(metadata or {})}
    names = ("seed", "trial", "training_step")
    return ", ".join(
        f"{spoken(name)} {given[name]}" for name in names if given.get(name) is not None
    )


def interval(ends: tuple[float, float] | None) -> str:
    return " to ".join(map(score, ends)) if ends else "–"
