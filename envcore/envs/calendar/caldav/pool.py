"""An account's reusable calendars. Servers limit how many may be made, or make none."""

import logging
import random
import re
import secrets
from collections.abc import Iterator, Sequence

from envcore.core.errors import NotSetUpError, ServerError
from envcore.envs.calendar.caldav.claims import CLAIM_NAME, Contents, Holder, claim_text
from envcore.envs.calendar.caldav.client import Client
from envcore.envs.calendar.caldav.replies import Resource
from envcore.envs.calendar.failures import FAULTS, ToolError

TITLE = "Playthrough"
_MADE_BY_US = re.compile(r"playthrough-[0-9a-f]{16}")
_OR_NAME_SOME = "name existing ones under `calendars` in the settings file"
_log = logging.getLogger(__name__)


class Pool:
    def __init__(self, client: Client) -> None:
        self._client, self._account = client, f"[{client.name}]"

    def urls(self) -> list[str]:
        """Those that the operator named, or else those with both our kind of name and our title."""
        return self._client.named or self._client.calendars(_MADE_BY_US, TITLE)

    def read(self, url: str) -> Contents:
        return Contents(url, self._client.events(url))

    def take(self, holders: Sequence[Holder]) -> dict[int, str]:
        """An empty calendar for each, by its number. One is made only when none is free."""
        passed_over: list[str] = []
        # Another episode may take a new calendar first, but that cannot go on for ever.
        free = self._free(2 * len(holders) + 5, passed_over)
        taken = {}
        for holder in holders:
            contents = next((one for one in free if self._takes(one, holder, passed_over)), None)
            if contents is None:
                raise self._too_few(len(holders), passed_over)
            # An episode that had lost the calendar may have written to it once more.
            self._delete(contents.episode_events)
            taken[holder.number] = contents.url
        return taken

    def held_by(self, token: str) -> tuple[dict[int, str], list[ToolError]]:
        """An episode's calendars by number, and why any that may be its too could not be read."""
        held, errors = {}, []
        for url in self.urls():
            try:
                holder = self.read(url).holder
            except ToolError as error:
                if error.kind in FAULTS:
                    raise
                errors.append(error)
                continue
            if holder and holder.token == token:
                held[holder.number] = url
        return held, errors

    def give_back(self, url: str, token: str) -> None:
        """Delete what one episode wrote. Its claim goes last, so that a failure leaves a trace."""
        contents = self.read(url)
        self._delete(contents.written_by(token))
        if (holder := contents.holder) and holder.token == token:
            self.claim(contents, None)

    def claim(self, contents: Contents, holder: Holder | None) -> bool:
        """False if someone else has written the claim since it was read."""
        etag = contents.claim.etag if contents.claim else None
        try:
            self._client.put(contents.url + CLAIM_NAME, claim_text(holder), etag)
        except ToolError as error:
            if error.kind != "conflict":
                raise
            return False
        return True

    def _takes(self, contents: Contents, holder: Holder, passed_over: list[str]) -> bool:
        try:
            return self.claim(contents, holder)
        except ToolError as error:
            if error.kind in FAULTS or not self._client.named:
                raise
            passed_over.append(self._pass_over(contents.url, str(error)))
            return False

    def _pass_over(self, url: str, why: str) -> str:
        _log.warning(message := f"{self._client.label(url)} was passed over. {why}")
        return message

    def _free(self, most_new: int, passed_over: list[str]) -> Iterator[Contents]:
        urls = self.urls()
        # Episodes that start together should not all try the same one first.
        for url in random.SystemRandom().sample(urls, len(urls)):
            try:
                contents = self.read(url)
            except ToolError as error:
                if error.kind in FAULTS:
                    raise
                passed_over.append(self._pass_over(url, str(error)))
                continue
            if contents.written_by(None):
                passed_over.append(self._pass_over(url, "It holds someone's own events."))
            elif not contents.holder:
                yield contents
        for _ in range(0 if self._client.named else most_new):
            yield Contents(self._make(), [])

    def _make(self) -> str:
        url = f"{self._client.home()}playthrough-{secrets.token_hex(8)}/"
        try:
            self._client.make_calendar(url, TITLE)
        except ToolError as error:
            raise self._explained(error) from None
        return url

    def _delete(self, resources: Sequence[Resource]) -> None:
        for resource in resources:
            self._client.delete(resource.url)

    def _explained(self, error: ToolError) -> Exception:
        status = error.failure["http_status"]
        if status == 429:
            return ServerError(
                f"{error} It limits how fast {self._account} may make calendars: Nextcloud allows "
                f"10 an hour. Those made so far are kept. Try again later, or {_OR_NAME_SOME}."
            )
        if status in (403, 507):
            return ServerError(
                f"{error} {self._account} may not make calendars, or has as many as it may have. "
                f"Play fewer episodes at once, run `playthrough clean`, or {_OR_NAME_SOME}."
            )
        if status in (400, 405, 501):
            return NotSetUpError(
                f"{error} It does not make calendars over CalDAV. For {self._account}, "
                f"{_OR_NAME_SOME}."
            )
        return error

    def _too_few(self, needed: int, passed_over: list[str]) -> ServerError:
        if not (named := len(self._client.named)):
            return ServerError(f"The server refused our entry in the calendars of {self._account}.")
        need = f"The episode needs {needed} of the calendars of {self._account}"
        if named < needed:
            return NotSetUpError(f"{need}, and the settings file names {named}. Name more.")
        advice = "Name more, wait for an episode to end, or run `playthrough clean`."
        return ServerError(
            " ".join([f"{need}, and too few of the {named} are free.", *passed_over, advice])
        )
