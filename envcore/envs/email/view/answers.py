"""A player's answers beside the gold."""

from markupsafe import Markup

from envcore.core.episode import Episode, Step
from envcore.core.labels.label_set import spoken
from envcore.envs.email.actions import describe
from envcore.envs.email.findings import DECIDED, UNGRADED, has_wrong_label
from envcore.envs.email.log import arrived, deciding_steps, email_of, gold_of
from envcore.envs.email.tasks.catalogue import is_shift
from envcore.envs.email.tasks.shift.account import EmailAccount, accounts
from envcore.ui.shared import words
from envcore.ui.shared.markup import Content, chip, link, table, tag


def outcome_chip(decision: Step, earned: float | None = None) -> Markup:
    """In a shift a step is also charged for other mail, so `earned` gives this email's part."""
    if decision.found(UNGRADED):
        return chip("ungraded")
    if decision.reward is None:
        return chip("decided")
    paid = words.number(decision.earned if earned is None else earned)
    return chip(f"✗ {paid}", "bad") if has_wrong_label(decision) else chip(f"✓ {paid}", "good")


def beside_gold(episode: Episode, step: Step) -> Content:
    email, gold = email_of(episode.scenario, step), gold_of(episode.scenario, step)
    if email is None:
        error = step.observation["error"]
        return tag("div.notice.bad", error["message"]) if error else tag("b", in_words(step))
    subject = tag("b.clipped", email["subject"] or email["email_text"][:80])
    if "open" in step.action:
        return subject, tag("div", "Opened it.")
    if not step.found(DECIDED):
        tool = tag("code", step.action["use_tool"])
        return subject, tag("div", "Looked up with ", tool, ". The result is above the message.")
    if episode.defers_feedback:
        return subject, tag("div", f"Decided: {describe(step.action)}.")

    rows: list[tuple[Content, ...]] = [
        (words.field_title(field), _answer(step, field), spoken((gold and gold[field]) or "–"))
        for field in episode.scenario.brief["required_fields"]
    ]
    used, wanted = step.action.get("use_tool"), gold and gold.get("tool")
    if step.found("right_tool"):
        rows.append(
            ("Tool", tag("span.toned.good", f"✓ {spoken(str(wanted))}"), spoken(str(wanted)))
        )
    elif (used or wanted) and not is_shift(episode.scenario):
        rows.append(("Tool", spoken(used or "none"), spoken(wanted or "none") if gold else "–"))
    why = gold["rationale"] if gold else "Ungraded: this email has no gold for this task."
    comparison = tag("div.dense", table(("", "Answer", "Gold"), rows))
    return subject, comparison, tag("div.notice.neutral", why) if why else None


def in_words(step: Step) -> str:
    return "Waited." if "wait" in step.action else f"Looked up with {step.action['use_tool']}."


def decisions(episode: Episode) -> Markup:
    scenario = episode.scenario
    fields = scenario.brief["required_fields"]
    steps = deciding_steps(episode)
    rows: list[tuple[Content, ...]] = []
    of_a_shift = accounts(episode) if is_shift(scenario) else None

    def lateness(email_id: str) -> list[Content]:
        late = (of_a_shift or {}).get(email_id, EmailAccount()).late
        cell = None if late is None else tag("span.toned.bad", words.signed(late))
        return [] if of_a_shift is None else [cell]

    for email in arrived(episode, len(episode.steps)) or scenario.brief["emails"]:
        title = words.shortened(email["subject"] or email["email_text"] or "(no subject)", 48)
        if (step := steps.get(email["email_id"])) is None:
            fate = email.get("state", "waiting").replace("waiting", "undecided")
            rows.append(
                (title, *("–" for _ in fields), "nobody", fate, *lateness(email["email_id"]))
            )
            continue
        earned = of_a_shift[email["email_id"]].handling if of_a_shift else step.earned
        rows.append(
            (
                link(title, "replay", episode=episode.id, step=step.index + 1),
                *(_answer(step, field) for field in fields),
                episode.actor(step),
                "ungraded" if step.found(UNGRADED) else words.number(earned),
                *lateness(email["email_id"]),
            )
        )
    headings = (
        "Email",
        *map(words.field_title, fields),
        "By",
        "Reward",
        *["Late"] * is_shift(scenario),
    )
    return table(headings, rows, numeric=("Reward", "Late"))


def _answer(step: Step, field: str) -> Markup:
    label = spoken(step.action.get(field, "–"))
    if step.found(f"{field}_right"):
        return tag("span.toned.good", f"✓\u00a0{label}")
    if step.found(f"{field}_wrong"):
        return tag("span.toned.bad", f"✗\u00a0{label}")
    return tag("span", label)
