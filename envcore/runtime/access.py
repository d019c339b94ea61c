"""Who may do what. Pages, HTTP, WebSocket and MCP all ask here, mostly through the service."""

from dataclasses import dataclass, field
from typing import Literal

from envcore.core.episode import ANONYMOUS, LABELLING, Episode, is_challenge
from envcore.core.errors import ForbiddenError, TooFastError
from envcore.store.accounts.users import Role
from envcore.store.episodes.listings import Audience

Right = Literal[
    "play", "group", "label", "browse", "inspect", "grade", "use_private", "use_model", "manage"
]  # fmt: skip

# What each right is for, in the words of a refusal, and who has it besides an admin.
_RIGHTS: dict[Right, tuple[str, tuple[str, ...]]] = {
    "play": ("play", ("annotator", "guest")),
    "group": ("give an episode a run or tags", ("annotator",)),
    "label": ("label", ("annotator",)),
    "browse": ("see other players' results", ("viewer", "guest")),
    "inspect": ("inspect other people's episodes", ("viewer",)),
    "grade": ("use the grader", ("guest",)),
    "use_private": ("use imported data, learned policies or real servers", ()),
    "use_model": ("use the operator's model", ()),
    "manage": ("import, review, tag, delete or start runs", ()),
}
GUEST_MARK, _GUEST_NAME_LENGTH = " (guest)", 60

GUEST = "guest:"
"""How every guest's name begins."""
UNIDENTIFIED_GUEST = f"{GUEST}address:"
GUEST_KEY_HEADER = "X-Guest-Key"


@dataclass(frozen=True)
class Caller:
    name: str
    """What the episodes that they start have as their owner."""
    role: Role | Literal["guest"]
    also: frozenset[Right] = frozenset()
    address: str = field(default="", compare=False)
    """A digest of where a guest is calling from. They are the same guest anywhere else."""

    @property
    def is_unidentified(self) -> bool:
        """All at one address who send neither a cookie nor a key are one guest."""
        return self.name.startswith(UNIDENTIFIED_GUEST)

    @property
    def is_signed_in(self) -> bool:
        return self.role != "guest" and self != OPERATOR

    @property
    def audience(self) -> Audience:
        """Which episodes their lists hold. It agrees with `require_sight`."""
        return Audience(None if self.may("inspect") else self.name, public=self.may("browse"))

    def plays_as(self, asked: str) -> str:
        """Only an admin has a free choice, so that nobody's scores are mixed with another's."""
        if self.role == "guest":
            is_marked = asked == "guest" or asked.endswith(GUEST_MARK)
            return asked if is_marked else asked[:_GUEST_NAME_LENGTH] + GUEST_MARK
        is_named = self.is_signed_in and (self.role != "admin" or asked == ANONYMOUS)
        return self.name if is_named else asked

    def may(self, right: Right) -> bool:
        return self.role == "admin" or self.role in _RIGHTS[right][1] or right in self.also

    def require(self, right: Right) -> None:
        if not self.may(right):
            who = "Guests of this demo" if self.role == "guest" else f"{self.role.capitalize()}s"
            raise ForbiddenError(f"{who} cannot {_RIGHTS[right][0]}.")

    def over_limit(self, reason: str) -> TooFastError:
        if self.is_unidentified:
            reason += (
                " Others at your address may share this limit. For one of your own, send any"
                f" secret as the header {GUEST_KEY_HEADER}."
            )
        return TooFastError(reason)

    def require_sight(self, episode: Episode) -> None:
        header = episode.header
        is_public = (
            not episode.is_open
            and (header.origin, episode.scenario.collection) == ("simulated", None)
            and header.channel != "import"
            and not is_challenge(header.run_id)
        )
        is_shown = self.may("inspect") or (self.may("browse") and is_public)
        if not self.owns(episode) and not (is_shown and header.channel != LABELLING):
            raise ForbiddenError("That episode is someone else's.")

    def require_control(self, episode: Episode) -> None:
        self.require("play")
        if not self.owns(episode):
            raise ForbiddenError("That episode is someone else's.")

    def owns(self, episode: Episode) -> bool:
        return self.role == "admin" or episode.header.owner == self.name


OPERATOR = Caller(ANONYMOUS, "admin")
"""Whoever is at the machine: the command line, Python, and a server on loopback."""
