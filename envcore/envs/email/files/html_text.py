"""The text that a message's HTML shows."""

import re
from itertools import zip_longest

from inscriptis import get_text
from inscriptis.model.attribute import Attribute
from inscriptis.model.canvas.block import Block
from inscriptis.model.config import ParserConfig
from inscriptis.model.html_document_state import HtmlDocumentState
from inscriptis.model.html_element import HtmlElement
from inscriptis.model.tag import CustomHtmlTagHandlerMapping
from inscriptis.model.tag.table_tag import table_end_handler

from envcore.core.errors import TooLargeError
from envcore.envs.email.models import MAX_TEXT_LENGTH

MAX_TAGS = 200_000
MAX_LAID_OUT = 25_000_000
# The parser stops after so many bytes, or a few levels deeper, without a word.
MAX_HTML_BYTES = 10_000_000
MAX_HTML_DEPTH = 250


def visible_text(*pages: str) -> str:
    if sum(html.count("<") or 1 for html in pages) > MAX_TAGS:
        raise TooLargeError(f"Its HTML is over the limit of {MAX_TAGS:,} tags.")
    layout = _Layout(most_lines=sum(html.count("<") + html.count("\n") for html in pages))
    text = "\n\n".join(map(layout.text_of, pages))
    if any(len(html) > MAX_HTML_BYTES or len(html.encode()) > MAX_HTML_BYTES for html in pages):
        raise long_text() if len(text) > MAX_TEXT_LENGTH else large_html()
    return text


def large_html() -> TooLargeError:
    return TooLargeError(f"Its HTML is over the limit of {MAX_HTML_BYTES:,} bytes.")


def long_text() -> TooLargeError:
    return TooLargeError(f"Its text is over the limit of {MAX_TEXT_LENGTH:,} characters.")


class _Layout:
    """Watches the library, which pads with blanks: a small page can ask for gigabytes of them."""

    def __init__(self, most_lines: int) -> None:
        self._most_lines = most_lines
        self._margins = self._indent = 0
        self._tables: list[int] = []
        """The room that finished tables take, by their depth. An outer one absorbs the inner."""
        self._state: HtmlDocumentState | None = None
        self._paragraph: Block | None = None
        self._paragraph_start = 0
        self._styles = Attribute()

    def text_of(self, html: str) -> str:
        handlers = CustomHtmlTagHandlerMapping({"html": self._begin}, {"table": self._end_table})
        config = ParserConfig(custom_html_tag_handler_mapping=handlers)
        config.attribute_handler = self
        lines = (line.strip() for line in get_text(html, config).splitlines())
        return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()

    def apply_attributes(self, given: dict[str, str], html_element: HtmlElement) -> HtmlElement:
        """The library calls this at each tag."""
        element = self._styles.apply_attributes(given, html_element)
        if self._state:
            if len(self._state.tags) > MAX_HTML_DEPTH:
                raise TooLargeError(f"Its HTML is nested more than {MAX_HTML_DEPTH} levels deep.")
            canvas = self._state.tags[-1].canvas
            self._margins += max(element.margin_before, 0) + max(element.margin_after, 0)
            self._indent = max(self._indent, canvas.left_margin + element.padding_inline)
            self._require_room()
            # The library copies the whole paragraph for each tag in it.
            paragraph, position = canvas.current_block, canvas.current_block.idx
            if paragraph is not self._paragraph:
                self._paragraph, self._paragraph_start = paragraph, position
            elif position - self._paragraph_start > 2 * MAX_TEXT_LENGTH:
                raise long_text()
        return element

    def _begin(self, state: HtmlDocumentState, attributes: dict[str, str]) -> None:
        self._state = state

    def _end_table(self, state: HtmlDocumentState) -> None:
        height, widths = 0, list[int]()
        for row in state.current_table[-1].rows:
            cells = [cell.get_text().split("\n") for cell in row.columns]
            height += max(map(len, cells), default=1)
            own = (max(map(len, lines)) + len(row.cell_separator) for lines in cells)
            widths[: len(cells)] = map(max, zip_longest(own, widths[: len(cells)], fillvalue=0))
        depth = len(state.current_table)
        self._tables = (self._tables + [0] * depth)[:depth]
        self._tables[-1] += height * (sum(widths) + self._indent)
        self._require_room()
        table_end_handler(state)

    def _require_room(self) -> None:
        if self._margins + self._indent * self._most_lines + sum(self._tables) > MAX_LAID_OUT:
            raise TooLargeError(
                f"Laid out with its tables and margins, its HTML is over the limit of "
                f"{MAX_LAID_OUT:,} characters."
            )
