"""Starting the dashboard, the API alone, or MCP over stdio."""

import os
import socket
from contextlib import closing
from importlib.metadata import version
from ipaddress import ip_address
from typing import Annotated

import typer

from envcore import registry
from envcore.cli.arguments import Collection, Extras, Rules, Split, Task, reset_options
from envcore.cli.output import say
from envcore.core.errors import InvalidInputError
from envcore.runtime import operator_log

Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]
Demo = Annotated[bool, typer.Option("--demo", help="Let anyone play the built-in data, slowly.")]
AllowModel = Annotated[
    bool, typer.Option("--allow-model", help="Let a demo's guests use your key.")
]
SignIn = Annotated[
    bool, typer.Option("--sign-in", help="Require it even on loopback, as behind a proxy.")
]
LogLevel = Annotated[
    str | None,
    typer.Option(metavar="LEVEL", help="debug, info (the default), warning or error."),
]

HOST = "127.0.0.1"
PORT = 8501


def dashboard(
    context: typer.Context,
    host: Host = HOST,
    port: Port = PORT,
    demo: Demo = False,
    allow_model: AllowModel = False,
    sign_in: SignIn = False,
    log_level: LogLevel = None,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Play, score and replay agent environments. With no command, start the dashboard and API."""
    if show_version:
        say(version("playthrough"))
        raise typer.Exit
    operator_log.choose_level(log_level)
    if context.invoked_subcommand:
        if demo or sign_in:
            raise InvalidInputError(f"Put that flag after {context.invoked_subcommand}.")
        return
    from envcore.store.store import Store
    from envcore.ui.launch import launch

    # Opened here first, so that a bad store gives a sentence and no traceback.
    Store().close()
    _choose_access(_prepare(host, port) or sign_in, demo=demo, allow_model=allow_model)
    launch(host, port)


def api(
    host: Host = HOST,
    port: Port = PORT,
    demo: Demo = False,
    allow_model: AllowModel = False,
    sign_in: SignIn = False,
    workers: Annotated[
        int, typer.Option(min=1, max=64, help="Processes that serve it. One for each core helps.")
    ] = 1,
    log_level: LogLevel = None,
) -> None:
    """Serve the API alone, without the dashboard."""
    from envcore.server.serving import serve
    from envcore.server.settings import log_settings
    from envcore.store.store import Store

    operator_log.choose_level(log_level)
    # Opened here first, so that it is migrated once, before any worker starts.
    with closing(Store()) as store:
        _choose_access(_prepare(host, port) or sign_in, demo=demo, allow_model=allow_model)
        log_settings(store, host, port, workers)
    say(f"Playthrough's API is at http://{host}:{port}", err=True)
    serve(host, port, workers)


def mcp(
    env: Annotated[str, typer.Option(help="The environment.")],
    task: Task = None,
    seed: Annotated[int | None, typer.Option(help="Of the first episode.")] = None,
    split: Split = None,
    collection: Collection = None,
    rules: Rules = None,
    option: Extras = None,
    log_level: LogLevel = None,
) -> None:
    """Serve MCP over standard input and output, for a desktop assistant."""
    from envcore.runtime.client_session import ClientSession
    from envcore.runtime.service import EpisodeService
    from envcore.server.mcp.rpc import CHANNEL
    from envcore.server.mcp.stdio import serve_stdio
    from envcore.store.store import Store

    operator_log.choose_level(log_level)
    named = {
        "task_id": task,
        "seed": seed,
        "split": split,
        "collection": collection,
        "rules": rules,
    }
    client = ClientSession(
        EpisodeService(Store()), env, CHANNEL, reset_options(env, option, **named)
    )
    client.check_options()
    serve_stdio(client)


def _prepare(host: str, port: int) -> bool:
    """Returns whether other machines can reach that address."""
    from envcore.server.guard import ALLOWED_HOSTS

    for why in registry.failures().values():
        say(f"Warning: {why}", err=True)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as probe:
            address = ip_address(probe.getsockname()[0])
    except OSError as error:
        raise InvalidInputError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port or --host."
        ) from error
    os.environ[ALLOWED_HOSTS] = f"{os.environ.get(ALLOWED_HOSTS, '')},{host}"
    return not address.is_loopback


def _choose_access(needs_sign_in: bool, *, demo: bool, allow_model: bool) -> None:
    from envcore.runtime.visitors import MODE, configured_mode

    if allow_model and not demo:
        raise InvalidInputError("--allow-model goes with --demo.")
    if demo:
        os.environ[MODE] = "demo-with-model" if allow_model else "demo"
    elif needs_sign_in and configured_mode() == "open":
        os.environ[MODE] = "sign-in"
    if configured_mode() == "sign-in":
        say("Sign-in is required. For a link: playthrough user add NAME --role admin", err=True)
