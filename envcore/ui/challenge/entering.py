"""A challenge's short link. It is a plain form, so that it opens at once on a phone."""

from urllib.parse import parse_qs

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from envcore.core.errors import PlaythroughError
from envcore.evaluation.runs.challenge import LONGEST_NAME, Challenge
from envcore.runtime.error_reports import told
from envcore.runtime.service import EpisodeService
from envcore.runtime.visitors import service_for
from envcore.server.threads import READING, WRITING
from envcore.server.wire import body_of, status_of
from envcore.ui.shared import words
from envcore.ui.shared.components import asset
from envcore.ui.shared.markup import Content, address_of, tag

PATH = "/c/"


def entry_route(shared_service: EpisodeService) -> Route:
    def answer(request: Request, name: str | None) -> Response:
        challenge = None
        try:
            service = service_for(shared_service, request.headers)
            challenge = Challenge(service, request.path_params["code"])
            if episode_id := challenge.own_entry() if name is None else challenge.enter(name):
                return RedirectResponse(address_of("../play", episode=episode_id), 303)
        except PlaythroughError as error:
            return _page(challenge, name or "", told(error), status_of(error))
        return _page(challenge, "", None, 200)

    async def endpoint(request: Request) -> Response:
        name = None
        if request.method == "POST":
            try:
                sent = (await body_of(request)).decode(errors="replace")
            except PlaythroughError as error:
                return _page(None, "", str(error), status_of(error))
            name = parse_qs(sent).get("name", [""])[0]
        return await (READING if name is None else WRITING).run(answer, request, name)

    return Route(PATH + "{code}", endpoint, methods=["GET", "POST"])


def _page(challenge: Challenge | None, name: str, problem: str | None, status: int) -> Response:
    title = (
        words.task_title(challenge.host.env, challenge.host.task_id) if challenge else "Challenge"
    )
    body = tag(
        "main",
        tag("h1", title),
        tag("p", "Everyone gets the same task, and one try. Can you beat the agent?")
        if challenge
        else None,
        tag("p.problem", problem, role="alert") if problem else None,
        _form(name) if challenge else None,
    )
    page = f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">{tag("title", title)}
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>{asset("challenge/entry.css")}</style></head><body>{body}</body></html>
"""
    return HTMLResponse(page, status, {"Cache-Control": "no-store"})


def _form(name: str) -> Content:
    box = {"id": "name", "name": "name", "value": name[:200], "maxlength": str(LONGEST_NAME)}
    return tag(
        "form",
        tag("label", "Your name, as the room will see it", **{"for": "name"}),
        tag("input", **box, required="", autofocus="", autocomplete="nickname"),
        tag("button", "Play"),
        method="post",
    )
