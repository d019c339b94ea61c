"""Keyword baselines: one written from the built-in guidelines, and one for any label set."""

import re

from envcore.core.data import Json
from envcore.core.labels.label_set import LabelSet, LabelValue
from envcore.envs.email.look_ups import suggested_inputs


def any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})", re.IGNORECASE)


# On a tie the earlier category wins.
_CATEGORIES = {
    "support": any_of(
        "error|broken|not working|won't|can't|cannot|how do|log ?in|printer|reader|till|screen"
        "|deliver|shipp|tracking|offline|update|crash|stuck"
    ),
    "billing": any_of("invoice|charge|refund|payout|payment|billed|billing|tax|statement|overdue"),
    "sales": any_of(
        "quote|demo|pricing|price|upgrade|renew|cancel|discount|resell|interested|opening|plan"
    ),
    "internal": any_of(
        "meeting|office|payroll|expense|laptop|vpn|all-hands|candidate|warehouse|colleague|alert"
    ),
    "spam": any_of(
        "unsubscribe|congratulations|winner|prize|verify your|click|suspended|guarantee|wire"
        "|bank details|gift cards|seo|opt out|limited time|claim|http"
    ),
}
_DEPARTMENTS = {
    "support": "support_team",
    "billing": "finance",
    "sales": "sales_team",
    "internal": "support_team",
    "spam": "ignore",
}
_SERIOUS = any_of("lawyer|attorney|legal|chargeback|breach|exposed|third time|all (our )?sites")
_URGENT = any_of("urgent|asap|immediately|outage|is down|twice|locked out|tomorrow|tonight")
_SETTLED = any_of("no action|no reply|no need|nothing (needed|to do)|out of (the )?office|fyi")
_QUESTION = any_of("how (do|can)|where (do|can)|is there|wondering|curious|question")
_STEM_LENGTH = 5
_HISTORY = any_of("tkt_|ticket|(second|third) time")


def keyword_triage(observation: Json) -> Json:
    email = observation["current_email"]
    text = f"{email['subject']}\n{email['email_text']}"
    category = max(
        _CATEGORIES, key=lambda name: len({hit.lower() for hit in _CATEGORIES[name].findall(text)})
    )
    if category == "spam" or _SETTLED.search(text):
        return _labels(category, "low", "ignore", "archive")

    if _SERIOUS.search(text):
        priority, handling = "high", "escalate"
    elif _URGENT.search(text):
        priority, handling = "high", "forward"
    elif _QUESTION.search(text):
        priority, handling = "low", "reply"
    else:
        priority, handling = "medium", "forward"
    action = _labels(category, priority, _DEPARTMENTS[category], handling)

    inputs = suggested_inputs(email)
    if _HISTORY.search(text):
        tool = "get_user_history"
    elif inputs["lookup_order"]["order_id"]:
        tool = "lookup_order"
    elif category == "billing" and inputs["check_payment"]["account_id"]:
        tool = "check_payment"
    else:
        return action
    return {**action, "use_tool": tool, "tool_input": inputs[tool]}


def by_shared_words(label_set: LabelSet, observation: Json) -> Json:
    """For each field, the value with the largest share of its name in the email."""
    email = observation["current_email"]
    said = _stems(f"{email['subject']} {email['email_text']}")

    def fit(value: LabelValue) -> tuple[float, int]:
        name = _stems(value.name)
        return len(name & said) ** 2 / (len(name) or 1), len(_stems(value.description) & said)

    return {field.name: max(field.values, key=fit).name for field in label_set.fields}


def _stems(text: str) -> set[str]:
    return {word[:_STEM_LENGTH] for word in re.findall(r"[^\W_]+", text.casefold())}


def _labels(category: str, priority: str, department: str, action: str) -> Json:
    return {"category": category, "priority": priority, "department": department, "action": action}
