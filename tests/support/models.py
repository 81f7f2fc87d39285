"""A stand-in for a model's provider: an OpenAI-compatible server on loopback, whose answers a test scripts.

model.script(worker=[call("trim_clip", clip="a", end=1), "Done."], reviewer=[ACCEPT])

Each role has its own moves, or one function of the request. A move is text, a call, a list of calls, an `Ending`,
an `Http` answer, `HANG`, or a function that gives one of these.
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import ThreadingHTTPServer

from studiobay.acts.guards import ALLOW, Ruling, Verdict
from studiobay_activities.models.prompt_facts import HEADING
from studiobay_activities.models.roles import ROLES
from tests.support.json_handler import JsonHandler

RATES = (3, 15)
HANG = object()


def call(tool, /, **args):
    return raw_call(tool, json.dumps(args))


def raw_call(tool, arguments):
    return {"type": "function", "function": {"name": tool, "arguments": arguments}}


def answer(**fields):
    return call("final_result", **fields)


def reject(feedback):
    return answer(accepted=False, feedback=feedback)


ACCEPT = answer(accepted=True, feedback="Clean.")


def loop(**fields):
    return {"kind": "agent_loop", "executor": "edit_review_loop", **fields}


class AskBeforeRemoving:
    def check(self, proposal):
        return Verdict(Ruling.PAUSE, "it removes a clip") if proposal.tool == "remove_clip" else ALLOW


@dataclass
class Http:
    status: int
    body: object = None
    headers: dict = field(default_factory=dict)


@dataclass
class Ending:
    """An answer that ends for another reason than that it is finished."""

    reason: str
    move: object = ""
    thinking: str | None = None


@dataclass
class Request:
    role: str
    body: dict
    headers: dict

    @property
    def prompt(self):
        content = next(message["content"] for message in self.body["messages"] if message["role"] == "user")
        return content if isinstance(content, str) else content[0]["text"]

    @property
    def facts(self):
        return json.loads(self.prompt.rpartition(HEADING)[2].splitlines()[0])

    @property
    def replies(self):
        return [message["content"] for message in self.body["messages"] if message["role"] == "tool"]

    @property
    def last(self):
        return self.body["messages"][-1]["content"]

    @property
    def tools(self):
        return {tool["function"]["name"]: tool["function"] for tool in self.body.get("tools", ())}


class ScriptedModel:
    def __init__(self):
        self.requests = []
        self.served_usd = 0
        self._moves = {}
        self._closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def settings(self, *lines, priced=True):
        price = [f"usd_per_million_tokens = {list(RATES)}"] if priced else []
        return "\n".join(["[model]", 'name = "scripted"', f'base_url = "{self.url}/v1"', *price, *lines, ""])

    def script(self, **moves):
        """Starts afresh."""
        self._moves = {role: given if callable(given) else list(given) for role, given in moves.items()}
        self.requests, self.served_usd = [], 0

    def asked(self, role):
        return [request for request in self.requests if request.role == role]

    def respond(self, body, headers):
        opening = json.dumps(body.get("system") or body["messages"][0])
        role = next(role for role, part in ROLES.items() if part.instructions[:30] in opening)
        self.requests.append(request := Request(role, body, headers))
        moves = self._moves.get(role)
        if not moves:
            return Http(400, {"error": {"message": f"The script has no move left for the {role}"}})
        move = moves if callable(moves) else moves.pop(0)
        move = move(request) if callable(move) else move
        if move is HANG:
            self._closing.wait()
            return Http(503)
        return move if isinstance(move, Http) else Http(200, self._completion(move, body))

    def _completion(self, move, body):
        ending = move if isinstance(move, Ending) else Ending("", move)
        move = ending.move
        calls = [] if isinstance(move, str) else move if isinstance(move, list) else [move]
        message = {
            "role": "assistant",
            "content": None if calls else move,
            "tool_calls": [{"id": f"call{len(self.requests)}x{n}", **one} for n, one in enumerate(calls)] or None,
        }
        message |= {"reasoning_content": ending.thinking} if ending.thinking else {}
        finish = ending.reason or ("tool_calls" if calls else "stop")
        read, written = len(json.dumps(body)) // 4, len(json.dumps(message)) // 4
        self.served_usd += (read * RATES[0] + written * RATES[1]) / 1e6
        return {
            "id": "scripted",
            "object": "chat.completion",
            "created": 1,
            "model": body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": finish}],
            "usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written},
        }


class _Handler(JsonHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.model.respond(body, {name.lower(): value for name, value in self.headers.items()})
        with suppress(ConnectionError):  # The caller gave up on a hung request.
            self.send_reply(reply)
