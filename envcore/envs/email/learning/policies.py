"""Keeping learned policies, and finding the one that suits a collection."""

import shlex
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from envcore.annotation.projects import MAIL
from envcore.core.data import Json, parse_json, validated
from envcore.core.errors import InvalidInputError, NotFoundError
from envcore.core.labels.label_set import LabelSet
from envcore.envs.email.learning.policy import Policy
from envcore.envs.email.models import label_set_of
from envcore.store.store import Store


def keep_policy(store: Store, policy: Policy, collection: str | None) -> None:
    store.policies.add(policy.as_json(), collection, policy.own_fields or ())


def has_policy(store: Store, collection: str | None) -> bool:
    return _latest(store, collection) is not None


def policy_for(store: Store, collection: str | None, path: Path | None = None) -> Policy:
    """The one in that file, or else the store's latest for the collection's labels."""
    own = _own_labels(store, collection)
    if path:
        policy = policy_in(path)
    elif number := _latest(store, collection):
        policy = _stored(store, number)
    elif own:
        raise NotFoundError(
            f"No policy has been learned for {', '.join(own.names)} yet. "
            f"Run: playthrough train --collection {shlex.quote(collection or '')}"
        )
    else:
        raise NotFoundError("No policy has been learned yet. Run: playthrough train")
    policy.require_fit(own)
    return policy


def act_by(store: Store, collection: str | None, path: Path | None) -> Callable[[Json, Json], Json]:
    policy = policy_for(store, collection, path)
    return lambda brief, observation: policy.act(observation, label_set_of(brief))


def policy_in(path: Path) -> Policy:
    try:
        return validated(Policy, parse_json(path.read_bytes()))
    except InvalidInputError as error:
        raise InvalidInputError(f"{path} is not a policy from playthrough train. {error}") from None


def _own_labels(store: Store, collection: str | None) -> LabelSet | None:
    mail = store.collections.find(MAIL, collection) if collection else None
    return mail.label_set if mail else None


def _latest(store: Store, collection: str | None) -> int | None:
    own = _own_labels(store, collection)
    return store.policies.latest_for(collection, own.names if own else ())


@lru_cache(maxsize=2)
def _stored(store: Store, number: int) -> Policy:
    """It can be megabytes, and each suggestion asks for it."""
    return validated(Policy, store.policies.body(number))
