"""Small things that many tests need."""

import os
from pathlib import Path

import pytest

from envcore.envs.email.builtin import built_in_mail
from envcore.envs.email.files.collection import import_mail
from envcore.envs.email.models import LABELS
from envcore.evaluation.agents.autoplay import play_on
from envcore.evaluation.agents.callables import BuiltInPlayer
from envcore.formats.inputs.sources import Source

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = ROOT.parent / "shared" / "samples"
needs_samples = pytest.mark.skipif(
    not SAMPLES.is_dir(), reason="The public sample files are not in ../shared/samples."
)
THOROUGH = bool(os.environ.get("THOROUGH"))
"""Sweeps over seeds and tools take a sample unless this is set."""
on_both_databases = pytest.mark.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)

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


def take_steps(service, episode_id, agent, expected, limit=None):
    """Let a built-in agent play on from step count `expected`, for `limit` steps or to the end."""

    def has_had_its_turns():
        return limit is not None and len(service.episode(episode_id).steps) >= expected + limit

    return play_on(service, episode_id, BuiltInPlayer(agent), has_had_its_turns)


def without_gold(service, **options):
    """A new episode on imported mail that nobody has labelled."""
    if not service.store.collections.find("email", "unlabelled"):
        rows = "".join(f"Question {n},Where is parcel {n}?\n" for n in range(6))
        source = Source.of_bytes("mail.csv", f"subject,body\n{rows}".encode())
        import_mail(service.store, [source], "unlabelled")
    return service.start("email", {"collection": "unlabelled", **options}, "agent")


def holds(now, then):
    """A later release may add fields, and may lose or change none."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then
