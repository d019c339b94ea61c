"""`playthrough new`, `playthrough check` and `playthrough envs`."""

from pathlib import Path
from typing import Annotated

import typer

from envcore import registry
from envcore.cli.output import JsonFlag, print_json, say

Name = Annotated[str, typer.Argument(help="The environment's name.")]


def new(name: Name) -> None:
    """Write a small working environment to ./NAME, to turn into your own."""
    from envcore.authoring.scaffold import write_package

    source = write_package(name, Path.cwd()).relative_to(Path.cwd())
    say(f"Wrote {name}. Its game is in {source}. Next:")
    say(f"  pip install -e ./{name}")
    say(f"  playthrough check {name}")


def check(name: Name, as_json: JsonFlag = False) -> None:
    """Play an installed environment, and say what is probably wrong with it. Exits 1 if any is."""
    from envcore.authoring.checks import NOT_LOADED, RAISES
    from envcore.authoring.checks import check as faults_of

    faults = faults_of(name)
    if as_json:
        listed = [{"kind": kind, "message": message} for kind, message in faults.items()]
        print_json({"env": name, "ok": not faults, "faults": listed})
    else:
        for kind, message in faults.items():
            say(f"{kind.capitalize()}: {message}")
        say(f"Faults in {name}: {len(faults)}." if faults else f"No fault was found in {name}.")
        if faults.keys() - {NOT_LOADED, RAISES}:
            say("If one is meant, name it, in lower case, in the game's ignored_faults.")
    if faults:
        raise typer.Exit(1)


def envs(as_json: JsonFlag = False) -> None:
    """List the installed environments, and any that cannot be loaded."""
    loaded = {env.name: env.description for env in registry.environments()}
    if as_json:
        print_json({"environments": loaded, "failures": registry.failures()})
        return
    for name, about in {**loaded, **registry.failures()}.items():
        say(f"{name}: {about}")
