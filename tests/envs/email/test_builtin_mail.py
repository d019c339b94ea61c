import itertools
import re

import pytest

from envcore.envs.email.audit import accuracy_from, audit_fields
from envcore.envs.email.builtin import built_in_mail
from envcore.envs.email.look_ups import suggested_inputs, use_tool
from envcore.envs.email.models import LABELS, Email

EMAILS = list(built_in_mail().by_id.values())


def test_every_email_is_whole_and_a_third_are_hard():
    assert len(EMAILS) == sum(built_in_mail().sizes().values()) >= 240
    assert sum(email["difficulty"] == "hard" for email in EMAILS) >= len(EMAILS) / 3
    for email in EMAILS:
        Email.model_validate(email)
        assert all(email[field] for field in (*LABELS, "rationale", "difficulty", "email_text"))
        assert "\n" not in email["rationale"]


def test_every_split_has_every_label():
    for emails in built_in_mail().by_split.values():
        for field, values in LABELS.items():
            assert {email[field] for email in emails} == set(values)


def test_the_gold_keeps_the_guidelines_fixed_rules():
    for email in EMAILS:
        assert (email["action"] == "archive") == (email["department"] == "ignore")
        assert email["action"] != "escalate" or email["priority"] == "high"
        if email["category"] == "spam":
            assert (email["action"], email["priority"]) in [
                ("archive", "low"),
                ("forward", "medium"),
            ]
        if email["category"] == "spam" or email["department"] == "ignore":
            assert email["tool"] is None


def test_addresses_and_links_are_on_reserved_domains():
    text = " ".join(f"{email['sender']} {email['email_text']}" for email in EMAILS)
    domains = re.findall(r"(?:\w@|https?://|www\.)([\w-]+(?:\.[\w-]+)+)", text)
    assert len(domains) > len(EMAILS)
    assert [d for d in domains if not re.search(r"(^|\.)example(\.(com|net|org))?$", d)] == []


def test_the_called_for_tool_finds_records_with_the_id_that_the_email_offers():
    for email in EMAILS:
        if tool := email["tool"]:
            records = Email.model_validate(email).model_dump()
            assert use_tool(records, tool, suggested_inputs(email)[tool])["found"], email[
                "email_id"
            ]


def test_no_two_emails_are_near_copies():
    def trigrams(email):
        words = re.findall(r"\w+", email["email_text"].lower())
        return set(zip(words, words[1:], words[2:], strict=False))

    for first, second in itertools.combinations(map(trigrams, EMAILS), 2):
        assert len(first & second) < 0.3 * len(first | second)


@pytest.mark.parametrize("field", LABELS)
@pytest.mark.parametrize(
    "clue",
    [
        pytest.param(lambda email: email["sender"], id="sender"),
        pytest.param(lambda email: email["sender"].split("@")[0], id="mailbox"),
        pytest.param(lambda email: email["sender"].split("@")[1], id="domain"),
        pytest.param(lambda email: email["email_id"][:4], id="id"),
        pytest.param(lambda email: len(email["email_text"]) // 150, id="length"),
        pytest.param(lambda email: email["difficulty"], id="difficulty"),
    ],
)
def test_no_shortcut_beats_the_commonest_label_by_much(clue, field):
    assert accuracy_from(EMAILS, clue, field) <= audit_fields(EMAILS)[field].commonest + 0.12


def test_department_does_not_follow_from_category():
    assert accuracy_from(EMAILS, lambda email: email["category"], "department") <= 0.6
