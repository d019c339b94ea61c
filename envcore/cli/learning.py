"""`playthrough train`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from envcore.cli.output import JsonFlag, print_json, print_table, say

_BAR_WIDTH = 24


def train(
    collection: Annotated[
        str | None, typer.Option(help="Learn from its gold, not from the built-in train split.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the policy to a JSON file too.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Fit the policy that the `learned` agent plays, and show its learning curve."""
    from envcore.learning.examples import examples
    from envcore.learning.fitting import fit, learning_curve
    from envcore.store.store import Store

    store = Store()
    found, source = examples(store, collection)
    policy = fit(found, source)
    if output:
        output.write_text(policy.model_dump_json(), encoding="utf-8")
    store.policies.add(policy.model_dump())
    say(f"Learned from {len(found):,} emails of {source}. Play it with --agent learned.", err=True)
    curve = learning_curve(found)
    if as_json:
        facts = {"trained_on": source, "examples": len(found), "commonest": curve.commonest}
        print_json(
            facts | {"curve": list(map(asdict, curve.points)), "still_rising": curve.still_rising}
        )
        return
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
