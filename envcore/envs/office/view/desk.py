"""The office in play. Whatever a person searches, opens or changes is a tool call."""

import json
from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from envcore.core.data import Json
from envcore.core.episode import Episode
from envcore.core.tools import tool_call
from envcore.core.world import Tables
from envcore.envs.calendar.actions import call
from envcore.envs.calendar.view.board import week_board
from envcore.envs.office.tools import CALENDAR_TOOLS, TOOLS
from envcore.envs.office.view import things
from envcore.envs.office.view.browsers import BROWSERS, Browser
from envcore.envs.office.view.forms import open_form
from envcore.envs.office.world.messages import PLAYER, REQUESTER, thread_of
from envcore.ui.play.move_route import Part
from envcore.ui.play.parts import Parts
from envcore.ui.shared import address, words
from envcore.ui.shared.markup import show, tag
from envcore.ui.shared.shell import once

_APPS = ("Mail", "Calendar", "Documents", "Records", "People", "Chat")
_OWN_TOOLS = [name for name in TOOLS if name not in (*CALENDAR_TOOLS, "finish")]
_WAIT = tag(
    "button.key.office-button.office-wait",
    tag("span", "hourglass", **{"aria-hidden": "true"}),
    "Wait",
    title="30 minutes",
)
_ASK = "Ask the requester"
Form = tuple[str, Json]
"""A tool, and the arguments that its form starts with."""


def desk(parts: Parts, draft: Json | None) -> None:
    episode, world = parts.episode, _world(parts.episode)
    is_of_the_calendar = bool(draft) and (draft or {})["tool_name"] in CALENDAR_TOOLS
    if is_of_the_calendar:
        address.go({"app": "Calendar"})
    form: Form | None = None
    with st.container(key="office", gap="xsmall"):
        parts.draw("request", Part(lambda now: things.request(now, len(now.steps))), "plain_part")
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            app = _app_switch(episode, world)
            st.space("stretch")
            # The calendar has a menu of its own tools.
            if app != "Calendar" and (
                chosen := st.menu_button("Tools", _OWN_TOOLS, format_func=words.sentence_case)
            ):
                form = chosen, {}
            with once("office"):
                wait = Part(lambda _: _WAIT, lambda _: call("wait"))
                parts.draw("wait", wait, "plain_part", width="content")
                if st.button("Finish", type="primary", icon=":material/flag:"):
                    form = "finish", {}
        if app == "Calendar":
            week_board(parts, draft if is_of_the_calendar else None, list(CALENDAR_TOOLS))
        elif app == "People":
            show(things.single_pane(things.directory(world["users"].values())))
        elif app == "Chat":
            _chat(parts)
        else:
            form = _browse(parts, world, BROWSERS[app]) or form
    if draft and not is_of_the_calendar:
        open_form(parts, draft["tool_name"], draft["arguments"], is_proposed=True)
    elif form:
        open_form(parts, *form)


def _world(episode: Episode) -> Tables:
    return episode.world_after(len(episode.steps))


def _app_switch(episode: Episode, world: Tables) -> str:
    current = st.query_params.get("app", "")
    current = current if current in _APPS else _APPS[0]
    counts = {
        "Mail": sum(bool(one.get("unread")) for one in world.get("mail", {}).values()),
        "Chat": sum(line["from"] == REQUESTER for line in world.get("chat", {}).values()),
    }
    key = f"app={current}/{list(counts.values())}"
    st.segmented_control(
        "Show",
        _APPS,
        default=current,
        format_func=lambda app: f"{app} ({counts[app]})" if counts.get(app) else app,
        required=True,
        wrap=True,
        key=key,
        on_change=lambda: address.go({"app": st.session_state[key]}),
        label_visibility="collapsed",
    )
    return current


def _chat(parts: Parts) -> None:
    def conversation(now: Episode) -> str:
        return things.single_pane(things.conversation(now, _world(now).get("chat", {})))

    parts.draw("question", Part(_question_box, partial(tool_call, "ask")), "office_question")
    parts.draw("chat", Part(conversation), "plain_part")


def _question_box(episode: Episode) -> str:
    """It changes with each question asked, and names the last for the browser to clear."""
    own = [line for line in _world(episode).get("chat", {}).values() if line["from"] == PLAYER]
    asked = max(own, key=lambda line: line["number"])["text"] if own else ""
    about = {"aria-label": _ASK, "data-asked": asked, "data-count": str(len(own))}
    box = tag("textarea.input", placeholder=_ASK, rows="1", enterkeyhint="send", **about)
    return tag("div.office-question", box, tag("button.key.office-button", "Ask"))


def _browse(parts: Parts, world: Tables, browser: Browser) -> Form | None:
    episode, form = parts.episode, None

    def next_page(now: Episode) -> Json | None:
        search = browser.search(now.steps)
        page = search and search.observation["result"].get("nextPage")
        return {**search.action["arguments"], "page": page} if search and page else None

    def open_thread(now: Episode) -> Json | None:
        opened = browser.opened(now.steps, _world(now))
        return opened and {"ids": [opened["id"]]}

    box = Part(lambda now: browser.box(now.steps), partial(tool_call, browser.search_tool))
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        parts.draw(f"search-{browser.table}", box, "office_search")
        _step_button(parts, "More", browser.search_tool, next_page)
        opened = browser.opened(episode.steps, world)
        for label, tool_name, arguments in _offered(episode, world, browser, opened):
            if tool_name == "archive":
                _step_button(parts, label, tool_name, open_thread)
            elif st.button(label):
                form = tool_name, arguments
    panes = Part(
        lambda now: browser.markup(now.steps, _world(now)), partial(tool_call, browser.open_tool)
    )
    parts.draw(browser.table, panes, "office_list")
    return form


def _step_button(
    parts: Parts, label: str, tool_name: str, arguments_of: Callable[[Episode], Json | None]
) -> None:
    """A call that needs no form. The button is there for as long as it has arguments."""

    def markup(now: Episode) -> str:
        arguments = arguments_of(now)
        return (
            tag("button.key.office-button", label, value=json.dumps(arguments)) if arguments else ""
        )

    if arguments_of(parts.episode):
        part = Part(markup, partial(tool_call, tool_name))
        parts.draw(f"button-{tool_name}", part, "plain_part", width="content")


def _offered(
    episode: Episode, world: Tables, browser: Browser, opened: Json | None
) -> Sequence[tuple[str, str, Json]]:
    """Each button's label, tool and arguments."""
    if browser.table == "mail":
        if not opened:
            return [("Compose", "send_mail", {})]
        thread = thread_of(world["mail"], opened["thread"])
        theirs = [one for one in thread if one["from"] != episode.scenario.brief["user"]] or thread
        latest = {"messageId": theirs[-1]["id"]}
        return [
            ("Reply", "reply", latest),
            ("Forward", "forward", latest),
            ("Archive", "archive", {}),
            ("Compose", "send_mail", {}),
        ]
    if browser.table == "documents":
        return []
    own = {
        "order": ("Refund", "issue_refund", "orderId"),
        "ticket": ("Update", "update_ticket", "id"),
    }
    first = own.get(opened["kind"]) if opened else None
    return [
        *([(first[0], first[1], {first[2]: opened["id"]})] if first and opened else []),
        ("New ticket", "create_ticket", {"about": opened["id"]} if opened else {}),
    ]
