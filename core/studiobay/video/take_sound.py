"""What `sync` heard in a take. It is the take's stored file, so its hash stands for all that the take is."""

from fractions import Fraction
from typing import Literal

from studiobay.base.model import Model
from studiobay.video.clips import Member
from studiobay.video.intervals import Interval

SIGNATURE = b'{"studiobay_take":'

Milliseconds = list[tuple[int, int]]
"""Stretches of the take, in order and apart."""


class TakeSound(Model):
    studiobay_take: Literal[1] = 1
    members: tuple[Member, ...]
    turns: dict[str, Milliseconds]
    """By heard member: when someone speaks into it, and does not merely leak into it from another."""
    stand_ins: dict[str, Milliseconds]
    """By member that is not heard: when it plays all the same, because one that is had not started or had stopped."""
    nearest_cameras: dict[str, str]
    """By heard member: the camera in which its speaker is clearly louder than in the others."""

    @property
    def speakers(self) -> dict[str, list[Interval]]:
        """Each one's turns, by name. It is empty if the voices cannot be told apart and nobody was named."""
        speaking = [member for member in self.members if member.asset in self.turns]
        speakers: dict[str, list[Interval]] = {}
        for member in speaking if len(speaking) > 1 or any(member.speaker for member in speaking) else ():
            speakers.setdefault(member.speaker or member.asset, []).extend(in_seconds(self.turns[member.asset]))
        return speakers


def in_seconds(stretches: Milliseconds) -> list[Interval]:
    return [(Fraction(start, 1000), Fraction(end, 1000)) for start, end in stretches]
