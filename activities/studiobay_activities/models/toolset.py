"""What a role has before it for one request: its tools and its form, and how its answer is read against them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Protocol

from pydantic_ai import ModelResponse, ToolCallPart, ToolDefinition
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_core import from_json

from studiobay.acts.authority import Permission
from studiobay.acts.tool import Tool, Toolbox
from studiobay.base.model import Json
from studiobay.base.problems import Problem, Refusal, parse
from studiobay.base.source import SOURCE_ARGUMENT, refuse_staged
from studiobay.base.spelling import did_you_mean, one_line, shortened
from studiobay.messages.agents import DRAFT, Answer, Question, Review, ToolCall
from studiobay.plans.compiler import compile_tool
from studiobay_activities.models.roles import ROLES, is_of_use
from studiobay_activities.models.schemas import schema_of, without_nulls

FINAL_RESULT = "final_result"
MOST_CALLS = 25
"""In one answer. Their results come back in one payload."""

_LONGEST_TEXT = 4000
_LONGEST_ARGUMENTS = 16_000
_MOST_PROBLEMS = 20
_JSON_IN_TEXT = re.compile(r"\{.*\}|\[\s*\{.*\}\s*\]", re.DOTALL)


class Form(Protocol):
    @property
    def schema(self) -> Json: ...

    def read(self, answer: Any) -> Json: ...


class ReviewForm:
    @property
    def schema(self) -> Json:
        return schema_of(Review) | {"required": list(Review.model_fields)}

    def read(self, answer: Any) -> Json:
        if isinstance(answer, dict):
            answer = {key: value for key, value in answer.items() if value is not None}
        review = parse(Review, answer)
        return {"accepted": review.accepted, "feedback": shortened(review.feedback.replace("\0", ""), _LONGEST_TEXT)}


class RoleToolset:
    def __init__(
        self, question: Question, tools: Toolbox, form: Form | None, transcribed: bool, may: Sequence[Permission]
    ) -> None:
        """`may` is what the settings give to any agent."""
        role, self._tools, self._form = question.role, tools, form
        callable_ = (name for name, tool in tools.items() if ROLES[role].may_call(tool))
        granted = (it for it in may if it in (question.authority.may or ()))
        self._authority = question.authority.narrowed(actor=role, envelope=callable_, may=granted)
        self._offered = [
            name
            for name in self._authority.envelope or ()
            if is_of_use(tools[name], role, transcribed) and not self._authority.lacks(tools[name].permissions_needed())
        ]

    def parameters(self, *, json_schema: bool) -> ModelRequestParameters:
        plain = ModelRequestParameters(function_tools=[self._definition(self._tools[name]) for name in self._offered])
        if self._form is None:
            return plain
        if json_schema:
            output = OutputObjectDefinition(self._form.schema, FINAL_RESULT, strict=False)
            return ModelRequestParameters(output_mode="native", output_object=output)
        result = ToolDefinition(
            name=FINAL_RESULT,
            description="Give your answer.",
            parameters_json_schema=self._form.schema,
            kind="output",
            strict=False,
        )
        return replace(plain, output_mode="tool", output_tools=[result], allow_text_output=False)

    def read(self, response: ModelResponse) -> Answer:
        text = response.text or ""
        ends = None if FINAL_RESULT in self._offered else FINAL_RESULT  # A plugin's tool may have that name.
        final = next((call for call in response.tool_calls if call.tool_name == ends), None)
        if calls := [self._call(call) for call in response.tool_calls if call.tool_name != ends][:MOST_CALLS]:
            return Answer(text=shortened(text, _LONGEST_TEXT), calls=tuple(calls), authority=self._authority)
        if self._form is None:
            return Answer(text=shortened(final.args_as_json_str() if final else text, _LONGEST_TEXT))
        try:
            in_text = _JSON_IN_TEXT.search(text)
            if not final and not in_text:
                raise Refusal("That is not an answer.", "Give it as JSON that follows the schema.")
            return Answer(output=self._form.read(_decoded(final.args if final else in_text and in_text[0])))
        except Refusal as refusal:
            cut_off = Problem(message="The answer was cut off at `max_output_tokens`.", hint="Keep it shorter.")
            problems = [cut_off] if response.finish_reason == "length" else refusal.problems
            return Answer(problems=tuple(problems[:_MOST_PROBLEMS]))

    def _call(self, call: ToolCallPart) -> ToolCall:
        """A tool outside the envelope still becomes a step: the seam denies it, and the audit shows the attempt."""
        name = shortened(one_line(call.tool_name), 100)
        try:
            if (tool := self._tools.get(name.lower())) is None:
                raise Refusal(f"There is no tool `{name}`.", did_you_mean(name, self._offered))
            given = self._arguments(tool, call)
            args = parse(tool.Args, given)
        except Refusal as refusal:
            return ToolCall(tool=name, problems=tuple(refusal.problems[:_MOST_PROBLEMS]))
        step = compile_tool(tool, "", args.model_dump(mode="json", exclude_unset=True), one_line(tool.describe(args)))
        return ToolCall(tool=tool.name, step=step)

    def _arguments(self, tool: Tool[Any, Any], call: ToolCallPart) -> Json:
        if len(str(call.args)) > _LONGEST_ARGUMENTS:
            raise Refusal(f"The arguments are longer than {_LONGEST_ARGUMENTS:,} characters.", "Make several calls.")
        if not isinstance(given := _decoded(call.args) or {}, dict):
            raise Refusal("The arguments must be one JSON object.")
        refuse_staged(tool.name, given := without_nulls([tool.Args], given))
        return DRAFT if self._only_drafts(tool) else given

    def _only_drafts(self, tool: Tool[Any, Any]) -> bool:
        """Then it is the very render that the review needs, whatever was asked for."""
        return tool.name == "render" and bool(self._authority.lacks(["full_size"]))

    def _definition(self, tool: Tool[Any, Any]) -> ToolDefinition:
        draft, files = self._only_drafts(tool), [SOURCE_ARGUMENT] * len(self._authority.lacks(["name_files"]))
        return ToolDefinition(
            name=tool.name,
            description="Render a quick draft of the timeline, for review." if draft else tool.description,
            parameters_json_schema=schema_of(tool.Args, without=tool.Args.model_fields if draft else files),
            strict=False,
        )


def _decoded(sent: str | Json | None) -> Any:
    if not isinstance(sent, str):
        return sent
    try:
        return from_json(sent.strip() or "null", allow_inf_nan=False)
    except ValueError as error:
        raise Refusal(f"That is not valid JSON: {error}.", "Send it again.") from None
