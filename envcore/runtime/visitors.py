"""From what a request carries to its caller.

The gate writes a *pass* into a header of each request that it lets in. It is read again for each
message and each rerun of a page, so that revoking a token also stops a connection that is open.
"""

import os
from collections.abc import Mapping
from typing import Literal, get_args

from envcore.core.errors import InvalidInputError, SignInError
from envcore.runtime.access import GUEST, OPERATOR, Caller
from envcore.runtime.service import EpisodeService

Mode = Literal["open", "sign-in", "demo", "demo-with-model"]
MODE = "PLAYTHROUGH_ACCESS"
PASS_HEADER = "x-playthrough-pass"
LOCAL, TOKEN = "local", "token:"
ASK_FOR_A_LINK = "Ask this server's admin for a sign-in link or a token."


def configured_mode() -> Mode:
    typed = os.environ.get(MODE, "").strip().lower() or "open"
    modes: tuple[Mode, ...] = get_args(Mode)
    if (mode := next((mode for mode in modes if mode == typed), None)) is None:
        raise InvalidInputError(f"{MODE} should be one of {', '.join(modes)}.")
    return mode


def guest_pass(name: str, address: str) -> str:
    return f"{name}@{address}"


def caller_of(service: EpisodeService, given: str) -> Caller:
    if given == LOCAL:
        return OPERATOR
    if given.startswith(GUEST):
        has_model = configured_mode() == "demo-with-model"
        name, _, address = given.partition("@")
        return Caller(name, "guest", frozenset(["use_model"] if has_model else []), address)
    if user := service.store.users.with_token(given.removeprefix(TOKEN)):
        return Caller(user.name, user.role)
    raise SignInError(f"That token is unknown, or has been revoked. {ASK_FOR_A_LINK}")


def service_for(service: EpisodeService, headers: Mapping[str, str]) -> EpisodeService:
    """A request that has not come through the gate has no pass, and gets nothing."""
    return service.acting_for(caller_of(service, headers.get(PASS_HEADER, "")))
