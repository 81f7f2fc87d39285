"""`studiobay schema`: what an editor, or a caller's code generator, makes of it."""

import json

import pytest
from jsonschema import Draft202012Validator
from temporalio import workflow

from studiobay.messages.internal import OUTAGE, RECHECK
from studiobay.plans.outline import Outline
from studiobay.video.plugin import Plugin
from studiobay.video.templates import BUILT_IN_TEMPLATES, Template
from studiobay_worker.plan_files import read_plan
from studiobay_worker.schema import whole_schema
from studiobay_worker.settings import load_settings
from studiobay_worker.storage import open_media
from studiobay_worker.wiring import tools_of
from studiobay_workflows.production import Production
from studiobay_workflows.session import Session
from tests.governance.kit import Jot
from tests.support.bay import clean_environment, command, step

LESSON = {
    "$schema": "plan.schema.json",
    "request": "lesson 12",
    "steps": [
        {"tool": "ingest", "args": {"src": "raw/a.mp4"}, "reversible": True},
        {"tool": "assemble", "args": {"style": "lesson"}},
        {"kind": "agent_loop", "executor": "edit_review_loop", "budget_usd": 2.0, "gate": "human_review"},
        {"kind": "parallel", "steps": [step("trim_clip", clip="a", start="0:04.5", end=31), step("jot", text="x")]},
        {"kind": "plan", "steps": [{"tool": "silence_cut"}, {"tool": "silence_cut", "args": None}]},
        {"kind": "compose", "request": "add titles"},
        {"tool": "render", "args": {"preset": "1080p"}, "retries": 2},
        {"tool": "publish", "args": {"channel": "youtube", "title": "Lesson 12"}, "reversible": False},
    ],
}


@pytest.fixture(scope="module")
def schema(tmp_path_factory):
    settings = load_settings(tmp_path_factory.mktemp("home"))
    return whole_schema(tools_of(settings, open_media(settings), Plugin(tools=[Jot()])))


def accepts(schema, plan):
    """As a file, and inside a request."""
    request = {"project": "p", "plan": plan}
    return {
        Draft202012Validator(schema["plan"]).is_valid(plan),
        Draft202012Validator(schema["workflows"]["Production"]["input"]).is_valid(request),
    }


def test_real_plans_are_valid(schema):
    templates = (Template(**template).plan("p", ["a.mp4"], {}) for template in BUILT_IN_TEMPLATES.values())
    for plan in LESSON, *templates:
        assert accepts(schema, plan) == {True}


@pytest.mark.parametrize(
    "wrong",
    [
        step("trim_clip", clip="a", strat=4),
        step("jot", txet="a plugin's"),
        step("rendr"),
        step("render", preset="1080"),
        {"tool": "ingest"},
        {"tool": "render", "retrys": 1},
        {"kind": "agent_loop", "max_iterations": 0},
        {"kind": "parallel", "steps": [step("publish", chanel="local")]},
    ],
)
def test_a_misspelt_plan_is_not(schema, wrong):
    assert accepts(schema, {"steps": [wrong]}) == {False}


def test_a_plan_file_may_name_its_schema(tmp_path):
    (tmp_path / "plan.json").write_text(json.dumps(LESSON))
    assert Outline.of(read_plan(tmp_path / "plan.json")).problems == []


def test_it_describes_every_handler_that_a_run_or_a_session_has(schema):
    run, session = map(workflow._Definition.must_from_class, (Production, Session))
    assert set(schema["signals"]) == {*run.signals, *session.signals} - {RECHECK, OUTAGE}
    assert (set(schema["updates"]), set(schema["queries"])) == ({*run.updates, *session.updates}, set(run.queries))


@pytest.mark.slow
async def test_the_command_prints_one_value_of_valid_schemas_with_no_server(tmp_path):
    printed = (await command("schema", env=clean_environment(STUDIOBAY_HOME=str(tmp_path)))).json
    ports = [port for kind in ("workflows", "signals", "updates", "queries") for port in printed[kind].values()]
    for it in printed["plan"], *(port["input"] for port in ports if "input" in port):
        Draft202012Validator.check_schema(it)
    assert printed["signals"]["decide"]["input"]["required"] == ["gate", "digest", "decision", "by"]
    assert list(tmp_path.iterdir()) == []
