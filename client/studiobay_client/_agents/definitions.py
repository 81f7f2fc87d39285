"""The tools that an agent has, by the name that it calls each."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from studiobay.acts.tool import Effect
from studiobay.base.spelling import unused_name
from studiobay.messages.toolbox import ToolManual
from studiobay_client._agents.own_tools import FORK, OWN_TOOLS


@dataclass(frozen=True)
class Definition:
    name: str
    """The tool's own, unless a plugin's has that of one of ours."""
    manual: ToolManual
    is_own: bool
    is_offered: bool
    project_argument: str | None
    """None if the project is fixed."""

    @property
    def effect(self) -> Effect:
        return self.manual.effect


def definitions(
    manuals: Iterable[ToolManual], envelope: Collection[str] | None, *, with_project: bool
) -> dict[str, Definition]:
    """Those that are not offered are there too: a call of one goes to the guards, so that the audit shows it."""
    found: dict[str, Definition] = {}
    may_fork = with_project and (envelope is None or FORK in envelope)
    own = [(tool.manual(name), True) for name, tool in OWN_TOOLS.items() if name != FORK or may_fork]
    for manual, is_own in [*own, *((manual, False) for manual in manuals)]:
        name = unused_name(manual.name, found)
        is_offered = is_own or (manual.is_offered and (envelope is None or manual.name in envelope))
        project = unused_name("project", manual.args.get("properties", {})) if with_project else None
        found[name] = Definition(name, manual, is_own, is_offered, project)
    return found
