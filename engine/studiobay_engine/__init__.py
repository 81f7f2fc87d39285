"""The journal with its guards, gates and undo, for any program. It knows neither Temporal nor video.

The names here are all that is promised. Tools and guards are written with those of `studiobay`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from studiobay.acts.rules import Limits
from studiobay.acts.sessions import CallReply

if TYPE_CHECKING:
    from studiobay_engine.engine import Engine
    from studiobay_engine.sessions.session import Session

__all__ = ["CallReply", "Engine", "Limits", "Session"]

_MODULES = {"Engine": "studiobay_engine.engine", "Session": "studiobay_engine.sessions.session"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """On first use, since a command that needs only `files` would otherwise wait 0.2 s for SQLAlchemy."""
        if name not in _MODULES:
            raise AttributeError(name)
        return getattr(import_module(_MODULES[name]), name)
