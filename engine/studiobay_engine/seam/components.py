"""What the engine works with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from studiobay.acts.decision import Decision
from studiobay.acts.guards import Guard
from studiobay.acts.journal import Entry
from studiobay.acts.rules import WALKBACK, Limits
from studiobay.acts.tool import Effect, Tool, Toolbox
from studiobay.base.model import Json
from studiobay.base.problems import Refusal
from studiobay_engine.files.inventory import MediaInventory
from studiobay_engine.seam.walkback_tool import Walkback
from studiobay_engine.store.database import Store
from studiobay_engine.store.renewal import Renewer


class ApproverPolicy:
    """Whose decision counts. By default anyone's, and the record says "unverified"."""

    def signers(self, subject: Json) -> tuple[str, ...]:
        return ()

    def key_of(self, name: str) -> str:
        return ""

    def objection(self, run: str, decision: Decision, subject: Json) -> str | None:
        return None


@dataclass(kw_only=True)
class Components:
    store: Store
    media: MediaInventory
    tools: Toolbox
    guards: Sequence[Guard]
    limits: Limits
    approvers: ApproverPolicy
    review_url: Callable[[str, str, datetime], str]
    """The link for a run's gate, good until that time."""
    renewer: Renewer

    def tool(self, name: str, version: int | None = None) -> Tool[Any, Any]:
        tool = Walkback(self.store) if name == WALKBACK else self.tools.get(name)
        if tool is None:
            hint = "Install it, or list it under `plugins` in the settings."
            raise Refusal(f"This worker has no tool `{name}`.", hint)
        if version not in (None, tool.version):
            message = (
                f"This step is pinned to version {version} of `{name}`, and this worker has version {tool.version}."
            )
            raise Refusal(message, "Start a new run, or a worker with that version.")
        return tool

    def tool_of(self, entry: Entry, version: int | None = None) -> Tool[Any, Any]:
        """Once a plugin is gone, its tool's name may be another's, which must not be handed its inverse."""
        tool = self.tool(entry.tool, version)
        if entry.effect is Effect.OUTSIDE and tool.effect is not Effect.OUTSIDE:
            hint = "List the plugin that made it under `plugins` in the settings."
            raise Refusal(f"This worker's `{entry.tool}` is not the tool that made {entry.label}.", hint)
        return tool
