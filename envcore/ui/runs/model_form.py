"""The settings of a run that a model plays."""

from collections.abc import Callable

import streamlit as st

from envcore.core.data import Json, parse_json, plain
from envcore.core.errors import InvalidInputError
from envcore.core.prompting import INSTRUCTIONS, MAX_PROMPT_LENGTH
from envcore.evaluation.agents.llm.discovery import try_connection
from envcore.evaluation.agents.llm.settings import ModelSettings, settings_for
from envcore.ui.shared import context
from envcore.ui.shared.markup import notice
from envcore.ui.shared.models import STYLES

_USUAL = "As set up"


def model_form(agent: str) -> Callable[[], ModelSettings]:
    """What it returns reads the form, and raises where something in it is wrong."""
    cells = st.columns(3)
    about = "A model without tool calling can write its actions as JSON."
    style = cells[0].selectbox("It acts by", STYLES, None, placeholder=_USUAL, help=about)
    options = {
        "temperature": cells[1].number_input(
            "Temperature", 0.0, 2.0, None, 0.1, placeholder=_USUAL
        ),
        "max_tokens": cells[2].number_input("Tokens a reply", 1, 10**6, None, placeholder=_USUAL),
    }
    with st.expander("Prompt and other settings"):
        prompt = st.text_area(
            "System prompt",
            max_chars=MAX_PROMPT_LENGTH,
            placeholder=f"The task's own. In yours, {INSTRUCTIONS} stands for it.",
        )
        compact = st.checkbox("Compact prompt, for small and fine-tuned models")
        others = st.text_input("Other request options", placeholder='{"reasoning_effort": "low"}')

    def settings() -> ModelSettings:
        return settings_for(
            agent,
            style=STYLES.get(style or ""),
            compact=compact or None,
            own_prompt=prompt.strip() or None,
            options=_options_in(others) | {k: v for k, v in options.items() if v is not None},
        )

    return settings


def show_connection(agent: str, settings: Callable[[], ModelSettings]) -> None:
    with context.noticed(), st.spinner("Asking the model…"):
        context.service().caller.require("use_model")
        notice(try_connection(agent, settings()), tone="good")


def _options_in(typed: str) -> Json:
    try:
        options = plain(parse_json(typed.strip() or "{}"))
    except InvalidInputError as error:
        raise InvalidInputError(f"Other request options: {error}") from None
    if not isinstance(options, dict):
        raise InvalidInputError('Other request options are a JSON object, such as {"seed": 1}.')
    return options
