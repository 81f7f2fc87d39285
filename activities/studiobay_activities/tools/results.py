"""The base of every built-in tool's result, and the results that several modules share."""

from typing import Annotated, Self

from pydantic import Field

from studiobay.base.model import Model
from studiobay.video.clips import Clip

OMIT_NONE = Field(exclude_if=lambda value: value is None)


class ToolResult(Model):
    warnings: Annotated[tuple[str, ...], Field(exclude_if=lambda warnings: not warnings)] = ()
    """What whoever approves the work should know. It is left out when there is none."""


class ClipId(ToolResult):
    clip: str
    """The clip's id."""


class ClipSpan(Model):
    clip: str
    """The clip's id."""
    start: float
    """In seconds of the source."""
    end: float
    """In seconds of the source."""
    seconds: float
    """How long it lasts in the episode, at its speed."""

    @classmethod
    def of(cls, id: str, clip: Clip) -> Self:
        start, end, seconds = (round(float(time), 3) for time in (clip.start, clip.end, clip.seconds))
        return cls(clip=id, start=start, end=end, seconds=seconds)


class ClipResult(ClipSpan, ToolResult):
    pass
