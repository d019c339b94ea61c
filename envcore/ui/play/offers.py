"""What a form's buttons would send, left where the move route can find it."""

from threading import Condition

from envcore.core.data import Frozen, Json, validated

# After this, the browser sends the click through a rerun.
_PATIENCE_SECONDS = 1


class _Press(Frozen):
    button: str
    stamp: int


class Offers:
    """The browser numbers the states of a form with stamps, and a press names the one on screen."""

    def __init__(self) -> None:
        self._stamp = -1
        self._actions: dict[str, Json] = {}
        self._changed = Condition()

    def replace(self, stamp: int, actions: dict[str, Json]) -> None:
        """`actions` are by button, and were read from the form as it was at `stamp`."""
        with self._changed:
            self._stamp, self._actions = stamp, actions
            self._changed.notify_all()

    def action_of(self, gesture: Json) -> Json | None:
        """A press can overtake the rerun that reads what was typed just before it, so it waits."""
        press = validated(_Press, gesture)
        with self._changed:
            self._changed.wait_for(lambda: self._stamp >= press.stamp, _PATIENCE_SECONDS)
            return self._actions.get(press.button) if self._stamp == press.stamp else None
