"""`playthrough eval`."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from envcore.cli.arguments import Collection, Extras, Rules, Split, Task, reset_options
from envcore.cli.output import JsonFlag, print_json, print_table, progress_bar, say
from envcore.core.data import Json, validated
from envcore.core.episode import Episode
from envcore.core.errors import InvalidInputError

if TYPE_CHECKING:
    from envcore.evaluation.analysis.run_summary import Summary
    from envcore.evaluation.runs.batch import Batch

_INTERRUPTED = 130
_PLANNING = (
    "env",
    "agent",
    "task",
    "split",
    "episodes",
    "seed",
    "repeats",
    "collection",
    "rules",
    "option",
)


def evaluate(
    context: typer.Context,
    env: Annotated[str | None, typer.Option(help="The environment.")] = None,
    agent: Annotated[
        str | None,
        typer.Option(
            help="oracle, random, heuristic, noop, learned, llm:MODEL or package.module:callable."
        ),
    ] = None,
    task: Task = None,
    split: Split = None,
    episodes: Annotated[int, typer.Option(help="How many scenarios.")] = 20,
    seed: Annotated[int, typer.Option(help="The first seed.")] = 0,
    repeats: Annotated[int, typer.Option(help="Tries at each scenario, for pass^k.")] = 1,
    collection: Collection = None,
    rules: Rules = None,
    option: Extras = None,
    concurrency: Annotated[int, typer.Option(min=1, max=256, help="Episodes at once.")] = 1,
    rate: Annotated[float | None, typer.Option(min=0.01, help="Model requests a minute.")] = None,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play on Ray: local, auto, or an address.")
    ] = None,
    resume: Annotated[str | None, typer.Option(metavar="RUN_ID", help="Finish this run.")] = None,
    log: Annotated[Literal["hackathon"] | None, typer.Option(help="Print each episode.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Play and store a batch of episodes, spread over all graded tasks unless one is named."""
    from envcore.core.throttle import Throttle
    from envcore.evaluation.agents.catalogue import PlayerFactory, full_name, players_of
    from envcore.evaluation.runs.batch import Batch, Plan
    from envcore.evaluation.runs.cluster import play_on_ray
    from envcore.formats.logs.hackathon import hackathon_lines
    from envcore.runtime.service import EpisodeService
    from envcore.store.store import Store

    if log and as_json:
        raise InvalidInputError("--log and --json both use standard output. Choose one.")
    if ray and (rate or concurrency > 1):
        raise InvalidInputError("On Ray the cluster sets the pace: no --rate or --concurrency.")
    service, throttle = EpisodeService(Store()), Throttle(rate) if rate else None

    def players_for(plan: Plan) -> PlayerFactory:
        return players_of(
            plan.agent,
            service.store,
            plan.collection,
            env=plan.env,
            may_import=True,
            throttle=throttle,
        )

    if resume:
        _refuse_planning_flags(context)
        batch = Batch(service, service.store.runs.full_id(resume))
        players = players_for(batch.plan)
    elif env and agent:
        options = reset_options(option, split=split, collection=collection, rules=rules)
        counts = {"episodes": episodes, "seed": seed, "repeats": repeats}
        plan = {
            "env": env,
            "agent": full_name(agent),
            "task_id": task,
            "options": options,
            **counts,
        }
        players = players_for(checked := validated(Plan, plan))
        batch = Batch.create(service, checked)
    else:
        raise InvalidInputError("Give --env and --agent, or --resume with a run's id.")

    say(f"Run {batch.run_id}. Episodes to play: {batch.size - batch.ended:,}.", err=True)
    for caution in batch.cautions():
        say(caution, err=True)
    ended, results = batch.ended, sys.stdout
    with progress_bar("Playing") as progress, _halting_on_interrupt(batch) as interrupts:

        def on_end(episode: Episode) -> None:
            nonlocal ended
            ended += 1
            progress(ended / batch.size)
            for line in hackathon_lines(episode) if log else ():
                typer.echo(line, results)

        # What a user's agent prints must not spoil the JSON or the log.
        with redirect_stdout(sys.stderr):
            if ray:
                play_on_ray(batch, players, ray, on_end)
            else:
                batch.play(players, concurrency, on_end)
    _report(batch, as_json=as_json, to_stderr=bool(log))
    if batch.ended < batch.size:
        say(f"The run is incomplete: {batch.ended:,} of {batch.size:,} have a result.", err=True)
        say(f"Finish it with: playthrough eval --resume {batch.run_id}", err=True)
        raise typer.Exit(_INTERRUPTED if interrupts else 1)


def _refuse_planning_flags(context: typer.Context) -> None:
    for name in _PLANNING:
        if (source := context.get_parameter_source(name)) and source.name != "DEFAULT":
            raise InvalidInputError(f"A resumed run keeps its plan, so --{name} cannot be given.")


@contextmanager
def _halting_on_interrupt(batch: "Batch") -> Iterator[list[int]]:
    interrupts: list[int] = []

    def interrupted(number: int, frame: object) -> None:
        if interrupts:
            # Every step so far is stored, and only the answers under way are lost.
            os._exit(_INTERRUPTED)
        interrupts.append(number)
        batch.halt()
        say("Stopping once the answers under way are stored. Ctrl-C again quits now.", err=True)

    previous = signal.signal(signal.SIGINT, interrupted)
    try:
        yield interrupts
    finally:
        signal.signal(signal.SIGINT, previous)


def _report(batch: "Batch", *, as_json: bool, to_stderr: bool) -> None:
    from envcore.evaluation.agents.autoplay import ALL_REFUSED
    from envcore.evaluation.analysis.run_summary import by_task, summarise

    played = batch.episodes()
    overall, tasks = summarise(played), by_task(played)
    if errors := [episode.end_reason for episode in played if episode.status == "errored"]:
        say(f"{len(errors):,} errored, and count in no score. The first: {errors[0]}", err=True)
    if refused := [episode.id for episode in played if episode.end_reason == ALL_REFUSED]:
        reason = batch.service.episode(refused[0]).refused_at_end[-1].reason
        say(f"{len(refused):,} ended with no usable action. The first: {reason}", err=True)
    if as_json:
        plan = batch.plan
        about: Json = {"run_id": batch.run_id, "env": plan.env, "agent": plan.agent}
        about |= {"planned": batch.size, "complete": batch.ended == batch.size}
        by_id = {task: vars(summary) for task, summary in tasks.items()}
        print_json({**about, **vars(overall), "refused": len(refused), "tasks": by_id})
        return
    repeats = batch.plan.repeats
    headings = [
        "Scored",
        "Mean score",
        "95% interval",
        "Success",
        *[f"pass^{repeats}"] * (repeats > 1),
    ]
    rows = [*tasks.items(), *[("all", overall)] * (len(tasks) > 1)]
    cells = ((task, *_cells(summary, repeats)[: len(headings)]) for task, summary in rows)
    print_table(("Task", *headings), cells, err=to_stderr)


def _cells(summary: "Summary", repeats: int) -> list[str]:
    from envcore.ui.shared.words import NOT_SCORED, success_rate

    all_tries = summary.pass_k.get(repeats)
    return [
        f"{summary.scored:,}",
        NOT_SCORED if summary.mean_score is None else f"{summary.mean_score:.3f}",
        "{:.3f} to {:.3f}".format(*summary.interval) if summary.interval else "–",
        success_rate(summary.success_rate),
        "–" if all_tries is None else f"{all_tries:.0%}",
    ]
