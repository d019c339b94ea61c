"""`playthrough user`."""

from typing import Annotated, Literal

import typer

from envcore.cli.output import JsonFlag, print_json, say
from envcore.core.episode import ANONYMOUS
from envcore.core.errors import InvalidInputError

app = typer.Typer(help="Who may sign in.", no_args_is_help=True)


@app.command()
def add(
    name: str,
    role: Annotated[
        Literal["admin", "annotator", "viewer"], typer.Option(help="An agent is an annotator.")
    ],
    url: Annotated[str, typer.Option(help="The server's, for the link.")] = "http://127.0.0.1:8501",
    as_json: JsonFlag = False,
) -> None:
    """Print a sign-in link and an API token. For a name that exists, they replace the old ones."""
    from envcore.annotation.queue import person
    from envcore.runtime.access import GUEST
    from envcore.server.gate import SIGN_IN
    from envcore.store.store import Store

    name = person(name)
    if name.casefold() == ANONYMOUS or name.casefold().startswith(GUEST):
        raise InvalidInputError("That name stands for people who have not signed in.")
    token = Store().users.add(name, role)
    link = f"{url.rstrip('/')}{SIGN_IN}?token={token}"
    if as_json:
        print_json({"name": name, "role": role, "link": link, "token": token})
        return
    say(f"Sign-in link: {link}")
    say(f"API token: {token}")
    say("Neither can be shown again.", err=True)


@app.command("list")
def list_users(as_json: JsonFlag = False) -> None:
    """Everyone who may sign in."""
    from envcore.store.store import Store

    roles = {user.name: user.role for user in Store().users.all()}
    if as_json:
        print_json({"users": roles})
        return
    for line in [f"{name}  {role}" for name, role in roles.items()] or ["Nobody has been added."]:
        say(line)


@app.command()
def revoke(name: str) -> None:
    """End someone's access at once. Their work stays, and the items they hold go back."""
    from envcore.annotation.queue import hand_back_everywhere, person
    from envcore.store.store import Store

    store = Store()
    store.users.revoke(person(name))
    hand_back_everywhere(store, name)
