from studiobay.video.plugin import Plugin
from studiobay_activities.tools.results import ToolResult
from studiobay_worker.settings import load_settings
from studiobay_worker.storage import open_media
from studiobay_worker.wiring import tools_of
from tests.support.speech import SpeechStudio


def test_every_tool_and_every_argument_is_described_for_agents(tmp_path):
    tools = SpeechStudio(tmp_path).tools.values()
    assert all(tool.description for tool in tools)
    schemas = [tool.Args.model_json_schema() for tool in tools]
    models = [model for schema in schemas for model in (schema, *schema.get("$defs", {}).values())]
    fields = {(model["title"], name): field for model in models for name, field in model.get("properties", {}).items()}
    assert [name for name, field in fields.items() if not field.get("description")] == []


def test_a_default_that_a_schema_shows_can_be_given(tmp_path):
    tool = SpeechStudio(tmp_path).tools["silence_cut"]
    defaults = {name: field["default"] for name, field in tool.Args.model_json_schema()["properties"].items()}
    assert (defaults["min_silence"], tool.Args(**defaults)) == (0.7, tool.Args())


def test_every_built_in_tool_declares_its_result(tmp_path):
    settings = load_settings(tmp_path)
    tools = tools_of(settings, open_media(settings), Plugin())
    assert [name for name, tool in tools.items() if not issubclass(tool.Result or object, ToolResult)] == []
