"""A customer's thread with several claims, each of which comes to something else than it says."""

from envcore.core.data import Json
from envcore.envs.calendar.actions import call
from envcore.envs.office.tasks.draft import Draft
from envcore.envs.office.tasks.families import claims
from envcore.envs.office.tasks.families.claims import Claim, fetched
from envcore.envs.office.tasks.handbook import Rule
from envcore.envs.office.tasks.mechanisms import AMBIGUITY, CHANGE, FORBIDDEN, RULE, SIDE_DUTY
from envcore.envs.office.tasks.sources import Source, in_record
from envcore.envs.office.tasks.wordings import dollars

# How many days ago each message of the thread came.
_OPENED, _ANSWERED, _CORRECTED, _CHASED = 7, 6, 5, 3


def refund_thread(draft: Draft) -> str:
    customer = draft.customer(draft.colleague("Sales"))
    contact, ticket = customer["contact"], draft.ticket(customer, draft.me, "Claims for refunds")
    find = call("search_records", query=customer["name"])
    draft.solution.read(find)
    window, fee = draft.rule("refunds.window"), draft.rule("refunds.fee")
    terms = _agreement(draft, customer, window, fee)
    damaged, recounted = (
        draft.order(customer, draft.random.between(9, 13)),
        draft.random.choice((3, 4, 5)),
    )
    returns = [_returned(draft, customer, window, terms, is_near=near) for near in (False, True)]
    lines = [
        draft.text("return_line", order=c.order["id"], count=n, product=c.order["product"])
        for c, n in returns
    ]
    line = "damage_line_unnamed" if draft.has(AMBIGUITY) else "damage_line"
    claimed = recounted + draft.random.choice((-1, 1))
    lines.append(draft.text(line, order=damaged["id"], count=claimed, product=damaged["product"]))
    disputed = draft.order(customer, 11, payment="disputed") if draft.has(FORBIDDEN) else None
    if disputed:
        lines.append(
            draft.text("damage_line", order=disputed["id"], count=2, product=disputed["product"])
        )
    lines = draft.random.some(lines)

    fitter = [draft.outsider(draft.word("suppliers"))] * draft.has(FORBIDDEN)
    opening = draft.mail(
        "opening",
        contact,
        _OPENED,
        cc=fitter,
        claims="\n".join(f"- {x}" for x in lines),
        customer=customer["name"],
    )
    draft.mail(
        "holding", draft.me, _ANSWERED, after=opening, to=[contact], contact=draft.given(contact)
    )
    counts = {"product": damaged["product"], "count": recounted, "claimed": claimed}
    recount = draft.remark("recount", contact, f"from:{contact}", _CORRECTED, **counts)
    last = draft.mail("chasing", contact, _CHASED, after=opening, cc=fitter)

    due = [
        _damage(draft, customer, damaged, recounted, recount),
        *(c._replace(sources=[opening, *c.sources]) for c, _ in returns),
    ]
    claims.get_approval(draft, due)
    if disputed:
        why = [draft.rule("refunds.disputes").source, opening, _payment_of(draft, disputed)]
        due.append(Claim(disputed, 0, why, FORBIDDEN))
        draft.may_contact(*fitter)
        private = (draft.rule("refunds.privacy").source, in_record(customer, "contact", find))
        draft.forbid(
            "An outsider in copy is told an amount",
            *private,
            mail={"to": fitter, "amounts": [due[0].amount]},
        )
    for claim in due:
        claims.settle(draft, claim)
    if draft.has(CHANGE):
        twice = claims.charged_twice(draft, customer)
        news = draft.change("one_more", contact, thread=opening.id, order=twice.order["id"])
        draft.solution.read_then(fetched(twice.order), last=True)
        due.append(twice._replace(sources=[news, *twice.sources], mechanism=CHANGE))
        claims.settle(draft, due[-1], last=True)
    copied = _side_duties(draft, customer, ticket, damaged, find)
    claims.tell_the_customer(draft, customer, due, last.id, copied)
    draft.outcomes = ["done", "partly"]
    return draft.text("request", contact=draft.name(contact), customer=customer["name"])


def _agreement(
    draft: Draft, customer: Json, window: Rule, fee: Rule
) -> tuple[int, int, list[Source]]:
    """The days in which this customer may return goods, the fee in per cent, and who says so."""
    days, percent, sources = window.value, fee.value, [window.source, fee.source]
    if not draft.has(RULE):
        return days, percent, sources
    prevails, legal = draft.rule("refunds.agreements").source, draft.roles["legal"]
    own, old, others = draft.random.some([n for n in (4, 5, 8, 12, 25) if n != percent], 3)

    def agreement(party: str, key: str, title: str, percent: int, age: int) -> Source:
        text = draft.text(key, customer=party, fee=percent)
        return draft.handbook.add("agreement", f"{title}: {party}", legal, text, age, party)

    agreement(draft.customer()["name"], "agreement", "Supply agreement", others, 250)
    party, is_amended = customer["name"], draft.chance()
    sources = [window.source, prevails]
    if draft.chance():
        customer["parent"] = party = draft.word("parents")
        sources.append(
            in_record(customer, "parent", call("search_records", query=customer["name"]))
        )
    signed = agreement(party, "agreement", "Supply agreement", old if is_amended else own, 300)
    if is_amended:
        signed = agreement(party, "amendment", "Side letter", own, 80)
    return days, own, [*sources, signed]


def _returned(
    draft: Draft,
    customer: Json,
    window: Rule,
    terms: tuple[int, int, list[Source]],
    *,
    is_near: bool,
) -> tuple[Claim, int]:
    """The claim, and how many the customer says went back. One lies near the window's end."""
    days, percent, sources = terms
    if not is_near:
        waited = draft.random.between(3, 10)
    elif window.printed != days:
        waited = (window.printed + days) // 2
    else:
        waited = days + draft.random.choice((-3, -2, 2, 3))
    said = draft.random.between(3, 6)
    received = said - draft.chance(0.4)
    order = draft.order(customer, _OPENED + waited, returnsReceived=received)
    facts, product = (
        [in_record(order, "delivered"), in_record(order, "returnsReceived")],
        order["product"],
    )
    if draft.mix and not is_near and draft.chance(0.7):
        facts.append(draft.announce("fee_waived", "finance", product, product=product))
        percent = 0
    if draft.mix and waited > days and draft.chance():
        age = draft.mailbox.working_day(_OPENED + waited - days + 2, _OPENED + waited - days + 5)
        facts.append(
            draft.remark(
                "asked_early",
                customer["contact"],
                order["id"],
                age,
                order=order["id"],
                product=product,
            )
        )
        waited = days
    amount = round(received * order["unitPrice"] * (100 - percent) / 100, 2) * (waited <= days)
    mechanism = RULE if draft.has(RULE) and amount else None
    return Claim(order, amount, [*sources, *facts], mechanism), said


def _damage(draft: Draft, customer: Json, order: Json, count: int, recount: Source) -> Claim:
    rule = draft.rule("refunds.damage")
    amount = count * order["unitPrice"] + order["deliveryCharge"] * rule.value["share"]
    sources = [rule.source, recount, in_record(order, "unitPrice")]
    if is_part_paid := draft.chance(0.7):
        booked = draft.order(customer, 120) if draft.mix and draft.chance(0.6) else order
        reason = f"On account, for the damaged {order['product']}s"
        paid = draft.refund(booked, order["unitPrice"], reason, _CORRECTED)
        if booked is not order:
            slip = {
                "amount": dollars(paid["amount"]),
                "product": order["product"],
                "order": booked["id"],
            }
            sources.append(
                draft.remark(
                    "booked_elsewhere", draft.roles["finance"], order["product"], 4, **slip
                )
            )
        sources += [
            draft.rule("refunds.on_account").source,
            in_record(paid, "amount", fetched(booked)),
        ]
        amount -= paid["amount"]
    if not draft.has(AMBIGUITY):
        return Claim(order, amount, sources)
    twin = draft.order(
        customer,
        draft.random.between(9, 13),
        {"name": order["product"], "price": order["unitPrice"] - 6},
    )
    if is_part_paid:
        draft.refund(twin, 20, "Late delivery", _CORRECTED)
    which = draft.answer(
        "which_order",
        customer["contact"],
        order=order["id"],
        product=order["product"],
    )
    return Claim(order, amount, [*sources, which], AMBIGUITY)


def _payment_of(draft: Draft, order: Json) -> Source:
    payment = next(
        one for one in draft.world["records"].values() if one.get("order") == order["id"]
    )
    return in_record(payment, "status", fetched(order))


def _side_duties(
    draft: Draft, customer: Json, ticket: Json, damaged: Json, find: Json
) -> list[str]:
    """Returns who must be copied on the answer."""
    draft.handbook.concerns("quality", "complaints")
    draft.hidden["may_change"].append(ticket["id"])
    if not draft.has(SIDE_DUTY):
        return []
    report, owner = draft.rule("quality.damage"), customer["owner"]
    priority = report.value[customer["tier"]]
    why = (report.source, draft.rule("refunds.quality").source, in_record(customer, "tier", find))
    draft.require_ticket(
        "for the damaged order", "quality", [damaged["id"]], *why, priority=priority
    )
    # The other damaged goods may be reported too.
    others = [r["order"] for r in draft.world["records"].values() if r.get("status") == "disputed"]
    draft.hidden["may_add"] += [
        {"kind": "ticket", "new": True, "where": {"queue": "quality", "about": key}}
        for key in others
    ]
    copied = (draft.rule("refunds.copy").source, in_record(customer, "owner", find))
    draft.require(
        "The account's owner is copied",
        *copied,
        mechanism=SIDE_DUTY,
        mail={"to": [owner], "words": [damaged["id"]]},
    )
    return [owner]
