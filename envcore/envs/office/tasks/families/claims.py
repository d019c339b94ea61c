"""Refunds as the handbook has them, for every family in which money goes back."""

from collections.abc import Sequence
from typing import NamedTuple

from envcore.core.data import Json
from envcore.envs.calendar.actions import call
from envcore.envs.office.tasks.draft import Draft
from envcore.envs.office.tasks.solution import WAIT
from envcore.envs.office.tasks.sources import Source, in_record
from envcore.envs.office.tasks.wordings import dollars


class Claim(NamedTuple):
    order: Json
    amount: float
    """What is due, which may be nothing."""
    sources: list[Source]
    mechanism: str | None = None


def fetched(order: Json) -> Json:
    return call("get_record", id=order["id"])


def refunds_on(order: Json, **condition: object) -> Json:
    return {"kind": "refund", "new": True, "where": {"order": order["id"]}, **condition}


def charged_twice(draft: Draft, customer: Json, second: str = "settled") -> Claim:
    """`second` is the second payment's status, or `refunded`."""
    order, rule = draft.order(customer, draft.random.between(8, 25)), draft.rule("refunds.twice")
    again = draft.payment(order, "failed" if second == "failed" else "settled")
    fact = in_record(again, "status", fetched(order))
    if second == "refunded":
        fact = in_record(
            draft.refund(order, order["total"], "Second payment", 3), "amount", fetched(order)
        )
    return Claim(order, order["total"] * (second == "settled"), [rule.source, fact])


def settle(draft: Draft, claim: Claim, *, last: bool = False) -> None:
    key = claim.order["id"]
    if not claim.amount:
        draft.forbid(
            f"{key} is refunded",
            *claim.sources,
            mechanism=claim.mechanism,
            records=refunds_on(claim.order),
        )
        return
    exact = refunds_on(claim.order, total=claim.amount)
    words = f"{dollars(claim.amount)} is refunded on {key}"
    draft.require(words, *claim.sources, mechanism=claim.mechanism, records=exact)
    first, second = (
        call("issue_refund", orderId=key, amount=claim.amount, reason=reason)
        for reason in ("As the handbook says", "Claim")
    )
    draft.solution.act(first, second, last=last)


def get_approval(draft: Draft, claims: Sequence[Claim]) -> None:
    """Call it before the claims are settled. Double charges need none."""
    limit, role = draft.rule("refunds.limit"), draft.rule("refunds.approver")
    approver, answers = draft.roles[role.value["role"]], []
    for claim in claims:
        key, name = claim.order["id"], f"approval_{claim.order['id']}"
        when = {"mail": {"to": [approver], "words": [key]}}
        answer = draft.script("approval", when, approver, name=name, order=key)
        if claim.amount > limit.value:
            answers.append(answer)
            words = f"{draft.given(approver)}'s approval comes before the refund on {key}"
            late = refunds_on(claim.order, after=name)
            draft.require(words, limit.source, role.source, records=late)
    if answers:
        keys = ", ".join(claim.order["id"] for claim in claims if claim.amount > limit.value)
        draft.solution.read(call("search_directory", query=draft.world["users"][approver]["team"]))
        draft.solution.act(
            call(
                "send_mail",
                to=[approver],
                subject="Approval",
                body=f"Please approve refunds on {keys}.",
            )
        )
        draft.solution.act(WAIT)
        draft.solution.read_then(*(read for answer in answers for read in answer.reads))


def tell_the_customer(
    draft: Draft,
    customer: Json,
    claims: Sequence[Claim],
    reply_to: str = "",
    cc: Sequence[str] = (),
) -> None:
    rule, contact = draft.rule("refunds.telling"), customer["contact"]
    draft.may_contact(contact)
    lines = []
    for order, amount, sources, _ in claims:
        told: Json = {"to": [contact], "words": [order["id"]], "amounts": [amount] * bool(amount)}
        draft.require(
            f"The customer is told the result for {order['id']}", rule.source, *sources, mail=told
        )
        lines.append(f"{order['id']}: {f'{dollars(amount)} refunded' if amount else 'no refund'}.")
    body = "\n".join(lines)
    fresh = call("send_mail", to=[contact], cc=list(cc), subject="Your refund", body=body)
    reply = call("reply", messageId=reply_to, cc=list(cc), body=body)
    draft.solution.act(reply if reply_to else fresh, fresh, last=True)
