"""A shift as a mail client with a clock: the queue, what is done, and the open message."""

from markupsafe import Markup

from envcore.core.data import Json
from envcore.core.episode import Episode, Step
from envcore.envs.email.log import arrived, email_of
from envcore.envs.email.tasks.shift import timing
from envcore.envs.email.tasks.shift.account import EmailAccount, accounts
from envcore.envs.email.tasks.shift.consequences import LATE
from envcore.envs.email.tasks.shift.timing import DEADLINES, time_of_day
from envcore.envs.email.view.answers import outcome_chip
from envcore.envs.email.view.mailbox import message
from envcore.ui.shared import words
from envcore.ui.shared.markup import Content, chip, link, tag

TIPS = (
    "Pick an email with ↑ and ↓ and open it with →, or click it.",
    "Choose its labels with the keys shown, and press Enter.",
    "The clock moves only when you act. Urgent mail has the nearest deadline, so take it first.",
    "What a sender says may be wrong. Choose a tool and press L to see the record.",
    "Mail that you miss or mishandle comes back. G opens the guidelines.",
)


def queue_and_email(episode: Episode, count: int, *, in_replay: bool = False) -> Markup:
    """After `count` steps. Replay keeps the email that the last of them acted on in view."""
    step = episode.steps[count - 1] if in_replay and count <= len(episode.steps) else None
    count = min(count, len(episode.steps))
    progress, mail = episode.world_after(count)["desk"]["shift"], arrived(episode, count)
    shown_id = (
        (email_of(episode.scenario, step) or {}).get("email_id") if step else progress["open"]
    )
    waiting = [email for email in mail if email["state"] == "waiting"]
    done = sorted((e for e in mail if e["state"] != "waiting"), key=lambda email: -email["step"])
    shown = next((email for email in mail if email["email_id"] == shown_id), None)
    # Replay's list does not scroll by itself, so the email on show comes first.
    listed = sorted((*waiting, *done), key=lambda email: in_replay and email is not shown)
    paid = accounts(episode.model_copy(update={"steps": episode.steps[:count]}))
    rows = (
        _row(episode, email, paid, progress["clock"], count, is_shown=email["email_id"] == shown_id)
        for email in listed
    )
    counts = tag("span.quiet", f"{len(waiting)} waiting, {len(done)} done")
    clock = tag("div.shift-clock", tag("b", time_of_day(progress["clock"])), counts)
    pane = _pane(episode, shown, in_replay=in_replay) if shown else _nothing_open(waiting)
    parts = tag("div.mail-list", clock, rows, tabindex="0"), tag("div.message", pane, tabindex="0")
    return tag(f"div.mail.shift.{'short' * in_replay}", parts)


def lateness(step: Step) -> Content:
    """It is charged in whichever step the deadline passes, and is not that step's own."""
    late = [found.reason for found in step.findings if found.kind == LATE]
    return tag("div.notice.warn", tag("b", "Meanwhile: "), " ".join(late)) if late else None


def arrivals(step: Step) -> Content:
    """Only an email's first record has it waiting, unread and on time."""
    new = (mail for mail in _changed(step).values() if mail and _is_fresh(mail))
    return [tag("div.quiet.clipped", tag("b", "Arrived: "), mail["subject"]) for mail in new]


def _changed(step: Step) -> dict[str, Json | None]:
    return step.changes.get("mail", {})


def _is_fresh(mail: Json) -> bool:
    return mail["state"] == "waiting" and not mail["overdue"] and "email_text" not in mail


def _row(
    episode: Episode,
    email: Json,
    paid: dict[str, EmailAccount],
    clock: int,
    count: int,
    *,
    is_shown: bool,
) -> Markup:
    mark: Content = None
    is_waiting, account = email["state"] == "waiting", paid.get(email["email_id"], EmailAccount())
    if email["state"] == "decided":
        mark = outcome_chip(episode.steps[email["step"]], account.handling)
    elif not is_waiting:
        mark = chip(email["state"], "good" if email["state"] == "settled" else "bad")
    elif email["overdue"]:
        mark = chip("overdue", "bad")
    elif email["cause"]:
        mark = chip("follow-up", "warn")
    elif count and _is_fresh(email) and email["email_id"] in _changed(episode.steps[count - 1]):
        mark = chip("new", "accent")
    if account.late:
        late = chip(f"late {words.signed(account.late)}", "bad")
        mark = late if is_waiting else (mark, late)
    due = _due(episode, email)
    when = f"due {due}" if due else f"{clock - email['arrived']} min"
    sender = tag("span.clipped", email["sender_name"] or email["sender"])
    return tag(
        f"div.mail-item.{'current' * is_shown}.{'decided' * (not is_waiting)}",
        tag("div.mail-from", sender, mark, tag("span.quiet", when) if is_waiting else None),
        tag("div.quiet.clipped", email["subject"]),
        **({"data-open": email["email_id"]} if is_waiting else {}),
    )


def _due(episode: Episode, email: Json) -> str | None:
    """A deadline would give the priority away, so it is known only once the shift has ended."""
    within = episode.scenario.hidden.get("mail", {}).get(email["email_id"], {}).get("within")
    return time_of_day(email["arrived"] + within) if within else None


def _pane(episode: Episode, email: Json, *, in_replay: bool) -> Content:
    subject, sender, *rest = message(email, email["results"])
    came = f"Arrived {time_of_day(email['arrived'])}. "
    if due := _due(episode, email):
        deadline = f"Due {due}."
    elif "mail" in episode.scenario.hidden:
        deadline = "It needs nobody, so it has no deadline."
    else:
        deadline = _ladder(email["arrived"])
    return (
        subject,
        sender,
        tag("div.quiet", came, deadline),
        _cause(episode, email, in_replay),
        rest,
    )


def _ladder(minute: int) -> str:
    times = (f"{time_of_day(minute + n)} if {name}" for name, n in DEADLINES["standard"].items())
    return f"Due {', '.join(times)}; sooner for a key account."


def _cause(episode: Episode, email: Json, in_replay: bool) -> Content:
    if not (cause := email["cause"]):
        return None
    number = cause["step"] + 1
    name = f"step {number}"
    step = link(name, "replay", episode=episode.id, step=number) if in_replay else name
    why = (
        "the first email was mishandled in "
        if cause["why"] == "mishandled"
        else "its deadline had passed by "
    )
    return tag("div.lookup.notice.warn", f"It came back because {why}", step, ".")


def _nothing_open(waiting: list[Json]) -> Content:
    if not waiting:
        return tag("p.quiet", "The queue is empty.")
    costs = f"Opening takes {timing.OPENING} minute, a look-up {timing.LOOKING_UP} and a decision"
    return tag("p.quiet", f"No email is open. {costs} {timing.DECIDING}.")
