"""Stand-ins for hosted providers. Each enforces what its documentation says, and knows the answers.

Each is a function of a request, for `ScriptedModel.usually`. It takes two steps in its first reply
where it can, and makes one malformed attempt, at the third.
"""

import json

from tests.scripted_model import fails, says

NO_SIGNATURE = "skip_thought_signature_validator"


class Provider:
    """Plain chat completions, which refuses fields that it does not know."""

    known = frozenset({"role", "content", "tool_calls", "tool_call_id"})

    def __init__(self, calls):
        self.calls, self.refusals = calls, []

    def __call__(self, request):
        refusal = self.check(request)
        self.refusals += [refusal] * bool(refusal)
        return refusal or self.reply(request, self.next_calls(request))

    def check(self, request):
        for message in request["messages"]:
            if unknown := message.keys() - self.known:
                return fails(400, f"property '{unknown.pop()}' is unsupported")
        called = [call["id"] for call in calls_in(request)]
        answered = [m["tool_call_id"] for m in request["messages"] if m["role"] == "tool"]
        return None if called == answered else fails(400, "Each call needs its one result.")

    def done(self, request):
        return len(calls_in(request))

    def next_calls(self, request):
        """None for the malformed attempt."""
        done, last = self.done(request), (request.get("messages") or request["input"])[-1]
        if done == 2 and "That was refused" not in str(last):
            return None
        return self.calls[done : max(done + 1, 2)]

    def reply(self, request, calls):
        return says(None, *calls) if calls else says("Let me think about that.")


def calls_in(request):
    return [call for message in request["messages"] for call in message.get("tool_calls", ())]


class Gemini(Provider):
    """The first call of each reply is signed, and that reply has to come back as it was."""

    def check(self, request):
        position = 0
        for message in request["messages"]:
            if calls := message.get("tool_calls"):
                signed = calls[0].get("extra_content", {}).get("google", {})
                if signed.get("thought_signature") not in (f"signed {position}", NO_SIGNATURE):
                    return 400, [fails(400, "Function call is missing a thought_signature.")[1]]
                position += len(calls)
        return super().check(request)

    def reply(self, request, calls):
        status, body = super().reply(request, calls)
        for call in (body["choices"][0]["message"]["tool_calls"] or [])[:1]:
            call["extra_content"] = {
                "google": {"thought_signature": f"signed {self.done(request)}"}
            }
        return status, body


class DeepSeek(Provider):
    known = Provider.known | {"reasoning_content"}

    def check(self, request):
        if any(
            m["role"] == "assistant" and "reasoning_content" not in m for m in request["messages"]
        ):
            return fails(400, "The `reasoning_content` in the thinking mode must be passed back.")
        return super().check(request)

    def reply(self, request, calls):
        status, body = super().reply(request, calls)
        body["choices"][0]["message"]["reasoning_content"] = f"thought {self.done(request)}"
        return status, body


class GivesReasoningButRefusesIt(Provider):
    def reply(self, request, calls):
        return says(None, *calls or (), reasoning_content="Hm.")


class Groq(Provider):
    def reply(self, request, calls):
        bad = {"code": "tool_use_failed", "failed_generation": "<function=broken{</function>"}
        return says(None, *calls) if calls else fails(400, "Failed to call a function.", **bad)


class WantsMaxCompletionTokens(Provider):
    def check(self, request):
        if "max_tokens" in request:
            told = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
            return fails(400, told, param="max_tokens", code="unsupported_parameter")
        return super().check(request)


class Gpt5(Provider):
    """Tools only through the Responses API, where each call comes back after its reasoning."""

    def check(self, request):
        if request["path"] != "/v1/responses":
            return fails(400, "Function tools are not supported here. Please use /v1/responses.")
        if unknown := request.keys() & {"messages", "max_tokens", "reasoning_effort"}:
            return fails(400, f"Unknown parameter: '{unknown.pop()}'.")
        if any("name" not in tool or tool["strict"] for tool in request["tools"]):
            return fails(400, "Invalid schema for function.")
        ids = [item.get("id") for item in request["input"]]
        for place, item in enumerate(request["input"]):
            if item.get("type") == "reasoning" and "encrypted_content" not in item:
                return fails(404, "Items are not persisted when `store` is set to false.")
            if (
                str(item.get("id")).startswith("fc_")
                and f"rs_{item['id'].split('_')[1]}" not in ids[:place]
            ):
                return fails(400, "A function_call was provided without its required reasoning.")
        called, answered = (
            [item["call_id"] for item in request["input"] if item.get("type") == kind]
            for kind in ("function_call", "function_call_output")
        )
        return None if called == answered else fails(400, "No tool output found.")

    def done(self, request):
        return sum(item.get("type") == "function_call" for item in request["input"])

    def reply(self, request, calls):
        done = self.done(request)
        reasoning = {"type": "reasoning", "id": f"rs_{done}", "summary": [{"text": "Planning."}]}
        if "reasoning.encrypted_content" in request.get("include", ()):
            reasoning["encrypted_content"] = f"sealed {done}"
        output = [
            {"type": "function_call", "id": f"fc_{done}_{n}", "call_id": f"call_{done}_{n}"}
            | {"name": name, "arguments": json.dumps(arguments)}
            for n, (name, arguments) in enumerate(calls or ())
        ] or [{"type": "message", "content": [{"type": "output_text", "text": "Let me think."}]}]
        usage = {"input_tokens": 120, "output_tokens": 15}
        body = {"status": "completed", "output": [reasoning, *output], "usage": usage}
        return 200, body | {"tools": request["tools"]}


class ThinksAloudWithoutTools(Provider):
    """An open reasoning model whose template wants the two sides to take turns."""

    def check(self, request):
        if "tools" in request or calls_in(request):
            return fails(400, "This model does not support tools")
        roles = [message["role"] for message in request["messages"][1:]]
        if roles != ["user", *["assistant", "user"] * (len(roles) // 2)]:
            return fails(400, "Conversation roles must alternate.")
        return None

    def done(self, request):
        return sum(m["role"] == "user" and m["content"][0] == "{" for m in request["messages"]) - 1

    def reply(self, request, calls):
        thought = '<think>Perhaps {"name": "finish", "arguments": {"outcome": "cannot"}}?</think>'
        written = json.dumps({"name": calls[0][0], "arguments": calls[0][1]}) if calls else "Hm."
        return says(f"{thought}\n{written}")


class Ollama(Provider):
    """It cuts a prompt to its context, and only the count shows it."""

    def __init__(self, calls, context=2**17, drops_messages=False):
        super().__init__(calls)
        self.context, self.drops_messages = context, drops_messages

    def reply(self, request, calls):
        status, body = super().reply(request, calls)
        sizes = [len(json.dumps(part)) // 4 for part in (request["tools"], *request["messages"])]
        while self.drops_messages and sum(sizes) > self.context and len(sizes) > 3:
            del sizes[2]
        usage = {"prompt_tokens": min(sum(sizes), self.context), "completion_tokens": 15}
        return status, body | {"usage": usage}
