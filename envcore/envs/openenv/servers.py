"""Adding a server and testing it, for the command line and the dashboard alike."""

from envcore import registry
from envcore.core import json_schema
from envcore.core.data import Json
from envcore.core.legal_moves import is_refusal
from envcore.envs.openenv.discovery import discover, server_name
from envcore.envs.openenv.success import SuccessRule
from envcore.evaluation.agents.callables import built_in_agent
from envcore.runtime.session import new_engine
from envcore.store.store import Store


def add_server(store: Store, typed_name: str, url: str, success: str | None = None) -> str:
    """Without `success`, a server that is added again keeps its rule. Returns what was done."""
    name = server_name(typed_name)
    rule = store.servers.all().get(name, {}).get("success") if success is None else success.strip()
    if rule:
        SuccessRule.typed(rule)
    about = discover(url, name) | ({"success": rule} if rule else {})
    store.servers.put(name, about)
    env = registry.REMOTE + name
    return f"Added {name}, played {how_played(about)}. It is in Play, and its --env is {env}."


def how_played(about: Json) -> str:
    way = "over plain HTTP, one episode at a time," if "http" in about else "over a WebSocket"
    if about["tools"]:
        return f"{way} with its tools ({len(about['tools'])})"
    has_fields = json_schema.fields(about["action_schema"], about["action_schema"])
    return f"{way} with its action schema" if has_fields else f"{way} with actions written as JSON"


def try_server(store: Store, name: str) -> tuple[bool, str]:
    """A reset and one random step, which are not stored. Whether all was well, and in words."""
    engine = new_engine(registry.REMOTE + server_name(name), {"seed": 0}, store, "python")
    engine.begin(store)
    try:
        step = engine.step(built_in_agent("random", engine.episode.scenario)(engine.observation))
    finally:
        engine.close(clears_away=True)
    if is_refusal(step.observation):
        return False, f"It resets, but refused a random action: {step.findings[0].reason}"
    rule = engine.episode.scenario.brief.get("success")
    paid = "no reward" if step.reward is None else f"a reward of {step.reward:g}"
    said = f"It resets, and took a random action for {paid}."
    if rule and SuccessRule.typed(rule).judge(engine.episode) is None:
        said += (
            f" That reply had nothing to test {rule} on. If the last has not, success is unknown."
        )
    return True, said
