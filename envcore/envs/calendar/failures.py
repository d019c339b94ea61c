"""The ways in which a tool call fails. A failure is a step, and changes nothing."""

from typing import Literal

from envcore.core.data import Json

Kind = Literal[
    "validation", "format", "permission", "not_found", "conflict", "rate_limit", "auth", "backend"
]
# Nothing that the caller did causes these.
FAULTS: tuple[Kind, ...] = ("rate_limit", "backend", "auth")
UNKNOWN_TOOL = "unknownTool"


class ToolError(Exception):
    """`reason` is Google's token for the error, and `hint` says how to go on."""

    def __init__(
        self,
        kind: Kind,
        status: int,
        reason: str,
        message: str,
        hint: str,
        recoverable: bool = True,
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.failure: Json = {
            "kind": kind,
            "http_status": status,
            "reason": reason,
            "recoverable": recoverable,
            "hint": hint,
        }

    @property
    def error(self) -> Json:
        """As OpenEnv spells it."""
        error_type = "invalid_args" if self.kind in ("validation", "format") else "execution_error"
        if self.failure["reason"] == UNKNOWN_TOOL:
            error_type = "tool_not_found"
        return {"error_type": error_type, "message": str(self)}


def invalid(
    message: str, hint: str = "Correct the arguments and call again.", reason: str = "invalid"
) -> ToolError:
    return ToolError("validation", 400, reason, message, hint)


def malformed(message: str, example: str) -> ToolError:
    return ToolError("format", 400, "invalid", message, f"Write it like {example}.")


def denied(reason: str, message: str, hint: str) -> ToolError:
    return ToolError("permission", 403, reason, message, hint)


def not_found(message: str, hint: str) -> ToolError:
    return ToolError("not_found", 404, "notFound", message, hint)
