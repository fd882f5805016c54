"""A scripted OpenAI-compatible server on loopback, for the real client to talk to."""

import json
import re
import threading
import time
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

import pytest

from sentry_site.llm_settings import Endpoint

KEY = "sk-scripted-0123456789"
_numbers = count(1)


@dataclass
class Raw:
    """Any other response than a completion. `trickle` sends a byte at a time, and `hang` never answers."""

    status: int = 200
    body: object = ""
    headers: dict = field(default_factory=dict)
    hang: bool = False
    trickle: bool = False


def refusal(status, message="No.", code=None, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Raw(status, {"error": {"message": message, "code": code}}, headers)


def call(name, arguments, **more):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {"id": f"call_{next(_numbers)}", "type": "function", "function": {"name": name, "arguments": text}} | more


def says(content=None, *calls, finish="stop", usage=(100, 20), **more):
    message = {"role": "assistant", "content": content} | ({"tool_calls": list(calls)} if calls else {}) | more
    counted = {"usage": {"prompt_tokens": usage[0], "completion_tokens": usage[1]}} if usage else {}
    return {"choices": [{"index": 0, "message": message, "finish_reason": finish}]} | counted


def calls(name, arguments):
    return says(None, call(name, arguments))


class Asked(dict):
    """A request's body."""

    headers: dict
    path: str
    at: float

    @property
    def text(self):
        return "\n".join(message["content"] or "" for message in self["messages"])

    @property
    def material(self):
        return self["messages"][1]["content"]

    @property
    def tools(self):
        return {tool["function"]["name"]: tool["function"]["parameters"] for tool in self.get("tools", [])}

    @property
    def is_supervisor(self):
        return "recommendation" in json.dumps(self)

    def answer(self, answer):
        """The answer in whichever form the request asks for."""
        return calls(next(iter(self.tools)), answer) if self.tools else says(json.dumps(answer))


def judging(risk=60, recommendation="escalate", confidence=0.8, text=None):
    """A model that gives every case this risk, and quotes the first things that it was shown."""

    def model(asked):
        scores = {"risk": risk, "confidence": confidence}
        if asked.is_supervisor:
            explanation = "The specialists agree that the payment departs from habit, and none clears it."
            return asked.answer(scores | {"recommendation": recommendation, "explanation": explanation})
        shown = re.findall(r"^\[([^],]+).*?\] (.+)$", asked.material, re.MULTILINE)[:2]
        return asked.answer(
            scores | {"reasons": [{"text": text or line[:300], "evidence": [name]} for name, line in shown]}
        )

    return model


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, asked = self.server, Asked(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        asked.headers, asked.path, asked.at = self.headers, self.path, time.monotonic()
        with server.lock:
            server.requests.append(asked)
            reply = server.script.pop(0) if server.script else server.model
        reply = reply(asked) if callable(reply) else reply
        reply = reply if isinstance(reply, Raw) else Raw(body=reply)
        if reply.hang:
            server.closing.wait()
            return
        body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        for name, value in ({"Content-Type": "application/json", "Content-Length": len(body)} | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        while reply.trickle and not server.closing.wait(0.05):
            self.wfile.write(b" ")
        self.wfile.write(body)

    def log_message(self, *args):
        pass


class Scripted(ThreadingHTTPServer):
    """Answers with each reply in `script`, and then by `model`. A reply may be a function of the request."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.requests, self.model = [], [], judging()
        self.lock, self.closing = threading.Lock(), threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/{next(_numbers)}/v1"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, request, address):
        """A client that has given up is part of the script."""

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    @property
    def everything_sent(self):
        return json.dumps(self.requests, ensure_ascii=False)


@pytest.fixture
def scripted():
    server = Scripted()
    yield server
    server.close()


@pytest.fixture
def llm(scripted, settings):
    """The scripted server, configured as the language model. `llm.configure(seconds=1)` changes a setting."""

    def configure(**changes):
        settings.LANGUAGE_MODEL = replace(settings.LANGUAGE_MODEL, **changes)

    settings.LANGUAGE_MODEL = Endpoint(scripted.url, "scripted-1", KEY, seconds=20, retries=0)
    scripted.configure = configure
    return scripted
