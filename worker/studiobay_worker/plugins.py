"""Finds users' own tools, guards and channels."""

import pkgutil
import sys
from importlib.metadata import entry_points
from types import ModuleType

from studiobay.acts.guards import checked_guard
from studiobay.base.problems import Refusal
from studiobay.video.plugin import Plugin
from studiobay_worker.settings import Settings


def load_plugins(settings: Settings) -> Plugin:
    """All of them as one."""
    if settings.plugins and str(settings.home) not in sys.path:
        sys.path.append(str(settings.home))
    names = [*(entry.value for entry in entry_points(group="studiobay.plugins")), *settings.plugins]
    plugins = {id(plugin): plugin for plugin in map(_load, names)}.values()
    return Plugin(
        tools=[tool for plugin in plugins for tool in plugin.tools],
        guards=[guard for plugin in plugins for guard in plugin.guards],
        channels={kind: make for plugin in plugins for kind, make in plugin.channels.items()},
    )


def _load(name: str) -> Plugin:
    try:
        found = pkgutil.resolve_name(name.removesuffix(".py"))
    except Exception as error:
        hint = "Install it, or put its file in the home."
        raise Refusal(f"The plugin `{name}` did not load: {type(error).__name__}: {error}.", hint) from error
    if isinstance(found, ModuleType):
        found = getattr(found, "plugin", None)
    if not isinstance(found, Plugin):
        raise Refusal(f"`{name}` holds no plugin.", "Give it `plugin = studiobay.Plugin(tools=[…])`.")
    try:
        for guard in found.guards:
            checked_guard(guard)
    except ValueError as error:
        raise Refusal(f"The plugin `{name}` is refused. {error}") from None
    return found
