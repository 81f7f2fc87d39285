"""Users' own tools, guards and channels: how they load, and what they are held to."""

import sys
from collections.abc import Callable

import pytest
from pydantic import create_model

from studiobay import Cell, Input
from studiobay.acts.tool import Done, Effect, Tool
from studiobay.base.problems import Refusal
from studiobay.video.plugin import Plugin
from studiobay.video.templates import BUILT_IN_TEMPLATES
from studiobay_worker.cli._inputs import RunInputs
from studiobay_worker.plugins import RESERVED_TOOLS
from studiobay_worker.settings import load_settings
from studiobay_worker.storage import open_media
from studiobay_worker.wiring import tools_of, wire
from tests.governance.kit import Buy, Jot, Memo, told
from tests.support.bay import step

CELL = "from studiobay import Cell\nclass Own(Cell):\n    "


def variant(base, **changes):
    return type("Mine", (base,), changes)()


@pytest.mark.parametrize(
    ("tool", "message"),
    [
        (variant(Jot, effect=None), "declares neither an inverse nor irreversibility"),
        (variant(Buy, undo=Tool.undo), "has no inverse"),
        (variant(Buy, prepare=Tool.prepare), "has no inverse"),
        (variant(Buy, effect=Effect.EDIT), "would never be called"),
        (variant(Jot, name="Jot"), "small letters"),
        (variant(Jot, name="publish"), "The name `publish` is reserved"),
        (variant(Jot, name="model_request"), "is reserved"),
        (variant(Jot, Args=dict), "needs `Args`"),
        (variant(Jot, Args=create_model("Odd", __base__=Input, call=Callable)), "`Args` of `jot` are not JSON data"),
        (Jot, "not an instance"),
    ],
)
def test_a_tool_that_does_not_declare_itself_is_refused_at_load(tmp_path, tool, message):
    with pytest.raises(Refusal, match=message):
        wire(load_settings(tmp_path), Plugin(tools=[tool]))


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "studiobay.toml").write_text('plugins = ["mine"]')
    yield tmp_path
    sys.modules.pop("mine", None)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import no_such_library", "did not load: ModuleNotFoundError: No module named 'no_such_library'"),
        ("def (", "did not load: SyntaxError"),
        (
            f"{CELL}kind = 'captions'",
            "`captions` is taken by `studiobay.video.captions.Captions`. Give `mine.Own`",
        ),
        (f"{CELL}kind = 'memo'", "kind `memo` is taken by `tests.governance.kit.Memo`"),
        (f"{CELL}kind = 'a/b'", "no `/`"),
        (f"{CELL}kind: str = 'own'", "`kind` is declared by the class"),
        ("tools = []", "holds no plugin"),
        ("from studiobay import Plugin\nplugin = Plugin(guards=[print])", "as a guard"),
    ],
)
def test_a_plugin_that_cannot_load_stops_the_worker_with_the_reason(home, source, message):
    (home / "mine.py").write_text(source)
    with pytest.raises(Refusal, match=message):
        wire(load_settings(home))


def test_a_misspelt_tool_in_the_rules_stops_the_worker(tmp_path):
    (tmp_path / "studiobay.toml").write_text('[rules]\ntools = ["rendr"]')
    with pytest.raises(Refusal, match="Did you mean `render`"):
        wire(load_settings(tmp_path))


class Overreach(Buy):
    name = "overreach"

    async def run(self, args, ctx):
        await super().run(args, ctx)
        ctx.project.put(Memo(text="mine now"), "a")
        return Done("overreached")


class Snoop(Jot):
    name = "snoop"

    async def run(self, args, ctx):
        return Done(f"saw {ctx.project.all(Memo)}")


@pytest.mark.parametrize(
    ("tool", "message"),
    [
        (Overreach(), "The tool wrote `memo/a`, which it did not declare"),
        (Snoop(), "The tool read `memo/*`, which it did not declare"),
        (variant(Jot, name="reader", effect=Effect.READ), "changed the project, which only a reversible tool may"),
    ],
)
async def test_a_tool_that_goes_beyond_its_declaration_fails_and_leaves_nothing(governed, tool, message):
    bay = await governed(tools=[tool])
    status = await bay.run(step(tool.name), on_failure="keep", expect="failed")
    assert message in told(status)
    assert (await bay.client.show("p")).others == []
    assert not getattr(tool, "bought", None)


async def test_a_plugin_keeps_a_built_in_tools_name_and_that_tools_entries_can_still_be_undone(open_bay):
    bay = await open_bay()
    await bay.edit(step("add_title_card", text="Hello"))
    card = await bay.digest()
    await bay.serve(Plugin(tools=[variant(Jot, name="add_title_card")]))

    await bay.edit(step("add_title_card", text="mine"))

    assert [cell.value for cell in (await bay.client.show("p")).others if "memo" in cell.key] == [{"text": "mine"}]
    await bay.client.undo("p", steps=2)
    assert (await bay.client.show("p")).clips == []
    await bay.client.redo("p")
    assert await bay.digest() == card


def test_no_plugin_can_take_a_tool_that_a_template_or_a_stored_inverse_needs(tmp_path):
    settings = load_settings(tmp_path)
    tools = tools_of(settings, open_media(settings), Plugin())
    steps = [
        it for template in BUILT_IN_TEMPLATES.values() for step in template["steps"] for it in step.get("steps", [step])
    ]
    needed = {step["tool"] for step in steps if step.get("if") != step["tool"]}  # Such a step is turned off instead.
    needed |= {name for name, tool in tools.items() if tool.effect.reaches_outside or tool.agents_only}
    assert needed - RESERVED_TOOLS == {"ask_user"}  # The workflow knows it by its arguments, not by its name.


def test_a_new_built_in_kind_of_cell_starts_with_studiobay_and_so_is_no_plugins():
    built_in = {name for name, kind in Cell.kinds.items() if kind.__module__.startswith("studiobay")}
    assert {name for name in built_in if not name.startswith("studiobay_")} == {
        *("asset", "backdrop", "burned_captions", "captions", "chapters", "clip", "format", "framing", "mix"),
        *("music", "narration", "overlay", "render", "thumbnail", "title", "transcript"),
    }


async def test_a_plugins_src_that_names_no_file_reaches_it_as_written(home, monkeypatch):
    monkeypatch.setenv("STUDIOBAY_HOME", str(home))
    (home / "mine.py").write_text(f"from {__name__} import Jot, Plugin\nplugin = Plugin(tools=[Jot()])")
    plan = {"steps": [step("Jot", src="en"), step("ingest", src="en")]}

    await RunInputs([], home / "plan.yaml").fields(plan, stage=None)

    assert [step["args"]["src"] for step in plan["steps"]] == ["en", f"missing:{home / 'en'}"]
