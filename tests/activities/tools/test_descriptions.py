from tests.support.speech import SpeechStudio


def test_every_tool_and_every_argument_is_described_for_agents(tmp_path):
    tools = SpeechStudio(tmp_path).tools.values()
    assert all(tool.description for tool in tools)
    schemas = [tool.Args.model_json_schema() for tool in tools]
    models = [model for schema in schemas for model in (schema, *schema.get("$defs", {}).values())]
    fields = {(model["title"], name): field for model in models for name, field in model.get("properties", {}).items()}
    assert [name for name, field in fields.items() if not field.get("description")] == []
