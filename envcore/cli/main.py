"""The command's entry point."""

import gc
import sys

import typer

from envcore.cli import exports, imports, plugins, serve, stores, users
from envcore.cli.audit import audit
from envcore.cli.clean import clean
from envcore.cli.evaluate import evaluate
from envcore.cli.groups import WithPlugins
from envcore.cli.labels import agreement, publish, settle
from envcore.cli.models import models
from envcore.cli.output import say
from envcore.cli.verify import verify
from envcore.core.errors import PlaythroughError

app = typer.Typer(
    add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None, cls=WithPlugins
)
app.callback(invoke_without_command=True)(serve.dashboard)
app.command()(serve.api)
app.command()(serve.mcp)
app.command("eval")(evaluate)
app.command()(models)
app.command()(verify)
app.command()(plugins.new)
app.command()(plugins.check)
app.command()(plugins.envs)
app.command()(agreement)
app.command()(settle)
app.command()(publish)
app.command()(audit)
app.add_typer(imports.app, name="import")
app.add_typer(exports.app, name="export")
app.add_typer(users.app, name="user")
app.add_typer(stores.app, name="store")
app.command()(clean)


def main() -> None:
    # At the default, full collections take a tenth of a server's start.
    gc.set_threshold(10_000)
    try:
        app(prog_name="playthrough")
    except PlaythroughError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))


def _fail(message: str) -> None:
    say(f"Error: {message}", err=True)
    sys.exit(1)
