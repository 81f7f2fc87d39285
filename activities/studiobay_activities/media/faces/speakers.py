"""Whose face a shot shows when. The whole shot is weighed at once, so a turn starts with its first words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from studiobay_activities.media.faces.sightings import MOUTH, SAMPLE, SIZE, Numbers
from studiobay_activities.media.faces.tracks import Track

_QUIET, _SPEAKING = 0.006, 0.018
"""How much the gap between the lips changes from sample to sample, on average."""
_SEEN = 0.5
"""What a second of a face is worth if it is silent. Speaking adds 1."""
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
    gains = {track: (_worth(track, largest, pace) / pace).tolist() for track in tracks}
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


def speaking(track: Track, pace: float) -> Numbers:
    """From 0 to 1, for each of its samples."""
    mouth = np.full(len(track.samples), np.nan)
    mouth[track.rows[:, SAMPLE].astype(int) - track.samples.start] = track.rows[:, MOUTH]
    # A yawn or a smile is one large change, and speech is many.
    moved = np.minimum(np.nan_to_num(np.abs(np.diff(mouth, append=mouth[-1]))), 2 * _SPEAKING)
    reach = round(pace / 2)
    mean = np.convolve(np.pad(moved, reach, "reflect"), np.ones(2 * reach + 1) / (2 * reach + 1), "valid")
    return np.asarray(np.clip((mean - _QUIET) / (_SPEAKING - _QUIET), 0, 1))


def _worth(track: Track, largest: float, pace: float) -> Numbers:
    """Size counts for little: it decides between silent faces, but never pays for a cut in a pause."""
    seen = np.isin(track.samples, track.rows[:, SAMPLE])
    return np.asarray(seen * (_SEEN + 0.02 * track.usual[SIZE] / largest) + speaking(track, pace))
