"""`playthrough eval`."""

import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from envcore.cli.arguments import (
    Collection,
    Compact,
    Extras,
    ModelOptions,
    PromptStyle,
    Rules,
    Split,
    SystemPrompt,
    Task,
    model_options,
    prompt_in,
    reset_options,
)
from envcore.cli.output import JsonFlag, print_json, print_table, progress_bar, say
from envcore.core.data import Json, validated
from envcore.core.episode import Episode
from envcore.core.errors import InvalidInputError
from envcore.runtime.player_names import model_in

if TYPE_CHECKING:
    from envcore.evaluation.analysis.run_summary import Summary
    from envcore.evaluation.runs.batch import Batch

_INTERRUPTED = 130
_PROMPTING = ("style", "compact", "system_prompt", "api")
_PLANNING = (
    *_PROMPTING,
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
    "max_steps",
)


def evaluate(
    context: typer.Context,
    env: Annotated[str | None, typer.Option(help="The environment.")] = None,
    agent: Annotated[
        str | None,
        typer.Option(
            help="oracle, random, heuristic, noop, learned, llm:MODEL, llm@ENDPOINT:MODEL or "
            "package.module:callable."
        ),
    ] = None,
    task: Task = None,
    split: Split = None,
    episodes: Annotated[int, typer.Option(help="How many scenarios.")] = 20,
    seed: Annotated[int, typer.Option(help="The first seed.")] = 0,
    repeats: Annotated[int, typer.Option(help="Tries at each scenario, for pass^k.")] = 1,
    max_steps: Annotated[
        int | None, typer.Option(min=1, help="Stop each episode after this many steps.")
    ] = None,
    collection: Collection = None,
    rules: Rules = None,
    option: Extras = None,
    style: PromptStyle = None,
    compact: Compact = False,
    system_prompt: SystemPrompt = None,
    model_option: ModelOptions = None,
    api: Annotated[
        Literal["auto", "chat", "responses"] | None,
        typer.Option(help="auto: chat completions, unless the endpoint asks for Responses."),
    ] = None,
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
    from envcore.evaluation.agents.catalogue import full_name, is_model
    from envcore.evaluation.agents.llm.settings import settings_for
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

    request_options = model_options(model_option)
    if resume:
        _refuse_flags(context, _PLANNING, "A resumed run keeps its plan, so {} cannot be given.")
        batch = Batch(service, service.store.runs.full_id(resume))
        _require_a_model(context, batch.plan.agent)
        players = batch.players(request_options, may_import=True, throttle=throttle)
    elif env and agent:
        _require_a_model(context, agent)
        options = reset_options(env, option, split=split, collection=collection, rules=rules)
        plan: Json = {"env": env, "agent": full_name(agent), "task_id": task, "options": options}
        plan |= {"episodes": episodes, "seed": seed, "repeats": repeats, "max_steps": max_steps}
        if is_model(agent):
            asked = {"style": style, "compact": compact or None, "api": api}
            own_prompt = prompt_in(system_prompt)
            plan["model"] = settings_for(
                agent, own_prompt=own_prompt, options=request_options, **asked
            )
        checked = validated(Plan, plan)
        players = checked.players(service.store, may_import=True, throttle=throttle)
        batch = Batch.create(service, checked)
    else:
        raise InvalidInputError("Give --env and --agent, or --resume with a run's id.")

    say(f"Run {batch.run_id}. Episodes to play: {batch.size - batch.ended:,}.", err=True)
    for caution in batch.cautions():
        say(caution, err=True)
    if concurrency > 1 and batch.has_one_state:
        say("This server holds one episode at a time, so they are played in turn.", err=True)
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


def _require_a_model(context: typer.Context, agent: str) -> None:
    if not model_in(agent):
        _refuse_flags(context, (*_PROMPTING, "model_option"), "{} goes with --agent llm:MODEL.")


def _refuse_flags(context: typer.Context, names: Sequence[str], message: str) -> None:
    for name in names:
        if (source := context.get_parameter_source(name)) and source.name != "DEFAULT":
            raise InvalidInputError(message.format("--" + name.replace("_", "-")))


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
    from envcore.evaluation.analysis.spending import spending_of

    played = batch.episodes()
    overall, tasks = summarise(played), by_task(played)
    if errors := [episode.end_reason for episode in played if episode.status == "errored"]:
        say(f"{len(errors):,} errored, and count in no score. The first: {errors[0]}", err=True)
    if refused := [episode.id for episode in played if episode.end_reason == ALL_REFUSED]:
        reason = batch.service.episode(refused[0]).refused_at_end[-1].reason
        say(f"{len(refused):,} ended with no usable action. The first: {reason}", err=True)
    spending = spending_of(batch.service.store, batch.run_id, batch.plan.agent)
    if as_json:
        plan = batch.plan
        about: Json = {"run_id": batch.run_id, "env": plan.env, "agent": plan.agent}
        about |= {"planned": batch.size, "complete": batch.ended == batch.size}
        about |= {"model": plan.model.model_dump()} if plan.model else {}
        about |= {"tokens": spending.tokens, "cost": spending.dollars} if spending else {}
        by_id = {task: vars(summary) for task, summary in tasks.items()}
        print_json({**about, **vars(overall), "refused": len(refused), "tasks": by_id})
        return
    rows = {**tasks, **({"all": overall} if len(tasks) > 1 else {})}
    columns = [_cells(summary, overall.measure, batch.plan.repeats) for summary in rows.values()]
    headings = _cells(overall, overall.measure, batch.plan.repeats)
    cells = ((task, *row.values()) for task, row in zip(rows, columns, strict=True))
    print_table(("Task", *headings), cells, err=to_stderr)
    if spending:
        say(f"Spent: {spending.in_words()}.", err=to_stderr)
    if overall.measure == "return":
        say("Not every episode has a score, so the run goes by its return.", err=True)
    elif overall.mean_return is not None:
        reach = f" (95%: {_span(overall.return_interval)})" * bool(overall.return_interval)
        say(f"Mean return: {overall.mean_return:.3f}{reach}.", err=to_stderr)


def _cells(summary: "Summary", measure: str, repeats: int) -> dict[str, str]:
    from envcore.ui.shared.words import NOT_SCORED, success_rate

    counted, count, mean, interval = "Scored", summary.scored, summary.mean_score, summary.interval
    if measure == "return":
        counted, count = "Episodes", summary.returned
        mean, interval = summary.mean_return, summary.return_interval
    all_tries = summary.pass_k.get(repeats)
    return {
        counted: f"{count:,}",
        f"Mean {measure}": NOT_SCORED if mean is None else f"{mean:.3f}",
        "95% interval": _span(interval),
        "Success": success_rate(summary.success_rate),
    } | (
        {f"pass^{repeats}": "–" if all_tries is None else f"{all_tries:.0%}"} if repeats > 1 else {}
    )


def _span(interval: tuple[float, float] | None) -> str:
    return "{:.3f} to {:.3f}".format(*interval) if interval else "–"
