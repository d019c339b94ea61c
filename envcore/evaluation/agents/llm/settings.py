"""How a model is asked. A run records this in its plan, and none of it is a key."""

import json

from pydantic import Field

from envcore.core.data import Json, parse_json, validated
from envcore.core.prompting import Prompting
from envcore.evaluation.agents.llm.configuration import Api, Endpoint, endpoint_named, model_named

REPLY_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")

_REMOVED = "[key]"


class ModelSettings(Prompting):
    address: str
    api: Api = "auto"
    endpoint_options: Json = Field(default_factory=dict)
    """Fields that the operator adds to every request."""
    options: Json = Field(default_factory=dict)
    """The run's own, which come first. A null takes a field out."""
    changes: tuple[str, ...] = ()
    """What was different when the run was resumed."""

    @property
    def request_options(self) -> Json:
        # The limit on a reply has several names, and the last one that is given counts.
        given = self.endpoint_options | self.options
        limits = [name for name in (*self.endpoint_options, *self.options) if name in REPLY_LIMITS]
        merged = {n: v for n, v in given.items() if n not in limits or n == limits[-1]}
        return {name: value for name, value in merged.items() if value is not None}

    def as_sent(self, endpoint: Endpoint) -> Json:
        """The options, with any key that had to be left out of the record."""
        current = endpoint.options or {}
        return {
            name: current.get(name, value) if _REMOVED in json.dumps(value) else value
            for name, value in self.request_options.items()
        }


def settings_for(agent: str, **chosen: object) -> ModelSettings:
    """What is not chosen is the endpoint's."""
    endpoint = endpoint_named(model_named(agent).endpoint)
    usual = endpoint.entry.model_dump(include={"api", "style", "compact"})
    usual |= {"address": endpoint.address, "endpoint_options": endpoint.options or {}}
    given = {name: value for name, value in chosen.items() if value is not None}
    return _without_keys(usual | given, endpoint)


def on_resuming(agent: str, recorded: ModelSettings, options: Json) -> ModelSettings:
    """The prompt stays. Request options may change: raising a limit is how a run is mended."""
    endpoint = endpoint_named(model_named(agent).endpoint)
    now = {"address": endpoint.address, "options": recorded.options | options}
    now |= {} if endpoint.options is None else {"endpoint_options": endpoint.options}
    resumed = _without_keys(recorded.model_dump() | now, endpoint)
    before, after = ({"address": one.address, **one.request_options} for one in (recorded, resumed))
    changes = (
        f"{name} from {_shown(before.get(name))} to {_shown(after.get(name))}"
        for name in before | after
        if before.get(name) != after.get(name)
    )
    return resumed.model_copy(update={"changes": (*recorded.changes, *changes)})


def without_secrets(text: str, endpoint: Endpoint) -> str:
    for secret in endpoint.secrets():
        text = text.replace(secret, _REMOVED)
    return text


def _without_keys(fields: Json, endpoint: Endpoint) -> ModelSettings:
    return validated(ModelSettings, parse_json(without_secrets(json.dumps(fields), endpoint)))


def _shown(value: object) -> str:
    return "unset" if value is None else json.dumps(value, ensure_ascii=False)
