"""What the room sees: the link, the ranking, and afterwards how everyone answered."""

from collections.abc import Sequence

import streamlit as st

from envcore.evaluation.runs.challenge import Challenge, Entry
from envcore.ui.challenge.link import link_to, qr_code, why_phones_cannot_enter
from envcore.ui.shared import address, context, words
from envcore.ui.shared.components import component
from envcore.ui.shared.markup import Content, chip, link, meter, notice, show, tag
from envcore.ui.shared.shell import once, present
from envcore.ui.views import view_of

PAGE = "challenge"
_TABS = {"ranking": "Ranking", "answers": "Answers", "entries": "Entries"}
_PEOPLE_SHOWN = 7
_REFRESH_SECONDS = 0.5


def screen(challenge: Challenge) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        show(tag("span.title", words.task_title(challenge.host.env, challenge.host.task_id)))
        tab = address.tabs(PAGE, "tab", _TABS, {"slide": None})
        present(PAGE)
    if tab == "ranking":
        _ranking(challenge)
    elif tab == "answers":
        _answers(challenge)
    else:
        _entries(challenge)


def _ranking(challenge: Challenge) -> None:
    there = link_to(challenge.code)
    invitation, places = st.columns([2, 3], gap="large")
    obstacle = why_phones_cannot_enter(there)
    code = tag("img", src=qr_code(there), alt="A QR code of the link")
    short = tag("a", there.partition("://")[2], href=there, target="_blank")
    with invitation:
        said = tag("div.title", "Entries are closed.") if challenge.is_closed else (code, short)
        show(
            tag(
                "div.invitation", said, tag("div.notice.warn.quiet", obstacle) if obstacle else None
            )
        )

    @st.fragment(run_every=_REFRESH_SECONDS)
    def live() -> None:
        show(_places(challenge.entries()))

    with places:
        live()


def _places(entries: Sequence[Entry]) -> Content:
    people = [entry for entry in entries if not entry.is_agent]
    finished = [entry for entry in people if entry.score is not None]
    best = finished[:_PEOPLE_SHOWN]
    rows = (
        tag(
            f"div.place.{'agent' * entry.is_agent}",
            tag("b", str(entry.place or "")),
            tag(
                "span.clipped",
                link(entry.name, "replay", episode=entry.episode_id),
                " ",
                chip("agent") if entry.is_agent else None,
            ),
            meter(entry.score or 0),
            tag("b", words.figure(entry.score)),
        )
        for entry in entries
        if entry.is_agent or entry in best
    )
    counts = f"{len(finished):,} finished, {len(people) - len(finished):,} playing."
    more = f" The best {_PEOPLE_SHOWN} are shown." * (len(finished) > _PEOPLE_SHOWN)
    return tag("div.ranking", rows, tag("div.quiet.room-count", counts, more))


def _answers(challenge: Challenge) -> None:
    agent = context.service().episode(challenge.host.id)
    slides = view_of(agent.scenario.env).answers_of_a_room(challenge.episodes_of_people(), agent)
    if not slides:
        notice("This task has no answers to count. Open an entry in Replay to see what it did.")
        return
    number = min(max(address.position("slide"), 1), len(slides))
    with st.container(horizontal=True, vertical_alignment="center"):
        for label, key, to in (("Back", "Left", number - 1), ("Next", "Right", number + 1)):
            is_past = not 1 <= to <= len(slides)
            st.button(
                label, on_click=address.go, args=({"slide": to},), shortcut=key, disabled=is_past
            )
        show(tag("span.quiet", f"{number} of {len(slides)}"))
    component("slide", tag("div.slide"), "stage_fit")(key="slide", data=slides[number - 1])


def _entries(challenge: Challenge) -> None:
    people = {entry.episode_id: entry for entry in challenge.entries() if not entry.is_agent}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox(
            "Entry to remove", people, None, lambda key: people[key].name, width=320
        )
        with once("entries"):
            st.button("Remove", on_click=_remove, args=(challenge, chosen), disabled=not chosen)
            st.button(
                "Close to new entries", on_click=challenge.close, disabled=challenge.is_closed
            )
    listed = (
        tag(
            "div.clipped",
            link(entry.name, "replay", episode=entry.episode_id),
            tag(
                "span.quiet", " playing" if entry.score is None else f" {words.figure(entry.score)}"
            ),
        )
        for entry in people.values()
    )
    show(tag("div.entries", listed) if people else "Nobody has entered yet.")


def _remove(challenge: Challenge, episode_id: str) -> None:
    with context.reported():
        challenge.remove(episode_id)
