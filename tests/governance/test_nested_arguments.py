"""A plugin's arguments may hold models, lists, unions, enums and themselves, wherever arguments are read or shown."""

import json
import os
import sys
from enum import Enum, IntEnum
from typing import Annotated, Literal

import pytest
import typer
import yaml
from jsonschema import Draft202012Validator
from pydantic import Field
from pydantic_ai import ModelResponse, ToolCallPart

from studiobay import Cell, Done, Effect, Footprint, Input, Plugin, Refusal, Seconds, Tool, parse
from studiobay.acts.authority import Authority
from studiobay.messages.agents import Commission, Question
from studiobay_activities.models.plan_form import PlanForm
from studiobay_activities.models.toolset import RoleToolset
from studiobay_worker.cli import _tools
from studiobay_worker.reference import Tables
from studiobay_worker.schema import whole_schema
from tests.support.bay import step


class Colour(Enum):
    RED = "red"
    BLUE = "blue"


class Weight(IntEnum):
    THIN = 1
    BOLD = 2


class Condition(Input):
    """One of the plan's own models has this name too."""

    colour: Colour = Colour.RED
    """Of the line."""
    weight: Weight = Weight.THIN
    start: Seconds = Field(0, alias="from")


class Circle(Input):
    shape: Literal["circle"] = "circle"
    size: float


class Square(Input):
    shape: Literal["square"] = "square"
    size: float


class DrawArgs(Input):
    line: Condition | None = None
    marks: list[Annotated[Circle | Square, Field(discriminator="shape")]] = []  # noqa: RUF012
    frame: Circle | Square | None = None
    palette: tuple[Colour, ...] = ()
    named: dict[str, Condition] = {}  # noqa: RUF012
    layers: list["DrawArgs"] = []  # noqa: RUF012
    fontSize: int = 1
    channel: Literal["left", "right"] = "left"


class Drawing(Cell):
    kind = "drawing"
    args: DrawArgs


class Draw(Tool[DrawArgs]):
    """Draw."""

    name = "draw"
    effect = Effect.EDIT
    Args = DrawArgs

    def footprint(self, args):
        return Footprint(writes=(Drawing.key(),))

    async def run(self, args, ctx):
        ctx.project.put(Drawing(args=args))
        return Done("drew")


plugin = Plugin(tools=[Draw()])
TOOLS = {"draw": Draw()}
GIVEN = {
    "line": {"colour": "blue", "weight": 2, "from": 1.5},
    "marks": [{"shape": "square", "size": 2}],
    "frame": {"shape": "square", "size": 3},
    "palette": ["red", "blue"],
    "named": {"Top": {"colour": "blue"}},
    "layers": [{"layers": [{"line": {"weight": 2}}]}],
    "fontSize": 9,
    "channel": "right",
}
WRONG = GIVEN | {"layers": [{"layers": [{"line": {"colour": "green"}}]}]}
MEANT = DrawArgs.model_validate(GIVEN)


def judged(schema, around=lambda args: args):
    Draft202012Validator.check_schema(schema)
    return [Draft202012Validator(schema).is_valid(around(args)) for args in (GIVEN, WRONG)]


def test_letter_case_and_numbers_as_text_are_forgiven_at_every_depth():
    typed = {"LINE": {"Colour": "Blue", "weight": "2", "From": "1.5"}, "palette": ["RED", "blue"], "fontsize": "9"}
    assert parse(DrawArgs, {name: GIVEN[name] for name in GIVEN.keys() - {"line", "fontSize"}} | typed) == MEANT


@pytest.mark.parametrize(
    ("given", "told"),
    [
        ({"layers": [{"line": {"color": "red"}}]}, "`layers.0.line.color` is not known. Did you mean `colour`?"),
        (
            {"named": {"a": {"colour": 7}}},
            "`named.a.colour`: Input should be 'red' or 'blue' (got 7). Of the line.",
        ),
        ({"marks": [{"shape": "circle"}]}, "`marks.0.size` is missing. Add it."),
        ({"marks": [{"size": 1}]}, "`marks.0`: Needs 'shape', to say which it is."),
        ({"frame": {}}, "As Circle, `frame.size` is missing. Add it.\nAs Square, `frame.size` is missing. Add it."),
        ({"line": "red"}, "`line`: Expected an object with named fields (got 'red')."),
    ],
)
def test_a_fault_is_named_by_its_path(given, told):
    with pytest.raises(Refusal) as refusal:
        parse(DrawArgs, given)
    assert str(refusal.value) == told


def test_a_cell_keeps_which_model_of_a_union_it_holds():
    for args in MEANT, DrawArgs(frame=Square(size=1)):
        assert Drawing.from_text(Drawing(args=args).to_text()).args == args


def test_the_schema_holds_them_in_a_call_a_plan_and_a_request():
    def plan(args):
        return {"steps": [step("draw", **args)]}

    schema = whole_schema(TOOLS)
    assert "line" in schema["tools"]["draw"]["args"]["properties"]
    assert judged(schema["tools"]["draw"]["args"]) == judged(schema["plan"], plan) == [True, False]
    request = schema["workflows"]["Production"]["input"]
    assert judged(request, lambda args: {"project": "p", "plan": plan(args)}) == [True, False]


def test_help_lists_the_fields_inside_and_the_reference_links_to_them():
    rows = {name: (kind, meaning) for name, kind, _, meaning in Tables([DrawArgs], linking=False).rows(DrawArgs)}
    assert rows["`line.colour`"] == ("`red`, `blue`", "Of the line.")
    assert rows["`marks[].size`"] == ("number", "")
    assert "list of [DrawArgs](#drawargs)" in Tables([DrawArgs]).of(DrawArgs)


def test_an_agent_is_shown_them_and_its_nulls_are_left_out():
    toolset = RoleToolset(Question.model_construct(role="worker", authority=Authority()), TOOLS, None, (), ())
    [tool] = toolset.parameters(json_schema=False).function_tools
    sent = GIVEN | {"named": {"Top": {"colour": "blue", "weight": None}}}

    [call] = toolset.read(ModelResponse([ToolCallPart("draw", json.dumps(sent))])).calls

    assert judged(tool.parameters_json_schema) == [True, False]
    assert "line" in tool.parameters_json_schema["properties"]
    assert parse(DrawArgs, call.step.args) == MEANT


def test_the_producers_form_holds_them_and_a_plugins_channel_is_its_own():
    commission = Commission.model_construct(sources=(), parameters={}, whole_run=True)
    form = PlanForm(TOOLS, ["local"], commission, Authority(), has_clips=True)
    assert judged(form.schema(strict=False), lambda args: {"steps": [step("draw", **args)]}) == [True, False]
    assert form.read([step("draw", **GIVEN)]) == {"steps": [step("draw", **GIVEN)]}


def test_the_command_line_takes_them_by_path_or_as_json(monkeypatch):
    monkeypatch.setattr(_tools, "local_tools", lambda: TOOLS)
    typed = ["line.colour=Blue", "Line.weight=2", "line.from=1.5", "palette=red,blue", "named.Top.colour=blue"]
    typed += [f"{name}={json.dumps(GIVEN[name])}" for name in ("marks", "frame", "layers", "fontSize")]

    assert parse(DrawArgs, _tools.arguments("draw", typed, '{"channel": "right"}')) == MEANT
    with pytest.raises(typer.BadParameter, match="`marks` is not valid JSON"):
        _tools.arguments("draw", ["marks=[{size: 1, shape: circle}]"], None)
    for text, cause in ("[" * 5000, "too deep"), ("[" + "9" * 5000 + "]", "more than 100 digits"):
        for assignments, as_json in ([], text), ([f"marks={text}"], None):
            with pytest.raises(Refusal, match=cause):
                _tools.arguments("draw", assignments, as_json)


@pytest.mark.slow
async def test_a_plan_file_and_a_call_bring_the_tool_the_same_arguments(open_bay, tmp_path):
    bay = await open_bay(f'plugins = ["{__name__}"]')
    (plan := tmp_path / "plan.yaml").write_text(yaml.safe_dump({"steps": [step("draw", **GIVEN)]}))
    path = {"PYTHONPATH": os.pathsep.join(sys.path)}

    assert (await bay.cli("check", plan, **path)).code == 0
    assert (await bay.cli("run", "--plan", plan, "-p", "planned", **path)).code == 0
    assert (await bay.cli("call", "called", "draw", "--args", json.dumps(GIVEN), **path)).code == 0

    for project in "planned", "called":
        [cell] = (await bay.client.show(project)).others
        assert Drawing.model_validate(cell.value).args == MEANT
