"""A plugin's tool keeps its name, so a built-in template may find another tool under one that it needs."""

from studiobay.acts.tool import Toolbox
from studiobay.base.model import Json
from studiobay.base.problems import Refusal
from studiobay.video.templates import EXCERPT_TEMPLATES, Template
from studiobay_activities.tools.built_in import BuiltInTool


def refuse_taken_tools(tools: Toolbox, template: Template, plan: Json) -> None:
    """`plan` is what the template gave. Those that make an episode use only names that no plugin may have."""
    if any(template.steps == built_in["steps"] for built_in in EXCERPT_TEMPLATES.values()):
        for name in (step["tool"] for step in plan["steps"]):
            if name in tools and not isinstance(tools[name], BuiltInTool):
                message = f"This template needs the built-in `{name}`, whose name a plugin's tool has."
                raise Refusal(message, "Rename that tool, or write a template of your own.")
