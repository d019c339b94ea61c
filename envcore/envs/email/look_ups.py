"""The three look-up tools, which read the scenario's records."""

import re
from collections.abc import Mapping, Sequence

from envcore.core.data import Json

Records = Mapping[str, Sequence[Json]]

# The inputs that each tool takes, the usual one first.
INPUTS = {
    "lookup_order": ("order_id", "account_id"),
    "check_payment": ("account_id", "payment_id"),
    "get_user_history": ("user_id", "account_id", "email"),
}
_READS = {"lookup_order": "orders", "check_payment": "payments", "get_user_history": "customers"}
_ORDER_ID = re.compile(r"\bord_\w+", re.IGNORECASE)
_ACCOUNT_ID = re.compile(r"\bacct_\w+", re.IGNORECASE)


def use_tool(records: Records, tool: str, tool_input: Json) -> Json:
    kind, inputs = _READS[tool], INPUTS[tool]
    given = {name: tool_input[name] for name in inputs if tool_input.get(name) not in (None, "")}
    if not given:
        return {"tool": tool, "found": False, "message": f"Give {' or '.join(inputs)}."}
    # Of several ids the most specific one counts, and an account's id is the least specific.
    name = min(given, key=lambda name: name == "account_id")
    wanted = _comparable(given[name])
    matches = [record for record in records[kind] if wanted in _ids(record, name)]
    result = {"tool": tool, "found": bool(matches), name: given[name]}
    if not matches:
        return {**result, "message": f"No {kind} are on record for that id."}
    result[kind] = matches
    if kind == "customers":
        accounts = [customer.get("account_id") for customer in matches]
        result["tickets"] = [t for t in records["tickets"] if t.get("account_id") in accounts]
    return result


def suggested_inputs(email: Json) -> dict[str, Json]:
    """For each tool, the input that the email itself offers; blank where it offers none."""
    text = f"{email['subject']}\n{email['email_text']}"
    order, account = _ORDER_ID.search(text), _ACCOUNT_ID.search(text)
    return {
        "lookup_order": {"order_id": order[0] if order else ""},
        "check_payment": {"account_id": account[0] if account else ""},
        "get_user_history": {"user_id": account[0] if account else email["sender"]},
    }


def _ids(record: Json, name: str) -> list[str]:
    ids = [record.get(name)]
    if name in ("user_id", "email"):
        contacts = record.get("contacts")
        ids += [record.get("account_id"), *(contacts if isinstance(contacts, dict | list) else ())]
    return [_comparable(value) for value in ids if value is not None]


def _comparable(value: object) -> str:
    return str(value).strip().lower()
