"""Users' own tools, guards and channels: how they load, and what they are held to."""

import sys

import pytest

from studiobay.acts.tool import Done, Effect, Tool
from studiobay.base.problems import Refusal
from studiobay.video.plugin import Plugin
from studiobay_worker.settings import load_settings
from studiobay_worker.wiring import wire
from tests.governance.kit import Buy, Jot, Memo, told
from tests.support.bay import step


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
        (variant(Jot, name="publish"), "Two tools are named `publish`"),
        (variant(Jot, name="model_request"), "Two tools are named"),
        (variant(Jot, Args=dict), "needs `Args`"),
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
