"""A shift's rewards by the email that they were for, whichever step they were paid in."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from envcore.core.episode import Episode, Step
from envcore.core.rewards.pricing import PricedRules, signature
from envcore.core.rewards.rules import FINISHED, Finding, rounded
from envcore.envs.email.tasks.shift import consequences


@dataclass
class EmailAccount:
    handling: float = 0.0
    """For opening it, looking things up for it, and deciding it."""
    late: float | None = None
    left_behind: float = 0.0
    """Its part of the charge for stopping."""
    mistakes: list[str] = field(default_factory=list)

    @property
    def total(self) -> float:
        return rounded(self.handling + (self.late or 0) + self.left_behind)


def accounts(episode: Episode) -> dict[str, EmailAccount]:
    """By email id. It needs nothing hidden, and so leaves out the charge for stopping."""
    prices, found = PricedRules(episode.rules, episode.scenario.task_id), dict[str, EmailAccount]()
    for step in episode.steps:
        for email_id, finding in _by_email(step):
            if email_id:
                account = found.setdefault(email_id, EmailAccount())
                paid = prices.paid(signature([finding])).earned
                if finding.kind == consequences.LATE:
                    account.late = paid
                else:
                    account.handling = rounded(account.handling + paid)
                    account.mistakes += [finding.kind] * finding.mistake
    return found


def whole_accounts(episode: Episode) -> dict[str, EmailAccount]:
    """With what is charged for the mail that an unfinished shift left, arrived or not."""
    found, hidden = accounts(episode), episode.scenario.hidden
    if not (episode.steps and episode.steps[-1].found(FINISHED)):
        prices = PricedRules(episode.rules, episode.scenario.task_id)
        ids = {plan["position"]: email_id for email_id, plan in hidden["mail"].items()}
        for position, paid in consequences.left_behind(hidden["yardstick"], prices, episode.steps):
            found.setdefault(ids[position], EmailAccount()).left_behind = paid
    return found


def _by_email(step: Step) -> Iterator[tuple[str | None, Finding]]:
    """A finding on lateness or settling names its email by the subject."""
    changed = {key: mail for key, mail in step.changes.get("mail", {}).items() if mail}
    acted_on = (step.changes["desk"]["shift"] or {})["acted_on"]
    others = {
        consequences.LATE: [key for key, mail in changed.items() if mail["overdue"]],
        "settled": [key for key, mail in changed.items() if mail["state"] == "settled"],
    }
    for finding in step.findings:
        if (keys := others.get(finding.kind)) is None:
            yield acted_on, finding
            continue
        named = [key for key in keys if f"“{changed[key]['subject']}”" in finding.reason]
        # The email in hand may have been late already.
        named.sort(key=lambda key: key == acted_on)
        yield (keys.pop(keys.index(named[0])) if named else None), finding
