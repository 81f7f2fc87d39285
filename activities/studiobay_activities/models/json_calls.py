"""Calls as JSON that the server holds to a schema, for a model that cannot call tools.

Only the wire differs. The conversation is stored and read as any other is.
"""

import json
from collections.abc import Sequence
from dataclasses import replace

from pydantic_ai import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserContent,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition

from studiobay.base.model import Json
from studiobay.base.problems import Refusal
from studiobay_activities.models.prompt_facts import HEADING
from studiobay_activities.models.schemas import decoded, lift_definitions
from studiobay_activities.models.tool_list import Listed

_DONE = Listed(
    "done",
    "End your turn, once the request is met.",
    {"type": "object", "properties": {"summary": {"type": "string"}}, "required": ["summary"]},
)
_EXAMPLES = {
    "cut_text": 'Request: Lose the line about the weather. Transcript: "Hello. It is raining today. Let us start."\n'
    '{"tool": "cut_text", "args": {"text": "It is raining today."}}',
    "silence_cut": 'Request: Take out the long gaps.\n{"tool": "silence_cut", "args": {}}\n'
    'Result: {"done":"cut 3 silences","entry":5}\n{"tool": "done", "args": {"summary": "I cut the pauses."}}',
}
_GO_ON = "If that meets the request, call `done`. Never repeat a call."


class JsonCalls:
    def __init__(self, parameters: ModelRequestParameters) -> None:
        offered = parameters.function_tools
        self._tools = [Listed(it.name, it.description or "", it.parameters_json_schema) for it in offered]
        self._done = replace(_DONE, name="done" + "_turn" * any(tool.name == "done" for tool in self._tools))
        self._tools.append(self._done)

    @property
    def guide(self) -> str:
        lines = (f"- {tool.signature}: {tool.description}" for tool in self._tools)
        examples = [text for name, text in _EXAMPLES.items() if any(tool.name == name for tool in self._tools)]
        opening = 'Answer with one call, as JSON: {"tool": NAME, "args": {...}}. The tools:'
        return "\n".join([opening, *lines, *["Examples:"] * bool(examples), *examples])

    def parameters(self, messages: Sequence[ModelMessage]) -> ModelRequestParameters:
        """A tool that has just been called as it was before is left out, since a small model would go on so."""
        answers = (it for it in messages if isinstance(it, ModelResponse))
        made = [(call.tool_name, call.args) for answer in answers for call in answer.tool_calls]
        repeated = made[-1][0] if made and made[-1] in made[:-1] else None
        definitions: Json = {}
        calls = []
        for tool in (it for it in self._tools if it.name != repeated):
            definitions |= lift_definitions(args := dict(tool.args), tool.name)
            fields = {"tool": {"type": "string", "enum": [tool.name]}, "args": args}
            calls.append({"type": "object", "properties": fields, "required": ["tool", "args"]})
        schema = {"anyOf": calls} | ({"$defs": definitions} if definitions else {})
        output = OutputObjectDefinition(schema, "call", strict=False)
        return ModelRequestParameters(output_mode="native", output_object=output)

    def read(self, response: ModelResponse) -> ModelResponse:
        """Text that is no call stays text, and ends the turn."""
        try:
            call = decoded(response.text)
        except Refusal:
            is_broken = (response.text or "").lstrip().startswith("{") and response.finish_reason == "stop"
            return replace(response, finish_reason="error") if is_broken else response
        if not isinstance(call, dict) or "tool" not in call:
            return response
        args = call.get("args")
        if call["tool"] == self._done.name:
            return replace(response, parts=[TextPart(str(args.get("summary", "")) if isinstance(args, dict) else "")])
        return replace(response, parts=[ToolCallPart(str(call["tool"]), json.dumps(args))])


def as_text(messages: Sequence[ModelMessage]) -> list[ModelMessage]:
    """With the request after the facts, since a small model heeds what it has read last."""
    opening, *turns = messages
    (part,) = opening.parts
    assert isinstance(opening, ModelRequest) and isinstance(part, UserPromptPart)
    text, *pictures = [part.content] if isinstance(part.content, str) else part.content
    request, heading, facts = str(text).rpartition(HEADING)
    text = f"{heading}{facts}\n\n{request.strip()}"
    opening = replace(opening, parts=[UserPromptPart([text, *pictures] if pictures else text)])
    return [opening, *map(_without_tools, turns)]


def _without_tools(message: ModelMessage) -> ModelMessage:
    if isinstance(message, ModelResponse):
        calls = [json.dumps({"tool": call.tool_name, "args": call.args_as_dict()}) for call in message.tool_calls]
        return replace(message, parts=[TextPart("\n".join(calls))]) if calls else message
    results: list[UserContent] = []
    for part in message.parts:
        if isinstance(part, ToolReturnPart):
            text, *pictures = part.content if isinstance(part.content, list) else [part.content]
            results += [f"{'It failed' if part.outcome == 'failed' else 'Result'}: {text}", *pictures]
    if not results:
        return message
    results.append(_GO_ON)
    is_text = all(isinstance(result, str) for result in results)
    return replace(message, parts=[UserPromptPart("\n".join(map(str, results)) if is_text else results)])
