"""The list of emails, the open message, and what was looked up for it."""

from markupsafe import Markup

from envcore.core.data import Json
from envcore.core.episode import Episode, Step
from envcore.core.labels.label_set import spoken
from envcore.envs.email.findings import DECIDED
from envcore.envs.email.log import email_of
from envcore.envs.email.models import RECORD_KINDS
from envcore.envs.email.view.answers import outcome_chip
from envcore.ui.shared import words
from envcore.ui.shared.markup import Content, chip, tag

NO_SUBJECT = "(no subject)"


def mailbox(episode: Episode, count: int, *, with_next_step: bool = False) -> Markup:
    """The inbox after `count` steps. `with_next_step` adds what the step then taken led to."""
    scenario = episode.scenario
    current = episode.observation_after(count)["current_email"]["email_id"]
    steps_by_email: dict[str, list[Step]] = {}
    for step in episode.steps[: count + with_next_step]:
        if email := email_of(scenario, step):
            steps_by_email.setdefault(email["email_id"], []).append(step)

    emails = {email["email_id"]: email for email in scenario.brief["emails"]}
    items = (
        _list_item(email, steps_by_email.get(email_id, []), is_current=email_id == current)
        for email_id, email in emails.items()
    )
    results = [step.observation["tool_result"] for step in steps_by_email.get(current, [])]
    text = message(emails[current], [result for result in results if result])
    pane = tag("div.message", text, tabindex="0")
    return tag(
        "div.mail.short" if with_next_step else "div.mail", tag("div.mail-list", items), pane
    )


def first_lines(email: Json) -> Markup:
    """An email as a cell of a table."""
    text = words.shortened(email.get("email_text", ""), 240)
    return tag("span", tag("b", email.get("subject")), " ", text, dir="auto")


def tool_result(result: Json) -> Markup:
    asked = [str(v) for k, v in result.items() if k.endswith("_id") or k == "email"]
    title = tag("b", spoken(result["tool"]).capitalize(), *(f": {value}" for value in asked))
    records = [record for kind in RECORD_KINDS for record in result.get(kind, ())]
    lines = [_record(record) for record in records] or [tag("div", result.get("message"))]
    return tag(f"div.lookup.notice.{'accent' if result['found'] else 'neutral'}", title, lines)


def _list_item(email: Json, steps: list[Step], *, is_current: bool) -> Markup:
    decision = next((step for step in steps if step.found(DECIDED)), None)
    sender, about = (
        email["sender_name"] or email["sender"],
        email["subject"] or email["email_text"][:80],
    )
    return tag(
        f"div.mail-item.{'current' * is_current}.{'decided' * bool(decision)}",
        tag(
            "div.mail-from",
            tag("span.clipped", sender or about),
            outcome_chip(decision) if decision else None,
        ),
        tag("div.quiet.clipped", about or NO_SUBJECT) if sender else None,
    )


def message(email: Json, tool_results: list[Json]) -> tuple[Content, ...]:
    name, address = email["sender_name"], email["sender"]
    sender = f"{name} <{address}>" if name else address
    if not (sender or email["subject"] or email["attachments"]):
        # A ticket that is only its text.
        return (
            None,
            None,
            map(tool_result, tool_results),
            tag("div.body.alone", email["email_text"], dir="auto"),
        )
    return (
        tag("div.subject", email["subject"] or NO_SUBJECT, dir="auto"),
        tag("div.quiet", f"From {sender}" if sender else "No sender"),
        tag("div.row", (chip(f"Attached: {name}") for name in email["attachments"])),
        map(tool_result, tool_results),
        tag("div.body", email["email_text"] or "(This email has no text.)", dir="auto"),
    )


def _record(record: Json) -> Markup:
    facts = (
        (tag("span.quiet", f"{spoken(name)} "), _readable(value), " \u00a0")
        for name, value in record.items()
        if value not in (None, "")
    )
    return tag("div", facts)


def _readable(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} ({_readable(part)})" for key, part in value.items())
    if isinstance(value, list):
        return "; ".join(map(_readable, value))
    return f"{value:,.2f}" if isinstance(value, float) else str(value)
