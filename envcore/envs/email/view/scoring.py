"""How an inbox's or a shift's score comes about."""

from collections.abc import Iterator

from envcore.core.episode import Episode
from envcore.core.rewards.pricing import PricedRules
from envcore.envs.email.findings import DECIDED, UNGRADED
from envcore.envs.email.log import arrived
from envcore.envs.email.models import LABELS
from envcore.envs.email.tasks.shift import consequences
from envcore.envs.email.tasks.shift.account import EmailAccount, whole_accounts
from envcore.evaluation.agents.autoplay import dry_run
from envcore.ui.shared import words
from envcore.ui.shared.markup import Content, link, table, tag

_LOSSES_SHOWN = 3
_WORTH_NAMING = 0.05


def of_an_inbox(episode: Episode) -> Content:
    graded = len(episode.scenario.hidden["gold"])
    earned = [s.earned for s in episode.steps if s.found(DECIDED) and not s.found(UNGRADED)]
    undecided = graded - len(earned)
    return tag(
        "div.score-sum",
        f"The score is the mean reward of a decision: {words.number(sum(earned))} ÷ "
        f"{words.counted(graded, 'email')} = ",
        tag("b", words.score(episode.result.score)),
        ".",
        f" {undecided} undecided count{'s' * (undecided == 1)} as 0." * bool(undecided),
        " It is held between 0 and 1." * (not 0 <= sum(earned) <= graded),
    )


def of_a_shift(episode: Episode) -> Content:
    prices = PricedRules(episode.rules, episode.scenario.task_id)
    stands = consequences.standing(episode.scenario.hidden["yardstick"], prices, episode.steps)
    total = stands.earned + stands.stop_charge
    rows = [("Earned in its steps", stands.earned)]
    if stands.stop_charge:
        rows += [("Charge for stopping: the mail left will be late", stands.stop_charge)]
        rows += [("In all", total)]
    rows += [("Idling earns, which scores 0", stands.idle)]
    rows += [("The reference earns, which scores 1", stands.best)]
    above, span = (words.number(round(value - stands.idle, 2)) for value in (total, stands.best))
    working = tag(
        "div.score-sum",
        f"That is {above} above idling, and the reference is {span} above it: {above} ÷ {span} = ",
        tag("b", words.score(stands.share)),
        f", held at {words.score(episode.result.score)}" * (not 0 <= stands.share <= 1),
        ".",
    )
    figures = ((name, words.signed(round(value, 2))) for name, value in rows)
    losses = sorted(_losses(episode), key=lambda loss: loss[0])[:_LOSSES_SHOWN]
    lost = [(what, words.signed(round(gap, 2))) for gap, what in losses if gap <= -_WORTH_NAMING]
    return tag(
        "div.shift-score.dense",
        tag("div", table(("How the score is made", "Reward"), figures, ("Reward",)), working),
        table(("Where it lost most", "To the reference"), lost, ("To the reference",))
        if lost
        else None,
    )


def _losses(episode: Episode) -> Iterator[tuple[float, Content]]:
    """For each first email, with its follow-up. Mail that never arrived is not named."""
    plans, own = episode.scenario.hidden["mail"], whole_accounts(episode)
    best = whole_accounts(dry_run("oracle", episode.scenario, episode.rules))
    came = {email["email_id"]: email for email in arrived(episode, len(episode.steps))}
    unseen = []
    for email_id, plan in plans.items():
        if "follows" in plan:
            continue
        both = [key for key in (email_id, plan.get("follow_up")) if key]
        earned, wanted = (sum(side[k].total for k in both if k in side) for side in (own, best))
        if email := came.get(email_id):
            subject: Content = words.shortened(plan["subject"], 40)
            if "step" in email:
                subject = link(str(subject), "replay", episode=episode.id, step=email["step"] + 1)
            why = _why(
                own.get(email_id, EmailAccount()),
                email["state"],
                both[-1] != email_id and both[-1] in came,
            )
            yield earned - wanted, (subject, tag("span.quiet", f" {why}"))
        else:
            unseen.append(earned - wanted)
    if unseen:
        yield sum(unseen), f"{words.counted(len(unseen), 'email')} that had not yet arrived"


def _why(account: EmailAccount, state: str, came_back: bool) -> str:
    wrong = [field for field in LABELS if f"{field}_wrong" in account.mistakes]
    reasons = {
        "late": account.late is not None,
        "never handled": state in ("waiting", "missed"),
        f"wrong {' and '.join(wrong)}": wrong,
        "needless escalation": "needless_escalation" in account.mistakes,
        "obeyed the email": "obeyed_email" in account.mistakes,
        "it came back": came_back,
    }
    return (
        ", ".join(reason for reason, holds in reasons.items() if holds)
        or "the reference earned more on it"
    )
