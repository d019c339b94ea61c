"""An OpenAI-compatible endpoint on loopback that answers from a script."""

import json
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler

from tests.servers import ServerInAThread
from tests.support import ANSWER

KEY = "sk-scripted-0123456789"


def says(content=None, *calls, **extra):
    """A reply with text and calls, each a name and its arguments."""
    tool_calls = [
        {
            "id": "same",
            "type": "function",
            "function": {
                "name": name,
                "arguments": given if isinstance(given, str) else json.dumps(given),
            },
        }
        for name, given in calls
    ]
    message = {"role": "assistant", "content": content, "tool_calls": tool_calls or None, **extra}
    usage = {"prompt_tokens": 120, "completion_tokens": 15}
    return 200, {"choices": [{"index": 0, "message": message}], "usage": usage}


def fails(status, message="Something went wrong.", **fields):
    return status, {"error": {"message": message, **fields}}


def ends_with(reason, reply):
    status, body = reply
    return status, body | {"choices": [body["choices"][0] | {"finish_reason": reason}]}


TRIAGES = says("It reads like a fault report.", ("triage_email", ANSWER))


class ScriptedModel(ServerInAThread):
    """Gives each reply of `script` once, then `usually`. Each may be a function of the request."""

    def __init__(self):
        super().__init__(_Handler)
        self.script, self.usually, self.requests, self.times = [], TRIAGES, [], []
        self.bodies = []
        self.models = 200, {"object": "list", "data": [{"id": "scripted"}, {"id": "org/other:7b"}]}
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.settings = {
            "OPENAI_BASE_URL": self.url,
            "OPENAI_API_KEY": KEY,
            "MODEL_NAME": "scripted",
            "PLAYTHROUGH_LLM_RETRIES": "2",
        }


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model.bodies.append(request)
        request = {**request, "authorization": self.headers["Authorization"], "path": self.path}
        model.requests.append(request)
        model.times.append(time.monotonic())
        reply = model.script.pop(0) if model.script else model.usually
        self.answer(*(reply(request) if callable(reply) else reply))

    def do_GET(self):
        self.answer(*self.server.models)

    def answer(self, status, body):
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        # The client may have timed out and gone.
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *arguments):
        pass
