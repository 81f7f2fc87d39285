"""The journal with its guards, gates and undo, for any program. It knows neither Temporal nor video.

The names here are all that is promised. Tools and guards are written with those of `studiobay`.
"""

from studiobay.acts.rules import Limits
from studiobay.acts.sessions import CallReply
from studiobay_engine.engine import Engine
from studiobay_engine.sessions.session import Session

__all__ = ["CallReply", "Engine", "Limits", "Session"]
