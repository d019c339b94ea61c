"""`playthrough audit`."""

from typing import TYPE_CHECKING, Annotated

import typer

from envcore import registry
from envcore.cli.arguments import Collection, Task
from envcore.cli.output import JsonFlag, print_json, print_table, progress_bar, say
from envcore.core.data import Json
from envcore.core.scenario import SPLITS

if TYPE_CHECKING:
    from envcore.store.store import Store

_PLAYERS = ("oracle", "best_constant", "random", "heuristic", "learned")


def audit(
    env: Annotated[str, typer.Option(help="The environment.")] = registry.DEFAULT,
    task: Task = None,
    collection: Collection = None,
    split: Annotated[str | None, typer.Option(help="test, or a collection's last.")] = None,
    episodes: Annotated[int, typer.Option(min=1, max=10_000, help="For each task.")] = 100,
    as_json: JsonFlag = False,
) -> None:
    """Score the reference players on each task, and look for flaws in labelled mail."""
    from envcore.store.store import Store

    store = Store()
    sizes = store.collections.get(env, collection).sizes() if collection else SPLITS
    split = split or next((name for name in reversed(SPLITS) if name in sizes), "test")
    report: Json = {"split": split, "episodes": episodes}
    auditor = registry.part(env, "auditor")
    mail = auditor.audit_data(store, collection) if auditor else {}
    report["tasks"] = _tasks(store, env, task, {"collection": collection, "split": split}, episodes)
    if as_json:
        print_json({**report, "mail": mail})
        return
    say(f"Mean score on {episodes:,} seeds of each task, in the {split} split:")
    rows = (
        (name, *("–" if scores[p] is None else f"{scores[p]:.3f}" for p in _PLAYERS))
        for name, scores in report["tasks"].items()
    )
    print_table(("Task", *(player.replace("_", " ") for player in _PLAYERS)), rows)
    for name, found in mail.items():
        auditor.print_audit(name, found)


def _tasks(store: "Store", name: str, task: str | None, options: Json, episodes: int) -> Json:
    from envcore.evaluation.agents.catalogue import has_learned, learner_of
    from envcore.evaluation.runs.reference_scores import reference_scores
    from envcore.runtime.session import new_engine
    from envcore.runtime.stored_data import find_collection, find_collection_task

    env, policy, collection = registry.environment(name), None, options["collection"]
    own = find_collection_task(store, env, collection)
    if has_learned(name, store, collection):
        policy = learner_of(name).act_by(store, collection, None)
    elif env.learner:
        say("No policy has been learned yet. playthrough train adds its score.", err=True)
    mail, found = find_collection(store, env, collection), {}
    tasks = [env.task_on(task, mail)] if task or own else env.tasks_for(options)
    with progress_bar("Playing") as progress:
        for one in tasks:
            resets = ({**options, "task_id": one.task_id, "seed": n} for n in range(episodes))
            scenarios = [new_engine(name, reset, store, "-").episode.scenario for reset in resets]
            found[str(one.task_id)] = reference_scores(env, one, scenarios, policy)
            progress(len(found) / len(tasks))
    return found
