"""`playthrough train` and `playthrough doubts`."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from envcore.cli.output import JsonFlag, print_json, print_table, progress_bar, say

if TYPE_CHECKING:
    from envcore.envs.email.learning.curve import Curve
    from envcore.envs.email.learning.examples import TrainingSet
    from envcore.store.store import Store

_BAR_WIDTH = 24
Embeddings = Annotated[
    bool, typer.Option("--embeddings", help="Use sentence embeddings too. Needs the embed extra.")
]


def train(
    collection: Annotated[
        str | None, typer.Option(help="Learn from its gold, not from the built-in train split.")
    ] = None,
    embeddings: Embeddings = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the policy to a JSON file too.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Fit the policy that the `learned` agent plays, and show its learning curve."""
    from envcore.envs.email.learning.curve import learning_curve
    from envcore.envs.email.learning.examples import training_set
    from envcore.envs.email.learning.fitting import fit, require_installed
    from envcore.envs.email.learning.policies import keep_policy
    from envcore.store.store import Store

    require_installed()
    store = Store()
    data = training_set(store, collection)
    if embeddings:
        with progress_bar("Embedding") as progress:
            data = data.embedded(progress)
    with progress_bar("Learning"):
        policy = fit(data)
    if output:
        output.write_text(policy.model_dump_json(exclude_none=True), encoding="utf-8")
    keep_policy(store, policy, collection)
    for line in (*data.account(), _how_to_play(store, data)):
        say(line, err=True)
    with progress_bar("Drawing the learning curve") as progress:
        curve = learning_curve(data, progress)
    if as_json:
        print_json(
            {
                "trained_on": data.source,
                "examples": len(data.examples),
                "left_out": data.left_out,
                "labels": {name: data.counts(name) for name in data.label_set.names},
                "embeddings": embeddings,
                "commonest": curve.commonest,
                "curve": list(map(asdict, curve.points)),
                "still_rising": curve.still_rising,
            }
        )
    else:
        _print_curve(curve)


def doubts(
    name: Annotated[str, typer.Argument(help="A mail collection.")],
    embeddings: Embeddings = False,
    limit: Annotated[int, typer.Option(min=1, help="How many to list.")] = 20,
    as_json: JsonFlag = False,
) -> None:
    """List the labels that a cross-validated model disputes most strongly."""
    from envcore.annotation.projects import MAIL
    from envcore.envs.email.learning.assistance import check_labels
    from envcore.envs.email.learning.features import text_of
    from envcore.store.store import Store

    store = Store()
    with progress_bar("Checking") as progress:
        result = check_labels(store, name, embeddings=embeddings, progress=progress)
    listed = result.found[:limit]
    if as_json:
        counts = {"checked": result.checked, "unchecked": result.unchecked}
        print_json({**counts, "disputed": len(result.found), "doubts": list(map(asdict, listed))})
        return
    say(result.summary())
    emails = store.collections.get(MAIL, name).some([doubt.email_id for doubt in listed])
    for doubt in listed:
        say(f"{doubt.email_id}: {doubt.field} is {doubt.given}; the model says {doubt.suggested}")
        say("  " + " ".join(text_of(emails[doubt.email_id].content).split())[:200])


def _how_to_play(store: "Store", data: "TrainingSet") -> str:
    from envcore.envs.email.tasks.own_labels import episodes_to_cover

    name = data.collection or ""
    if not data.own_labels or not (size := store.collection("email", name).sizes().get("test")):
        return "Play it with --agent learned."
    return (
        "Score it on the whole test split with: playthrough eval --env email --agent learned "
        f"--collection {shlex.quote(name)} --split test --episodes {episodes_to_cover(size)}"
    )


def _print_curve(curve: "Curve") -> None:
    fields = list(curve.points[-1].by_field)
    rows = (
        (
            f"{point.examples:,}",
            *(f"{point.by_field[field]:.0%}" for field in fields),
            f"{point.accuracy:.0%} " + ("█" * round(point.accuracy * _BAR_WIDTH)).ljust(_BAR_WIDTH),
        )
        for point in curve.points
    )
    print_table(("Emails", *fields, "Accuracy on others".ljust(_BAR_WIDTH + 4)), rows)
    say(f"The commonest labels alone get {curve.commonest:.0%}. {curve.verdict()}")
