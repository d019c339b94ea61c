"""`playthrough agreement`, `playthrough settle` and `playthrough publish`."""

import shlex
from dataclasses import asdict
from typing import Annotated

import typer

from envcore.cli.arguments import pairs
from envcore.cli.output import JsonFlag, print_json, say
from envcore.core.data import Json
from envcore.core.errors import InvalidInputError


def agreement(name: str, as_json: JsonFlag = False) -> None:
    """How far the annotators of a mail collection, or of a project, agree."""
    from envcore.annotation.agreement import agreement as measure
    from envcore.annotation.projects import named, noun
    from envcore.store.annotation import label_log
    from envcore.store.store import Store

    store = Store()
    project = named(store, name)
    with label_log.reading(store.database, project) as items:
        fields = measure(project, items.with_labels())
    if as_json:
        print_json({"fields": {field: asdict(found) for field, found in fields.items()}})
        return
    for field, found in fields.items():
        if found.alpha is None:
            say(f"{field}: alpha is undefined. {found.why_undefined}")
            continue
        interval = (
            " (95% interval {:.3f} to {:.3f})".format(*found.interval) if found.interval else ""
        )
        say(
            f"{field}: {found.scale} alpha {found.alpha:.3f}{interval}, "
            f"raw agreement {found.raw_agreement:.0%}, on {found.items:,} {noun(project)}s"
        )
        for pair in found.pairs:
            kappa = (
                f"undefined. {pair.why_undefined}" if pair.kappa is None else f"{pair.kappa:.3f}"
            )
            say(f"  {' and '.join(pair.annotators)}, on {pair.items:,}: kappa {kappa}")


def settle(
    name: str,
    email_id: Annotated[str | None, typer.Argument(help="Without one, lists the disputes.")] = None,
    answers: Annotated[list[str] | None, typer.Argument(metavar="FIELD=VALUE")] = None,
    by: Annotated[str, typer.Option(help="Who decides.")] = "command line",
) -> None:
    """List the emails whose annotators disagree, or decide one."""
    from envcore.annotation.decisions import decide
    from envcore.annotation.projects import named
    from envcore.annotation.queue import Queue
    from envcore.store.annotation import label_log
    from envcore.store.store import Store

    store = Store()
    project = named(store, name)
    if email_id and not answers:
        raise InvalidInputError("Give the decision after the id, as FIELD=VALUE.")
    if email_id:
        decided = decide(
            Queue(store, project), email_id, pairs(answers, "A decision", "FIELD=VALUE"), by
        )
        say(f"Decided {email_id}: {_in_words(decided)}.")
    with label_log.reading(store.database, project) as items:
        count = items.states().get("disputed", 0)
        listed = [] if email_id else items.most_disputed(count)
    for item in listed:
        said = (
            f"{who} {_in_words(label.answers)}" + " (flagged)" * label.ambiguous
            for who, label in item.labels.items()
        )
        say(f"{item.key}: {'; '.join(said)}")
    say(f"To settle: {count:,}.")


def _in_words(answers: Json) -> str:
    return " ".join(shlex.quote(f"{field}={value}") for field, value in answers.items())


def publish(
    name: str, by: Annotated[str, typer.Option(help="Who publishes.")] = "command line"
) -> None:
    """Freeze the settled labels as a new version of gold, which grades new episodes."""
    from envcore.annotation import gold
    from envcore.annotation.projects import named
    from envcore.store.annotation import label_log
    from envcore.store.store import Store

    store = Store()
    project = named(store, name)
    version = gold.publish(store, project, by)
    sizes = f"{version.size:,} items, {version.changed:,} changed"
    say(f"Published version {version.version}: {sizes}.")
    published = gold.published(store, project)
    if alone := sum(item.provenance["settled_by"] == "one label" for item in published):
        say(f"Resting on one label: {alone:,}.")
    with label_log.reading(store.database, project) as items:
        if disputed := items.states().get("disputed"):
            say(
                f"Left out as disputed: {disputed:,}. Settle them in Review, or with "
                "playthrough settle."
            )
