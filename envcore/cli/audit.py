"""`playthrough audit`."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from envcore import registry
from envcore.cli.output import JsonFlag, print_json, print_table, progress_bar, say
from envcore.cli.reset_options import Collection, Task
from envcore.core.data import Json
from envcore.core.errors import InvalidInputError
from envcore.core.labels.label_set import SHORT, LabelSet
from envcore.core.scenario import SPLITS

if TYPE_CHECKING:
    from envcore.store.store import Store

_PLAYERS = ("oracle", "best_constant", "random", "heuristic", "learned")
_DUPLICATES_SHOWN = 10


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
    mail = _mail(store, collection) if env == registry.DEFAULT else {}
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
        _print_mail(name, found)


def _tasks(store: "Store", name: str, task: str | None, options: Json, episodes: int) -> Json:
    from envcore.envs.email.learning import player as learned
    from envcore.envs.email.models import label_set_of
    from envcore.evaluation.runs.reference_scores import reference_scores
    from envcore.runtime.session import new_engine
    from envcore.runtime.stored_data import find_collection, find_collection_task

    env, policy, collection = registry.environment(name), None, options["collection"]
    own = find_collection_task(store, env, collection)
    if name == learned.PLAYS and learned.has_policy(store, collection):
        label_set = label_set_of(own.details if own else {})
        policy = partial(learned.policy_for(store, collection).act, label_set=label_set)
    elif name == learned.PLAYS:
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


def _mail(store: "Store", collection: str | None) -> dict[str, Json]:
    from envcore.envs.email.builtin import built_in_mail
    from envcore.envs.email.tasks.shift.templates import written_out

    if collection:
        mail = store.collections.get(registry.DEFAULT, collection).with_all_gold()
        return {collection: _flaws(list(mail), mail.label_set)}
    of_the_shift = [email.model_dump() for split in SPLITS for email in written_out(split)]
    return {"built-in": _flaws(list(built_in_mail())), "built-in shift": _flaws(of_the_shift)}


def _flaws(emails: Sequence[Json], own_labels: LabelSet | None = None) -> Json:
    from envcore.envs.email.audit import audit_fields, duplicates_across_splits

    if not (fields := audit_fields(emails, own_labels)):
        raise InvalidInputError("That collection has no gold to audit. Label it, and publish.")
    return {
        "emails": len(emails),
        "fields": {name: {**asdict(f), "shortcuts": f.shortcuts} for name, f in fields.items()},
        "near_duplicates": list(map(asdict, duplicates_across_splits(emails))),
    }


def _print_mail(name: str, found: Json) -> None:
    say(f"{name}, {found['emails']:,} emails. Labels guessed right from one clue alone:")
    fields = found["fields"]
    rows = (
        (field, f"{f['commonest']:.0%}", *(f"{share:.0%}" for share in f["predicted_by"].values()))
        for field, f in fields.items()
    )
    print_table(("Field", "no clue", *next(iter(fields.values()))["predicted_by"]), rows)
    for field, facts in fields.items():
        say(f"{field}: {_balance(facts['balance'])}")
    for field, facts in fields.items():
        for clue in facts["shortcuts"]:
            say(f"Shortcut: the {clue} gives the {field} away.")
    say(f"Near-duplicates across splits: {len(found['near_duplicates']):,}.")
    for pair in found["near_duplicates"][:_DUPLICATES_SHOWN]:
        sides = (
            f"{key} ({split})" for key, split in zip(pair["email_ids"], pair["splits"], strict=True)
        )
        say(f"  {' and '.join(sides)}: {pair['similarity']:.0%} alike")
    say("")


def _balance(counts: dict[str, int]) -> str:
    def listed(values: Sequence[str]) -> str:
        return ", ".join(f"{value} {counts[value]:,}" for value in values)

    if len(counts) <= SHORT:
        return listed(list(counts))
    ranked = sorted(counts, key=lambda value: -counts[value])
    return (
        f"{len(counts):,} values. Commonest: {listed(ranked[:3])}. Rarest: {listed(ranked[-3:])}."
    )
