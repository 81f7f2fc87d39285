"""A built-in template renders only in order to publish, so for a channel that takes sound it does not."""

from studiobay.acts.tool import Toolbox
from studiobay.base.model import Json
from studiobay.base.problems import Refusal, parse
from studiobay.video.mixdown import MIXDOWN
from studiobay.video.render import RENDER
from studiobay.video.templates import BUILT_IN_TEMPLATES, Template


def without_unneeded_render(tools: Toolbox, template: Template, plan: Json) -> Json:
    """`plan` is what the template gave. A user's own template is run as it is written."""
    if all(template.steps != built_in["steps"] for built_in in BUILT_IN_TEMPLATES.values()):
        return plan
    last = plan["steps"][-1]
    try:
        needs = (tool := tools[last["tool"]]).footprint(parse(tool.Args, last["args"])).needs
    except Refusal:
        return plan  # The compiler says what is wrong with it.
    others = [step for step in plan["steps"] if step.get("tool") != RENDER]
    return plan | {"steps": others} if MIXDOWN in needs else plan
