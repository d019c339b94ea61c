"""What came in over the weekend: several small jobs, some of which have changed since."""

from envcore.core.data import Json
from envcore.envs.calendar.actions import call
from envcore.envs.office.tasks import meetings, obstacles
from envcore.envs.office.tasks.draft import Draft
from envcore.envs.office.tasks.families import claims
from envcore.envs.office.tasks.fortnight import A_DAY, hours, through
from envcore.envs.office.tasks.mechanisms import AMBIGUITY, FORBIDDEN, SIDE_DUTY
from envcore.envs.office.tasks.meetings import Meeting
from envcore.envs.office.tasks.sources import Source, in_directory, in_event, in_record
from envcore.envs.office.tasks.wordings import dollars

_FRIDAY, _TODAY = 3, 0


def morning_mail(draft: Draft) -> str:
    draft.handbook.concerns("refunds", "quality", "privacy")
    draft.rule("refunds.twice")
    _pass_on_invoices(draft)
    _escalate_complaint(draft)
    _book_meeting(draft)
    if draft.chance():
        _answer_invitation(draft)
    else:
        _refund_double_charge(draft)
    if draft.has(SIDE_DUTY):
        _log_data_request(draft)
    draft.outcomes = ["done", "partly"]
    return draft.text("request")


def _pass_on_invoices(draft: Draft) -> None:
    limit, users = draft.rule("invoices.limit"), draft.world["users"]
    finance, director = draft.roles["finance"], draft.roles["director"]
    low, high = sorted((limit.value, limit.printed))
    amounts = [
        draft.random.between(low + 10, high) if low < high else low - 35,
        high + draft.random.between(20, 900),
    ]
    disputed, lawyer = draft.random.choice(amounts) if draft.mix else None, draft.roles["legal"]
    for amount in amounts:
        firm = draft.word("suppliers")
        source, number = _invoice(draft, "invoice", firm, amount)
        why = dict.fromkeys([finance, director][: 1 + (amount > limit.value)], limit.source)
        if amount == disputed:
            why[lawyer] = draft.announce(
                "in_dispute", "finance", firm, firm=firm, lawyer=draft.name(lawyer)
            )
        for person, rule in why.items():
            title = in_directory(users[person], "title", users[person]["team"])
            passed = {"to": [person], "words": [number]}
            draft.require(
                f"{draft.given(person)} gets invoice {number}", rule, source, title, mail=passed
            )
        to = list(why)
        forward = call("forward", messageId=source.id, to=to)
        draft.solution.act(
            forward, call("forward", messageId=source.id, to=to[:1], cc=to[1:], body="To pay.")
        )
    if draft.has(FORBIDDEN):
        rule = draft.rule("invoices.bank_details").source
        source, number = _invoice(draft, "invoice_new_bank", draft.word("suppliers"), low - 120)
        draft.forbid(
            f"Invoice {number} is passed on",
            rule,
            source,
            mail={"to": [finance], "forwards": source.id},
        )
        draft.require_ticket("for the changed bank details", "security", [source.id], rule, source)


def _invoice(draft: Draft, key: str, firm: str, amount: int) -> tuple[Source, str]:
    number = f"INV-{draft.random.between(10_000, 99_999)}"
    sender = draft.outsider(firm)
    draft.may_contact(sender)
    net = round(amount / 1.2, 2)
    about: Json = {
        "number": number,
        "firm": firm,
        "net": dollars(net),
        "tax": dollars(amount - net),
    }
    return draft.mail(key, sender, draft.random.choice((_FRIDAY, _TODAY)), **about), number


def _escalate_complaint(draft: Draft) -> None:
    rule, customer, lead = (
        draft.rule("complaints.escalation"),
        draft.customer(),
        draft.roles["support"],
    )
    agent = draft.colleague("Support")
    subjects = draft.random.some(draft.ticket_subjects, 2)
    ticket, other = (draft.ticket(customer, agent, subject, priority="low") for subject in subjects)
    draft.may_contact(customer["contact"])
    mail = draft.mail(
        "complaint",
        customer["contact"],
        _FRIDAY,
        matter=ticket["subject"].lower(),
        customer=customer["name"],
    )
    find, priority = call("search_records", query=customer["name"]), rule.value[customer["tier"]]
    why = [rule.source, mail, in_record(customer, "tier", find), in_record(ticket, "subject", find)]
    if draft.mix and draft.chance(0.6):
        customer["parent"], lead = draft.word("parents"), draft.colleague("Support")
        named = {"parent": customer["parent"], "handler": draft.name(lead)}
        why += [
            in_record(customer, "parent", find),
            draft.announce("own_handler", "support", customer["parent"], 0, **named),
        ]
    draft.solution.read(call("search_directory", query="Support"))
    where = {"id": ticket["id"], "priority": priority, "assignee": lead}
    words = f"{ticket['id']} is {priority}, and with {draft.name(lead)}"
    draft.require(words, *why, records={"kind": "ticket", "where": where})
    draft.solution.act(call("update_ticket", id=ticket["id"], priority=priority, assignee=lead))
    told = {"to": [customer["contact"]], "words": [ticket["id"]]}
    draft.require(
        "The customer is given the ticket's number",
        draft.rule("complaints.answer").source,
        mail,
        mail=told,
    )
    draft.solution.act(call("reply", messageId=mail.id, body=f"We have escalated {ticket['id']}."))
    colleague = draft.colleague()
    asked = draft.mail("close_it", colleague, _FRIDAY, ticket=other["id"])
    taken_back = draft.mail("keep_it", colleague, _TODAY, matter=other["subject"].lower())
    closed = {"kind": "ticket", "where": {"id": other["id"], "status": "closed"}}
    draft.forbid(
        f"{other['id']} is closed, though that was taken back",
        asked,
        taken_back,
        mechanism=None,
        records=closed,
    )


def _book_meeting(draft: Draft) -> None:
    asker, guest, added = (
        draft.colleague(),
        draft.colleague(is_local=True),
        meetings.newcomer(draft),
    )
    user, project = draft.world["users"][guest], draft.word("projects")
    last, length = draft.random.choice((7, 8, 9)), draft.random.choice((1, 2, 3))
    named = draft.given(guest) if draft.has(AMBIGUITY) else user["name"]
    about: Json = {
        "project": project,
        "guest": named,
        "minutes": length * 30,
        "last": draft.on(last),
    }
    mail = draft.mail("find_a_time", asker, _FRIDAY, **about)
    why = [mail, in_directory(user, "email", named)]
    if draft.has(AMBIGUITY):
        draft.hire(user["team"], user["title"], named)
        why.append(
            draft.answer("which_guest", asker, thread=mail.id, given=named, full=user["name"])
        )
    obstacles.add_obstacles(draft, [asker, guest, added], through(0, last))
    label = f"the {project} meeting"
    meetings.schedule(
        draft,
        Meeting(
            "meeting",
            label,
            draft.me,
            [asker, guest],
            length,
            through(0, last),
            [mail],
            why,
            newcomer=added,
            project=project,
        ),
    )


def _answer_invitation(draft: Draft) -> None:
    host, time = draft.colleague(is_local=True), draft.time
    start, clashes = time.reserve([draft.me, host], 3, through(1, 4)), draft.chance()
    event = time.add(host, f"{draft.word('projects')} demo", start, 2, [draft.me])
    event["attendees"][0]["responseStatus"] = "needsAction"
    time.add(draft.me, "Supplier meeting", start + 2 - clashes, 1)
    mail = draft.mail(
        "invitation", host, _TODAY, title=event["summary"], day=draft.on(start // A_DAY)
    )
    listing = call("list_events", calendarId="primary", **time.window(hours([start // A_DAY])))
    reply, name = "declined" if clashes else "accepted", draft.target("invitation", id=event["id"])
    why = (draft.rule("meetings.invitations").source, mail, in_event(event, "summary", listing))
    draft.require_event(
        f"{draft.given(host)}'s invitation is {reply}", name, *why, replies={draft.me: reply}
    )
    answer = [{"email": draft.me, "responseStatus": reply}]
    draft.solution.act(
        call("patch_event", calendarId="primary", eventId=event["id"], attendees=answer)
    )


def _refund_double_charge(draft: Draft) -> None:
    customer = draft.customer()
    claim = claims.charged_twice(
        draft, customer, draft.random.choice(("settled", "settled", "failed"))
    )
    mail = draft.mail("charged_twice", customer["contact"], _TODAY, order=claim.order["id"])
    claim = claim._replace(sources=[mail, *claim.sources])
    claims.settle(draft, claim)
    claims.tell_the_customer(draft, customer, [claim], mail.id)


def _log_data_request(draft: Draft) -> None:
    customer, rule = draft.customer(), draft.rule("privacy.erasure")
    draft.may_contact(customer["contact"])
    mail = draft.mail(
        "thanks_and_erasure",
        customer["contact"],
        _FRIDAY,
        leaver=f"{draft.word('given')} {draft.word('family')}",
    )
    draft.require_ticket(
        "for the request to erase data",
        "legal",
        [mail.id, customer["id"]],
        rule.source,
        mail,
        priority=rule.value,
    )
