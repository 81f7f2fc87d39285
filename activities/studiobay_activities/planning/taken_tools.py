"""A plugin's tool keeps its name, so a built-in template may find another tool under one that it needs."""

from studiobay.acts.tool import Toolbox
from studiobay.base.model import Json
from studiobay.base.problems import Refusal
from studiobay.video.templates import BUILT_IN_TEMPLATES, EXCERPT_TEMPLATES, Template
from studiobay_activities.tools.built_in import BuiltInTool


def steps_turned_off(tools: Toolbox, template: Template) -> Json:
    """As parameters. A template that makes an episode does without a step whose tool is not ours."""
    if all(template.steps != built_in["steps"] for built_in in BUILT_IN_TEMPLATES.values()):
        return {}
    return {name: False for name in template.parameters if template.parameters[name] is True and _is_taken(tools, name)}


def refuse_taken_tools(tools: Toolbox, template: Template, plan: Json) -> None:
    """`plan` is what the template gave."""
    if any(template.steps == built_in["steps"] for built_in in EXCERPT_TEMPLATES.values()):
        for name in (step["tool"] for step in plan["steps"]):
            if _is_taken(tools, name):
                message = f"This template needs the built-in `{name}`, whose name a plugin's tool has."
                raise Refusal(message, "Rename that tool, or write a template of your own.")


def _is_taken(tools: Toolbox, name: str) -> bool:
    return name in tools and not isinstance(tools[name], BuiltInTool)
