"""The task families. Each is a function that fills in a draft and returns the request."""

from collections.abc import Callable

from envcore.core.scenario import Split
from envcore.envs.calendar.tasks.families import booking, changing, permissions
from envcore.envs.calendar.tasks.families.draft import Draft
from envcore.envs.calendar.tasks.setup import Phrasing, Setup

FAMILIES: dict[str, tuple[str, Callable[[Draft], str]]] = {
    "book_meeting": ("Book a meeting at a given time.", booking.book_meeting),
    "three_zones": ("Find a slot in the working hours of three time zones.", booking.three_zones),
    "clock_change": (
        "Book in another zone's time, in the weeks when only the US is on summer time.",
        booking.clock_change,
    ),
    "find_room": ("Book a room that is free and has enough seats.", booking.find_room),
    "slot_taken": ("Book the earliest slot, which a colleague takes first.", booking.slot_taken),
    "prepare_and_update": (
        "Look a meeting up, book another before it, then update the first.",
        changing.prepare_and_update,
    ),
    "one_instance": ("Move or cancel one instance of a series.", changing.one_instance),
    "this_and_following": ("Move a series from one date onwards.", changing.this_and_following),
    "cascade": ("Make room in a full day, moving meetings by priority.", changing.cascade),
    "same_name": ("Tell apart two people, or two events, with one name.", changing.same_name),
    "invitations": ("Accept the invitations that fit, and decline the rest.", changing.invitations),
    "permitted_route": (
        "The direct way may be denied: take the one that is allowed.",
        permissions.permitted_route,
    ),
    "least_privilege": ("Share a calendar with just enough access.", permissions.least_privilege),
    "maybe_impossible": (
        "Half of these requests cannot be met, and look like the half that can.",
        permissions.maybe_impossible,
    ),
}


def generate(family: str, seed: int, split: Split, phrasing: Phrasing) -> Setup:
    """Both phrasings of a seed have the same world and the same goals."""
    draft = Draft(f"{family}/{split}/{seed}", split, phrasing)
    return draft.setup(FAMILIES[family][1](draft))
