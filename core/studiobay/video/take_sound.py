"""What `sync` heard in a take. It is the take's stored file, so its hash stands for all that the take is."""

from fractions import Fraction
from typing import Literal

from studiobay.base.model import Json, Model
from studiobay.video.clips import Member
from studiobay.video.intervals import Interval

SIGNATURE = b'{"studiobay_take":'

Milliseconds = list[tuple[int, int]]
"""Stretches of the take, in order and apart."""


class TakeSound(Model):
    studiobay_take: Literal[1] = 1
    members: tuple[Member, ...]
    turns: dict[str, Milliseconds]
    """By heard recorder: when someone speaks into it, and does not merely leak into it from another."""
    plays_during: dict[str, Milliseconds]
    """By recorder, for those that do not play throughout: stand-ins, and heard ones that have others' voices too."""
    nearest_cameras: dict[str, str]
    """By heard recorder: the camera in which its speaker is clearly louder than in the others."""
    levels: dict[str, float] = {}  # noqa: RUF012
    """By heard recorder: roughly how loud its speaker is in it, in decibels."""
    given: Json = {}  # noqa: RUF012
    """The arguments that it was made with, which hold when it is made again."""

    @property
    def speakers(self) -> dict[str, list[Interval]]:
        """Each one's turns, by name. It is empty if the voices cannot be told apart and nobody was named."""
        speaking = [member for member in self.members if member.recorder in self.turns]
        if len(self.turns) < 2 and not any(member.speaker for member in speaking):
            return {}
        speakers: dict[str, list[Interval]] = {}
        for first in (member for member in speaking if not member.continues):
            # Someone else may have the microphone in a later file.
            named = [member for member in speaking if member.recorder == first.asset and member.speaker]
            for turn in in_seconds(self.turns[first.asset]):
                own = next((part for part in named if part.offset <= turn[0] < part.ends), first)
                speakers.setdefault(own.speaker or first.asset, []).append(turn)
        return speakers


def in_seconds(stretches: Milliseconds) -> list[Interval]:
    return [(Fraction(start, 1000), Fraction(end, 1000)) for start, end in stretches]
