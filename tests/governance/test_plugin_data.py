"""What a plugin names is its own."""

import os
import sys
import warnings

import pytest
from pydantic import ValidationError

from studiobay import Cell, Done, Effect, Footprint, Input, Plugin, Project, Tool
from studiobay.acts.diff import describe
from studiobay_activities.models.roles import ROLES
from studiobay_engine import Engine
from tests.governance.kit import Buy, Jot, told
from tests.support.bay import step

NAMES = ("position", "key", "kinds", "uses", "facts", "describe", "to_text", "from_text", "but", "ordered_by")
with warnings.catch_warnings(action="ignore"):  # pytest sets aside the product's own filter.
    Odd = type("Odd", (Cell,), {"__module__": __name__, "kind": "odd", "__annotations__": dict.fromkeys(NAMES, str)})

    class Odder(Odd):
        kind = "odder"


@pytest.mark.parametrize("kind", [Odd, Odder])
@pytest.mark.parametrize("name", NAMES)
def test_no_name_of_a_cells_field_is_special(kind, name):
    def holding(value):
        project = Project("p", 0, {}, Footprint(reads=("*",), writes=(kind.key("*"),)))
        project.put(kind(**dict.fromkeys(NAMES, "") | {name: value}), "a")
        return project

    assert getattr(holding("mine").all(kind)["a"], name) == "mine"
    assert holding("mine").digest() != holding("other").digest()
    assert f'"{name}":"mine"' in describe(*holding("mine").cells.popitem())
    with pytest.raises(ValidationError, match=f"{name}\n  Field required"):
        kind(**{other: "" for other in NAMES if other != name})


class Ranked(Cell):
    kind = "ranked"
    ordered_by = "rank"
    rank: int


class Rank(Tool[Input]):
    name = "rank"
    effect = Effect.EDIT
    Args = Input

    def footprint(self, args):
        return Footprint(writes=(Ranked.key("a"),))

    async def run(self, args, ctx):
        ctx.project.put(Ranked(rank=7), "a")
        return Done("ranked")


plugin = Plugin(tools=[Rank()])


@pytest.mark.slow
async def test_show_gives_the_workers_digest_when_it_reads_the_store_itself(open_bay):
    bay = await open_bay(f'plugins = ["{__name__}"]')
    await bay.edit(step("rank"))

    shown = await bay.cli("show", "p", "--json", TEMPORAL_ADDRESS="", PYTHONPATH=os.pathsep.join(sys.path))

    assert shown.json["digest"] == await bay.digest()


@pytest.mark.parametrize(("role", "name"), [("reviewer", "search_footage"), ("track_editor", "cut_text")])
def test_a_built_in_tools_name_gives_an_agent_no_way_out_of_the_project(role, name):
    assert not ROLES[role].may_call(type("Mine", (Buy,), {"name": name})())


async def test_a_plugins_inverse_is_not_handed_to_another_tool_of_its_name(tmp_path):
    database, buy = f"sqlite:///{tmp_path}/acts.db", Buy()
    async with Engine(database, tools=[buy]) as engine:
        await engine.session("p").call("buy")

    async with Engine(database, tools=[type("Other", (Jot,), {"name": "buy"})()]) as engine:
        assert "is not the tool that made entry 1" in told(await engine.session("p").undo())

    async with Engine(database, tools=[buy]) as engine:
        assert ((await engine.session("p").undo()).state, bool(buy.bought)) == ("completed", False)
