"""Stand-ins on loopback for the providers' four protocols. Each refuses what the real one is documented to refuse."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import ThreadingHTTPServer

from pydantic_ai import ModelMessagesTypeAdapter, ModelRequest, ToolDefinition, ToolReturnPart, UserPromptPart
from pydantic_ai.models import ModelRequestParameters

from studiobay_activities.models.provider import Provider
from studiobay_activities.models.settings import ModelSettings
from tests.support.json_handler import JsonHandler

CLAUDE, GPT, GPT_CHAT = "anthropic:claude-sonnet-4-6", "openai:gpt-5", "openai-chat:gpt-5"
GEMINI, LOCAL = "google:gemini-3.8-flash", "local"
EVERY_MODEL = (CLAUDE, GPT, GPT_CHAT, GEMINI, LOCAL)

SCHEMA = {"type": "object", "properties": {"clip": {"type": "string"}}, "required": ["clip"]}
TOOLS = ModelRequestParameters(function_tools=[ToolDefinition(name="trim", parameters_json_schema=SCHEMA)])
QUESTION = ModelRequest([UserPromptPart("Cut it.")], instructions="You edit video.")


@dataclass
class Reply:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


def chat(finish="stop", usage=(), **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", **message}}
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100, **dict(usage)}
    return {"id": "c", "object": "chat.completion", "created": 1, "model": "gpt-5", "choices": [choice], "usage": usage}


def responses(*output, incomplete=None):
    ending = {"status": "incomplete", "incomplete_details": {"reason": incomplete}} if incomplete else {}
    usage = {"input_tokens": 1000, "output_tokens": 100, "total_tokens": 1100}
    head = {"id": "r", "object": "response", "created_at": 1, "model": "gpt-5", "status": "completed", "error": None}
    return {**head, "output": output, "usage": usage, **ending}


def said(**content):
    return {"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": [content]}


def anthropic(*content, stop="end_turn", usage=(), **more):
    usage = {"input_tokens": 1000, "output_tokens": 100, **dict(usage)}
    head = {"id": "m", "type": "message", "role": "assistant", "model": "claude-sonnet-4-6"}
    return {**head, "content": content, "stop_reason": stop, "usage": usage, **more}


def google(*parts, finish="STOP"):
    usage = {"promptTokenCount": 1000, "candidatesTokenCount": 60, "thoughtsTokenCount": 40, "totalTokenCount": 1100}
    candidate = {"finishReason": finish, **({"content": {"role": "model", "parts": parts}} if parts else {})}
    return {"candidates": [candidate], "usageMetadata": usage}


def continued(response, result="Trimmed."):
    """The conversation after a call, as it comes back from the store."""
    (call,) = response.tool_calls
    reply = ModelRequest([ToolReturnPart(call.tool_name, result, call.tool_call_id)], instructions="You edit video.")
    return ModelMessagesTypeAdapter.validate_json(ModelMessagesTypeAdapter.dump_json([QUESTION, response, reply]))


class Providers:
    """One server for all. Each request takes the next of `replies`, or else is answered "Done."."""

    def __init__(self):
        self.replies, self.bodies, self.headers = [], [], []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.providers = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.variables = {
            "ANTHROPIC_BASE_URL": self.url,
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "GOOGLE_GEMINI_BASE_URL": self.url,
            **{f"{name}_API_KEY": f"key-for-{name.lower()}" for name in ("ANTHROPIC", "OPENAI", "GOOGLE")},
        }

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def open(self, name, **settings):
        where = {} if ":" in name else {"base_url": f"{self.url}/v1"}
        return Provider(name, ModelSettings(name=name, **where | settings).of("worker"), "`[model.worker]`")

    async def ask(self, name, *replies, parameters=TOOLS, **settings):
        self.replies += replies
        return await self.open(name, **settings).request([QUESTION], parameters)

    def respond(self, path, body):
        refusal, done = next(protocol for word, protocol in _PROTOCOLS.items() if word in path)
        self.bodies.append(body)
        if reason := refusal(body):
            return Reply(400, {"type": "error", "error": {"type": "invalid_request_error", "message": reason}})
        reply = self.replies.pop(0) if self.replies else done
        reply = reply(body) if callable(reply) else reply
        return reply if isinstance(reply, Reply) else Reply(200, reply)


def _chat_refusal(body):
    if {"max_tokens", "max_completion_tokens"} <= body.keys():
        return "max_tokens and max_completion_tokens cannot both be set"
    if "max_tokens" in body and body["model"] in ("gpt-5", "my-deployment"):
        return "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens'."
    calls = [call for message in body["messages"] for call in message.get("tool_calls", ())]
    if body["model"].startswith("gemini") and not all("extra_content" in call for call in calls):
        return "Function call is missing a thought_signature in functionCall parts."
    if not body["model"].startswith("gpt") and "cache" in json.dumps(body):
        return "Unknown name: Cannot find field."
    return None


def _responses_refusal(body):
    if "reasoning" in body and body["model"] == "gpt-4o":
        return "Unsupported parameter: 'reasoning.effort' is not supported with this model."
    if body.get("reasoning", {}).get("effort") == "none" and body["model"] == "gpt-5":
        return "Unsupported value: 'none' is not supported with the 'gpt-5' model."
    return None


def _anthropic_refusal(body):
    if (thinking := body.get("thinking", {})).get("type") == "enabled":
        if body.get("tool_choice", {}).get("type") in ("any", "tool"):
            return "Thinking may not be enabled when tool_choice forces tool use."
        if not 1024 <= thinking["budget_tokens"] < body["max_tokens"]:
            return "`max_tokens` must be greater than `thinking.budget_tokens`."
    if json.dumps(body).count('"cache_control"') > 4:
        return "A maximum of 4 blocks with cache_control may be provided."
    schema = json.dumps(body.get("output_config", {}).get("format", {}))
    if schema.count('"type": "object"') != schema.count('"additionalProperties": false') or '"maxItems":' in schema:
        return "output_config.format.schema: an object must be closed, and 'maxItems' is not supported"
    return None


def _google_refusal(body):
    parts = [part for content in body["contents"] for part in content["parts"]]
    if any("functionCall" in part and "thoughtSignature" not in part for part in parts):
        return "Function call is missing a thought_signature in functionCall parts."
    return None


_PROTOCOLS = {
    "/chat/completions": (_chat_refusal, chat(content="Done.")),
    "/responses": (_responses_refusal, responses(said(type="output_text", text="Done.", annotations=[]))),
    "/messages": (_anthropic_refusal, anthropic({"type": "text", "text": "Done."})),
    ":generateContent": (_google_refusal, google({"text": "Done."})),
}


class _Handler(JsonHandler):
    def do_GET(self):
        self.send_reply(Reply(401 if "wrong" in self.headers.get("Authorization", "") else 200, {}))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.providers.headers.append(self.headers)
        with suppress(ConnectionError):  # The caller gave up on a hung request.
            self.send_reply(self.server.providers.respond(self.path, body))
