"""The one way to put users' text on a page.

Streamlit reads Markdown in most labels, and would fetch `![](url)`. Here every string is escaped
unless it is `Markup`, which `tag` builds.
"""

from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias
from urllib.parse import urlencode

import streamlit as st
from markupsafe import Markup, escape

Tone = Literal["neutral", "good", "bad", "warn", "accent"]


Content: TypeAlias = "str | Iterable[Content] | None"


def tag(selector: str, *children: Content, **attributes: str) -> Markup:
    """`tag("p.note.quiet", text)` is a paragraph with two classes."""
    name, *classes = selector.split(".")
    if classes := [f"pt-{style}" for style in classes if style]:
        attributes["class"] = " ".join(classes)
    written = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items())
    return Markup(f"<{name}{written}>{joined(children)}</{name}>")


def show(*content: Content) -> None:
    st.html(tag("div", *content))


def notice(*content: Content, tone: Tone = "neutral") -> None:
    show(tag(f"div.notice.{tone}", *content, role="alert" if tone == "bad" else "status"))


def chip(text: str, tone: Tone = "neutral") -> Markup:
    return tag(f"span.chip.{tone}", text)


def meter(share: float, decimals: int = 0) -> Markup:
    return tag("div.meter", tag("div", style=f"width:{share:.{decimals}%}"))


def link(text: str, page: str, **query: str | int) -> Markup:
    return tag("a.link", text, href=address_of(page, **query))


def address_of(page: str, **query: str | int) -> str:
    return f"{page}?{urlencode(query)}"


def table(
    headings: Sequence[str], rows: Iterable[Sequence[Content]], numeric: Sequence[str] = ()
) -> Markup:
    styles = [".number" if heading and heading in numeric else "" for heading in headings]

    def row(cell: str, contents: Sequence[Content]) -> Markup:
        return tag("tr", (tag(cell + s, c) for s, c in zip(styles, contents, strict=True)))

    body = tag("tbody", (row("td", contents) for contents in rows))
    return tag("table.table", tag("thead", row("th", headings)), body)


def joined(content: Content) -> str:
    return escape(content) if isinstance(content, str) else "".join(map(joined, content or ()))
