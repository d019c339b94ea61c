"""How a run was set up, and how two differ."""

from difflib import unified_diff

from envcore.evaluation.analysis.run_settings import RunSettings, differences
from envcore.ui.shared.markup import Content, table, tag

_MARKS = {"+": "ins", "-": "del"}


def of_one(settings: RunSettings) -> Content:
    prompt = settings.system_prompt
    parts = (
        table(("Setting", "Value"), settings.facts.items()),
        (tag("b", "System prompt of its first episode"), _literal(prompt)) if prompt else None,
    )
    return tag("details.fold", tag("summary", "Its settings"), tag("div.stack", parts))


def of_two(first: RunSettings, second: RunSettings) -> Content:
    rows = [
        (name, *(tag("span.quiet", "not set") if value is None else value for value in values))
        for name, values in differences(first, second).items()
    ]
    prompts = _prompt_difference(first.system_prompt, second.system_prompt)
    if not (rows or prompts):
        return tag("div.quiet", "Both were set up alike, as far as is recorded.")
    return tag("div.stack", table(("What differed", "A", "B"), rows) if rows else None, prompts)


def _prompt_difference(first: str | None, second: str | None) -> Content:
    if first is None or second is None or first == second:
        return None
    changed = list(unified_diff(first.splitlines(), second.splitlines(), lineterm="", n=1))[3:]
    lines = (
        tag(_MARKS.get(line[0], "span"), "…" if line[0] == "@" else f"{line[0]} {line[1:]}", "\n")
        for line in changed
    )
    title = tag("summary", "The system prompts differ: - is only in A, + only in B")
    return tag("details.fold", title, _literal(lines))


def _literal(content: Content) -> Content:
    return tag("pre.literal", content, tabindex="0")
