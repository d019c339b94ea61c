"""Small things that many tests need."""

from pathlib import Path

import pytest

from envcore.inbox.builtin import built_in_mail
from envcore.inbox.models import LABELS

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = ROOT.parent / "shared" / "samples"
needs_samples = pytest.mark.skipif(
    not SAMPLES.is_dir(), reason="The public sample files are not in ../shared/samples."
)

ANSWER = {
    "category": "support",
    "priority": "medium",
    "department": "support_team",
    "action": "reply",
}


def gold_for(observation):
    email = built_in_mail().find(observation["current_email"]["email_id"])
    return {field: email[field] for field in LABELS}


def built_in_email(**wanted):
    emails = built_in_mail().by_id.values()
    return next(e for e in emails if all(e[field] == value for field, value in wanted.items()))
