"""How a plain HTTP server wants its requests, by its /openapi.json."""

from envcore.core import json_schema
from envcore.core.data import Json, object_or_empty, objects_or_empty

SESSION_FIELDS = (
    "session_id",
    "episode_id",
    "env_id",
    "instance_id",
    "x-session-id",
    "x-episode-id",
)


def request_of(document: Json, path: str) -> Json | None:
    """Its `body`, `query` and `header`, each as a schema. None if the path takes no POST."""
    paths = object_or_empty(document.get("paths"))
    if not (operation := object_or_empty(object_or_empty(paths.get(path)).get("post"))):
        return None
    definitions = object_or_empty(object_or_empty(document.get("components")).get("schemas"))
    root: Json = {"$defs": definitions}
    content = object_or_empty(object_or_empty(operation.get("requestBody")).get("content"))
    body = object_or_empty(content.get("application/json")).get("schema")
    request = {"body": standalone(json_schema.resolved(body, root), definitions)}
    parameters = objects_or_empty(operation.get("parameters"))
    for place in ("query", "header"):
        given = [
            parameter
            for parameter in parameters
            if parameter.get("in") == place and isinstance(parameter.get("name"), str)
        ]
        properties = {p["name"]: json_schema.resolved(p.get("schema"), root) for p in given}
        request[place] = {
            "properties": properties,
            "required": [p["name"] for p in given if p.get("required")],
        }
    return request


def standalone(schema: Json, definitions: Json) -> Json:
    """With only the definitions that it uses, and references that lead to them."""
    used: Json = {}

    def moved(node: object) -> object:
        if isinstance(node, list):
            return list(map(moved, node))
        if not isinstance(node, dict):
            return node
        found = {key: moved(part) for key, part in node.items() if key != "$defs"}
        if isinstance(reference := node.get("$ref"), str):
            name = reference.rpartition("/")[2]
            if name not in used:
                used[name] = {}
                used[name] = moved(definitions.get(name, {}))
            found["$ref"] = f"#/$defs/{name}"
        return found

    whole = object_or_empty(moved(schema))
    return whole | ({"$defs": used} if used else {})


def names_in(schema: Json) -> list[str]:
    return list(object_or_empty(schema.get("properties")))


def action_of(step: Json) -> tuple[Json, str | None]:
    """The action's schema, and where it goes: wrapped, flat or query. None if it does not say."""
    body, query = (_without_session(step[place]) for place in ("body", "query"))
    fields = json_schema.fields(body, body)
    inner = fields.get("action", ({}, False))[0]
    others_needed = any(needed for name, (_, needed) in fields.items() if name != "action")
    if inner.get("type") == "object" and not others_needed:
        return standalone(inner, object_or_empty(body.get("$defs"))), "wrapped"
    if fields:
        return body, "flat"
    return ({"type": "object", **query}, "query") if names_in(query) and not body else ({}, None)


def _without_session(schema: Json) -> Json:
    if not names_in(schema):
        return schema
    kept = {k: v for k, v in schema["properties"].items() if k.lower() not in SESSION_FIELDS}
    return {
        **schema,
        "properties": kept,
        "required": [n for n in schema.get("required") or () if n in kept],
    }
