"""Whose face a shot shows when. The whole shot is weighed at once, so a turn starts with its first words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from studiobay_activities.media.faces.sightings import SIZE, Numbers
from studiobay_activities.media.faces.tracks import Track

_SEEN = 0.5
"""What a second of a face is worth if it is silent. Speaking adds up to 1."""
_SWITCH = 1.0
"""What it costs to go to another face, so an interjection of under two seconds does not pay for both cuts."""


@dataclass(frozen=True)
class Turn:
    """It lasts until the next."""

    start: int
    track: Track


@dataclass(frozen=True)
class _Choice:
    turn: Turn
    before: "_Choice | None"


def turns(tracks: Sequence[Track], samples: range, pace: float) -> list[Turn]:
    """The sequence that is worth most (Viterbi's algorithm). A face that is lost stays chosen, at no gain."""
    largest = max((track.usual[SIZE] for track in tracks), default=1)
    waiting = sorted(tracks, key=lambda track: -track.samples.start)
    gains = {track: (_worth(track, largest) / pace).tolist() for track in tracks}
    live: dict[Track, tuple[float, _Choice]] = {}
    best: tuple[float, _Choice | None] = (0, None)
    for sample in samples:
        while waiting and waiting[-1].samples.start <= sample:
            track = waiting.pop()
            live[track] = (-np.inf, _Choice(Turn(sample, track), None))
        total, chosen = best
        for track, (own, choice) in list(live.items()):
            if (switched := total - _SWITCH * (chosen is not None)) > own:
                own, choice = switched, _Choice(Turn(sample, track), chosen)
            live[track] = (own + gains[track][sample - track.samples.start], choice)
            if live[track][0] > best[0]:
                best = live[track]
            if sample == track.samples[-1]:
                del live[track]
    found, choice_before = [], best[1]
    while choice_before:
        found.append(choice_before.turn)
        choice_before = choice_before.before
    return found[::-1]


def _worth(track: Track, largest: float) -> Numbers:
    """Size decides between faces that are both silent, or both speak. It is too little to pay for cuts in a pause."""
    size = track.usual[SIZE] / largest
    return np.asarray(track.seen * (_SEEN + 0.05 * size) + track.speaking * (1 + size) / 2)
