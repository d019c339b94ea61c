"""`playthrough export`."""

import json
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from envcore.cli.arguments import (
    Collection,
    Compact,
    Extras,
    PromptStyle,
    Split,
    SystemPrompt,
    Task,
    prompt_in,
    reset_options,
)
from envcore.cli.groups import WithPlugins
from envcore.cli.output import OutputPath, say, write_files, write_lines, write_table
from envcore.core.errors import InvalidInputError
from envcore.core.prompting import Prompting
from envcore.formats.table_files import TableFormat

if TYPE_CHECKING:
    from envcore.formats.training import TrainingExport
    from envcore.store.store import Store

app = typer.Typer(help="Take data out.", no_args_is_help=True, cls=WithPlugins)

_BY_SUFFIX: dict[str, Literal["html", "csv", "parquet"]] = {
    ".html": "html",
    ".csv": "csv",
    ".parquet": "parquet",
}
EnvName = Annotated[str, typer.Option("--env", help="One whose tasks can be files.")]
EpisodeIds = Annotated[
    list[str] | None, typer.Argument(metavar="ID", help="All episodes if none is named.")
]


@app.command()
def gold(
    name: str,
    file_format: Annotated[
        TableFormat | None, typer.Option("--format", help="By the output's suffix, or else jsonl.")
    ] = None,
    output: OutputPath = None,
    version: Annotated[int | None, typer.Option(help="A published version.")] = None,
) -> None:
    """Write a mail collection's or a project's settled labels, with their provenance."""
    from envcore.annotation.projects import named
    from envcore.formats.gold import gold_table
    from envcore.store.store import Store

    store = Store()
    table = gold_table(store, named(store, name), version)
    write_table(table, file_format, output)
    say(f"Rows written: {len(list(table.rows)):,}.", err=True)
    if "step" in table.columns:
        say("The step column counts from 0, where the dashboard counts from 1.", err=True)


@app.command()
def episodes(
    ids: EpisodeIds = None,
    file_format: Annotated[
        Literal["playthrough", "atif", "html", "csv", "parquet", "sft", "dpo"] | None,
        typer.Option(
            "--format",
            help="By the output's suffix, or else our own. sft: conversations. dpo: corrections.",
        ),
    ] = None,
    table: Annotated[
        Literal["episodes", "steps", "components"] | None,
        typer.Option(help="What a row is, in csv and parquet: steps by default."),
    ] = None,
    run: Annotated[str | None, typer.Option(metavar="RUN_ID", help="Only this run's.")] = None,
    tag: Annotated[str | None, typer.Option(help="Only those with this tag.")] = None,
    output: OutputPath = None,
    include_test: Annotated[
        bool, typer.Option("--include-test", help="In sft and dpo too.")
    ] = False,
    successful: Annotated[
        bool, typer.Option("--successful", help="Only these, in sft and dpo.")
    ] = False,
    style: PromptStyle = None,
    compact: Compact = False,
    system_prompt: SystemPrompt = None,
    per_step: Annotated[
        bool, typer.Option("--per-step", help="In sft, a row for each step. --compact implies it.")
    ] = False,
) -> None:
    """Write episodes. Unfinished ones go without their answers."""
    from envcore.formats.logs.episode_file import export_episodes
    from envcore.formats.tidy import tidy_table
    from envcore.formats.training import TrainingExport
    from envcore.store.store import Store

    file_format = file_format or _BY_SUFFIX.get(output.suffix.lower() if output else "")
    prompt_flags = {"--style": style, "--compact": compact, "--system-prompt": system_prompt}
    for flag, given in {"--successful": successful, "--per-step": per_step, **prompt_flags}.items():
        if given and file_format not in ("sft", "dpo"):
            raise InvalidInputError(f"{flag} goes with --format sft or dpo.")
    if table and file_format not in ("csv", "parquet"):
        raise InvalidInputError("--table goes with --format csv or parquet.")
    if ids and run:
        raise InvalidInputError("Name episodes or a run, not both.")
    store = Store()
    episode_ids = store.runs.episode_ids(run) if run else store.listings.ids(ids)
    if tag:
        tagged = store.notes.tagged(tag)
        episode_ids = [episode_id for episode_id in episode_ids if episode_id in tagged]
    match file_format:
        case "playthrough" | None:
            write_lines(export_episodes(store, episode_ids), output)
        case "csv" | "parquet":
            write_table(tidy_table(store, episode_ids, table or "steps"), file_format, output)
            if table in (None, "steps"):
                _note_uncounted_tokens(store, episode_ids)
        case "atif" | "html":
            _write_each(store, episode_ids, file_format, output)
        case _:
            own_prompt = prompt_in(system_prompt)
            prompting = Prompting(style=style or "tools", compact=compact, own_prompt=own_prompt)
            export = TrainingExport(store, include_test, successful, prompting, per_step)
            _write_training(export, episode_ids, file_format, output)
            flags = [
                f if given is True else f"{f} {given}" for f, given in prompt_flags.items() if given
            ]
            if flags and export.written:
                say(f"A model meets the same prompt in eval with: {' '.join(flags)}", err=True)


@app.command()
def task(
    env: EnvName,
    task: Task = None,
    seed: Annotated[int, typer.Option(help="Which scenario.")] = 0,
    split: Split = None,
    collection: Collection = None,
    option: Extras = None,
    output: OutputPath = None,
) -> None:
    """Write one scenario as YAML: its request, checks, reference solution and world."""
    from envcore.formats.task_files import task_file_of, task_text
    from envcore.runtime.python_api import LazyStore
    from envcore.runtime.session import new_engine

    document = task_file_of(env)
    options = reset_options(
        env.strip().lower(), option, task_id=task, seed=seed, split=split, collection=collection
    )
    scenario = new_engine(env.strip().lower(), options, LazyStore(), "python").episode.scenario
    name = scenario.brief.get("name") or f"{scenario.task_id}-{scenario.split}-{seed}"
    write_lines([task_text(document.of(scenario, name))], output)


@app.command("task-schema")
def task_schema(env: EnvName, output: OutputPath = None) -> None:
    """Write the JSON Schema of an environment's task files."""
    from envcore.formats.task_files import task_file_of

    write_lines([json.dumps(task_file_of(env).model_json_schema(), indent=2) + "\n"], output)


def _note_uncounted_tokens(store: "Store", episode_ids: list[str]) -> None:
    from envcore.store.episodes.rows import count_spent_without_a_step

    if count := count_spent_without_a_step(store, episode_ids):
        say(
            f"Episodes that spent tokens but took no step, and so have no row: {count:,}. "
            "--table episodes counts their tokens.",
            err=True,
        )


def _write_each(store: "Store", episode_ids: list[str], kind: str, output: Path | None) -> None:
    from envcore.formats.logs.atif import atif_text
    from envcore.runtime.visibility import visible
    from envcore.ui.shared.words import episode_file_name

    write, suffix = atif_text, ".json"
    if kind == "html":
        from envcore.ui.replay.offline import offline_page

        if len(episode_ids) != 1 and not output:
            raise InvalidInputError("A page replays one episode. Name one, or give -o a folder.")
        write, suffix = offline_page, ".html"
    shown = (visible(store.episodes.get(episode_id)) for episode_id in episode_ids)
    files = ((episode_file_name(episode.id) + suffix, write(episode)) for episode in shown)
    write_files(files, len(episode_ids), output)


def _write_training(
    export: "TrainingExport", episode_ids: list[str], file_format: str, output: Path | None
) -> None:
    from envcore.formats.training import WHY_EMPTY

    lines = export.rows(file_format, episode_ids)
    first = list(islice(lines, 1))
    # An earlier export is emptied, or its rows would be taken for this one's.
    if first or (output and output.exists()):
        write_lines(chain(first, lines), output)
    say(f"Rows written: {export.written:,}.", err=True)
    for line in export.report():
        say(line, err=True)
    if first and file_format == "dpo":
        say("A pair's step counts from 0, where the dashboard counts from 1.", err=True)
    if not (first or export.held_back_as_test):
        only = " --successful leaves out episodes that did not succeed."
        say(WHY_EMPTY[file_format] + only * export.only_successful, err=True)
    if count := export.held_back_as_test:
        say(f"Episodes of the test split left out: {count:,}. --include-test adds them.", err=True)
