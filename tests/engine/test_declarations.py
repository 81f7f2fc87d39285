"""What video tells the engine, a plugin's cells and tools can tell it too."""

import re
from pathlib import Path

import pytest

import studiobay
import studiobay_engine
from studiobay import Cell, Derived, Done, Effect, Footprint, Forecast, Input, Project, Refusal, Tool
from studiobay.acts.authority import Authority
from studiobay.acts.diff import diff
from studiobay.plans.compiler import Compiler
from studiobay.plans.outline import Outline
from tests.governance.kit import Announce, Buy, Jot, Memo
from tests.support.bay import step


class Index(Derived):
    kind = "index"
    made_from = frozenset({Memo.kind})
    source_name = "memos"
    made_by = "make_index"
    words: int


class MakeIndex(Tool[Input]):
    name = "make_index"
    effect = Effect.DERIVE
    Args = Input

    def footprint(self, args):
        return Footprint(reads=(Memo.key("*"),), writes=(Index.key(),))

    async def run(self, args, ctx):
        ctx.project.put(Index(words=sum(len(memo.text.split()) for memo in ctx.project.all(Memo).values())))
        return Done("made the index")


class PrintIndex(Announce):
    name = "print_index"

    def footprint(self, args):
        return Footprint(needs=(Index.key(),))


async def test_what_is_derived_is_no_act_and_is_found_again_whenever_its_source_returns(open_engine):
    session = (await open_engine(Jot(), MakeIndex())).session("p")

    async def index():
        return (await session.read()).find(Index)

    await session.call("jot", {"text": "one two"})
    made = await session.call("make_index")
    assert (made.entry, made.revision, await index()) == (None, 1, Index(words=2))
    await session.call("jot", {"text": "three"})
    assert await index() is None
    await session.call("make_index")

    assert ([act.tool for act in (await session.undo()).acts], await index()) == (["jot"], Index(words=2))
    await session.redo()
    assert (await index(), len(await session.log())) == (Index(words=1), 2)


def compiled(*steps):
    tools = {tool.name: tool for tool in (Jot(), Buy(), MakeIndex(), PrintIndex())}
    return Compiler(tools, [], Forecast(Project("p", 0, {}))).compile(Outline.of({"steps": list(steps)}), Authority())


JOT, MAKE, PRINT = step("jot"), step("make_index"), step("print_index")


def test_a_plan_is_checked_for_what_a_plugin_derives():
    assert compiled(JOT, MAKE, step("buy"), PRINT | {"when": {"fact": "HAS_index", "equals": True}})
    with pytest.raises(Refusal, match=r"No index shows the memos as s1_jot leaves it\. Add a `make_index` step"):
        compiled(MAKE, JOT, PRINT)
    with pytest.raises(Refusal, match=r"no fact `has_idnex`\. Did you mean `has_index`"):
        compiled(JOT | {"when": {"fact": "has_idnex", "equals": True}})


@pytest.mark.parametrize(
    ("after", "frees"),
    [([], True), ([PRINT], True), ([MAKE, PRINT], True), ([step("buy"), PRINT], False), ([JOT], False)],
)
def test_a_run_lets_go_while_it_derives_unless_an_edit_meanwhile_would_end_it(after, frees):
    assert compiled(JOT, MAKE, *after).steps[1].frees_project is frees


def test_a_step_has_its_place_whatever_it_is_called():
    plan = compiled(JOT, {"kind": "plan", "steps": [JOT, JOT]})
    assert [it.place for it in (*plan.steps, *plan.steps[1].steps)] == [(0,), (1,), (1, 0), (1, 1)]


def test_two_steps_on_one_outside_thing_cannot_run_side_by_side(monkeypatch):
    monkeypatch.setattr(Buy, "footprint", lambda self, args: Footprint(outside=(f"shop/{args.id}",)))
    assert compiled({"kind": "parallel", "steps": [step("buy", id="a"), step("buy", id="b")]})
    with pytest.raises(Refusal, match="shop a"):
        compiled({"kind": "parallel", "steps": [step("buy", id="a"), step("buy", id="a")]})


class Task(Cell):
    kind = "task"
    ordered_by = "rank"
    order_counts = True
    rank: int
    position: str = ""


def tasks(position="", **ranks):
    cells = {Task.key(id): Task(rank=rank, position=position).to_text() for id, rank in ranks.items()}
    return Project("p", 0, cells)


def test_a_cell_says_whether_its_order_counts():
    assert tasks(a=1, b=2).digest() == tasks(a=1, b=9).digest() != tasks(a=3, b=2).digest()
    assert tasks(a=1).digest() != tasks("top", a=1).digest()
    assert [str(change) for change in diff(tasks(a=1, b=2), tasks(a=3, b=2))] == ["moved task a"]
    assert diff(tasks(a=1, b=2), tasks(a=1, b=9)) == []


def test_the_engine_and_the_checks_name_nothing_of_video():
    core, engine = Path(studiobay.__file__).parent, Path(studiobay_engine.__file__).parent
    files = [file for folder in (core / "acts", core / "plans", engine) for file in folder.rglob("*.py")]
    video = re.compile(r'(?i)\b(renders?|clips?|timeline|video|ffmpeg|episode|footage)\b|["`]publish["`]')
    files = [file for file in files if "migrations" not in file.parts and file.name != "__init__.py"]

    assert len(files) > 50
    assert {f"{file.name}: {word[0]}" for file in files for word in video.finditer(file.read_text())} == set()
