"""A template is a plan without its ingests, with `${name}` wherever a parameter goes."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from studiobay.acts.authority import Envelope
from studiobay.base.model import Input, Json, canonical
from studiobay.base.problems import Problem, Refusal
from studiobay.base.source import SOURCE_ARGUMENT
from studiobay.base.spelling import did_you_mean
from studiobay.plans.plan import MOST_BYTES

DEFAULT_TEMPLATE = "lesson"

_PLACEHOLDER = re.compile(r"\$\{(\w+)\}")


class Template(Input):
    parameters: Json = {}  # noqa: RUF012
    """Each parameter's default. One whose default is null must be given. `${project}` is always there."""
    request: str | None = None
    envelope: Envelope | None = None
    steps: list[Any]

    def plan(self, project: str, sources: Sequence[str], given: Mapping[str, Any]) -> Json:
        problems = [
            Problem(message=f"The template has no parameter `{name}`.", hint=did_you_mean(name, self.parameters))
            for name in given
            if name not in self.parameters
        ]
        values = {"project": project, **_filled(self.parameters, {"project": project}), **given}
        problems += [
            Problem(message=f"The template needs the parameter `{name}`.", hint=f"Give it: --set {name}=…")
            for name, value in values.items()
            if value is None
        ]
        if problems:
            raise Refusal.of(problems)
        plan: Json = _filled(self.model_dump(mode="json", exclude={"parameters"}, exclude_none=True), values)
        ingests = [{"tool": "ingest", "args": {SOURCE_ARGUMENT: source}} for source in sources]
        return plan | {"steps": ingests + plan["steps"]}


def _filled(data: Any, values: Json) -> Any:
    """Values go into parsed data, once, so that they stay text whatever they hold."""
    sizes = {name: len(canonical(value)) - len('""') for name, value in values.items()}
    if sum(sizes.get(name, 0) for name in _PLACEHOLDER.findall(canonical(data))) > MOST_BYTES:
        message = f"With its parameters filled in, the template is larger than {MOST_BYTES // 1024} KB."
        raise Refusal(message, "Give shorter values, or use them less often.")
    return _substituted(data, values)


def _substituted(data: Any, values: Json) -> Any:
    def value_of(placeholder: re.Match[str]) -> Any:
        if placeholder[1] not in values:
            message = f"The template uses {placeholder[0]}, which is not among its parameters."
            raise Refusal(message, did_you_mean(placeholder[1], values))
        return values[placeholder[1]]

    if isinstance(data, dict):
        return {key: _substituted(value, values) for key, value in data.items()}
    if isinstance(data, list):
        return [_substituted(item, values) for item in data]
    if not isinstance(data, str):
        return data
    if whole := _PLACEHOLDER.fullmatch(data):
        return value_of(whole)
    return _PLACEHOLDER.sub(lambda placeholder: str(value_of(placeholder)), data)


def _built_in(style: str, render: Json) -> Json:
    return {
        "parameters": {"title": "${project}", "channel": "local"},
        "steps": [
            {"tool": "assemble", "args": {"style": style}},
            {"tool": "silence_cut"},
            {"tool": "render", "args": render},
            {"tool": "publish", "args": {"channel": "${channel}", "title": "${title}"}},
        ],
    }


BUILT_IN_TEMPLATES = {
    "lesson": _built_in("lesson", {}),
    "podcast": _built_in("podcast", {"preset": "720p"}),
    "short": _built_in("short", {"preset": "vertical"}),
}
