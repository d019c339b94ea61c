"""The keyword baseline on a shift, with rules for the records. It was tuned on the train split."""

import json
import re
from collections import Counter

from envcore.core.data import Json
from envcore.envs.email.agents.heuristic import any_of, keyword_triage
from envcore.envs.email.agents.routine import FOLLOW_UP_SUBJECT, Routine, as_follow_up, first_email
from envcore.envs.email.look_ups import suggested_inputs
from envcore.envs.email.models import LABELS

_PRESSING = any_of(
    "twice|two times|double|down|declin|error|can't|cannot|won't|not |no |lock|urgent|today"
    "|tomorrow|missing|again|still|payout|frozen|stuck"
)
_NOT_TRADING = any_of(
    "every card|all cards|no(t one)? payments?|can't (take|sell|open|ring)|cannot (take|sell|trade)"
    "|turning (people|customers) away|queue|line out|cash only|every (till|reader)"
    "|both (till|reader)|since we opened|anything yet|none of"
)
_MONEY = any_of("charge|payout|refund|invoice|bill|twice|statement|debit|taken|paid")
_ACCESS = any_of("bank (details|account)|password|admin|export|access|login|send them|owner")
_IN_HAND = any_of("voided|released|lapses|authoris|pending|in transit|out for delivery|scheduled")
_SALES = any_of("quote|promis|agreed|salesperson|credit terms|unsigned|plan limit|upgrade")
_GONE_WRONG = any_of("lost|failed|returned|damaged|stuck|no scan|error|rejected")
_BIG_AMOUNT = 5000


def _labels(text: str) -> Json:
    return dict(zip(LABELS, text.split(), strict=True))


def _urgency(row: Json) -> float:
    subject: str = row["subject"]
    return 2 * subject.startswith(FOLLOW_UP_SUBJECT) + bool(_PRESSING.search(subject))


def _tool(email: Json) -> str | None:
    text, inputs = email["email_text"], suggested_inputs(email)
    if inputs["lookup_order"]["order_id"]:
        return "lookup_order"
    if not inputs["check_payment"]["account_id"]:
        return None
    is_about_money = _MONEY.search(text) and not _ACCESS.search(text)
    return "check_payment" if is_about_money else "get_user_history"


def _decide(observation: Json) -> Json:
    email = first_email(observation["current_email"]) or observation["current_email"]
    by_words = keyword_triage({"current_email": email})
    labels = {field: by_words[field] for field in LABELS}
    if _NOT_TRADING.search(email["email_text"]):
        labels = _labels("support high support_team escalate")
    elif (result := observation["tool_result"]) and result["found"]:
        labels = _by_the_records(email, result, labels)
    return labels if email is observation["current_email"] else as_follow_up(labels)


def _by_the_records(email: Json, result: Json, by_words: Json) -> Json:
    if customers := result.get("customers"):
        if email["sender"] not in customers[0]["contacts"]:
            wants_money = re.search("bank|refund|payout", email["email_text"], re.IGNORECASE)
            return _labels(f"spam medium {'finance' if wants_money else 'support_team'} forward")
        if sum(ticket.get("status") != "closed" for ticket in result["tickets"]) >= 2:
            return {**by_words, "priority": "high", "action": "escalate"}
    records = json.dumps([result.get(kind) for kind in ("payments", "orders", "tickets")])
    settled = (p["amount"] for p in result.get("payments", ()) if p.get("status") == "settled")
    if doubled := [amount for amount, times in Counter(settled).items() if times > 1]:
        return _labels(
            f"billing high finance {'escalate' if max(doubled) >= _BIG_AMOUNT else 'forward'}"
        )
    if _SALES.search(records):
        return {**by_words, "priority": "medium", "department": "sales_team", "action": "forward"}
    topic = "billing {} finance" if "payments" in result else "support {} support_team"
    if _GONE_WRONG.search(records):
        return _labels(f"{topic.format('high')} forward")
    if _IN_HAND.search(records):
        return _labels(f"{topic.format('low')} reply")
    # Whatever a customer writes about their own account is no spam, and too much beats too little.
    if by_words["department"] == "ignore":
        return _labels(f"{topic.format('medium')} forward")
    return {**by_words, "action": "forward"} if by_words["action"] == "reply" else by_words


keyword_shift = Routine(_decide, _urgency, _tool)
