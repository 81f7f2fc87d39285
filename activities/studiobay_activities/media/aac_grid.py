"""Lays AAC's frames on the recordings' own samples, so that a stretch of one is encoded alike wherever it is placed."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from studiobay_activities.media.audio_layout import AudioLayout, Voice
from studiobay_activities.media.mp4.sound_track import AAC_FRAME

LEAD, TAIL = 8 * AAC_FRAME, 3 * AAC_FRAME
"""Encoded before and after a piece, and dropped. By then the encoder has settled, and picks its neighbours' windows."""

_LONG = 512 * AAC_FRAME
_SHORT = 8 * AAC_FRAME
_SHORTEST_INSIDE = 32 * AAC_FRAME
_CUT_REACH = 6 * AAC_FRAME
"""How far from a cut the other clip can be heard, or can move the limiter."""


def on_frames(audio: AudioLayout) -> AudioLayout:
    """With each voice moved by at most half a frame from its own exact place, so the error never adds up.

    Its ends move with it, so nothing that was cut is heard. Music stays, since its repeats must meet.
    """
    moves = {voice: (leader.shift + AAC_FRAME // 2) % AAC_FRAME - AAC_FRAME // 2 for voice, leader in _leaders(audio)}

    def moved(voice: Voice) -> Voice:
        by = moves.get(voice, 0)
        # What is pushed past an end of the episode fades at that end.
        start, end = max(voice.start + by, min(voice.start, 0)), min(voice.end + by, max(voice.end, audio.length))
        return replace(voice, start=start, end=end, shift=voice.shift - by)

    voices = (voice for voice in map(moved, audio.voices) if voice.start < voice.end)
    return replace(audio, voices=tuple(voices))


def piece_spans(audio: AudioLayout) -> list[tuple[int, int]]:
    """Of a layout that is on frames. Pieces are long inside a voice, and short around a cut, which edits change."""
    edges = {0}
    for voice, leader in _leaders(audio):
        if voice is leader and voice.shift % AAC_FRAME == 0:
            edges.update(edge for edge in _edges_inside(voice) if 0 < edge < audio.length)
    # Where no voice leads, they are counted from the last edge.
    starts = [at for start, end in pairwise([*sorted(edges), audio.length]) for at in range(start, end, _LONG)]
    return list(pairwise([*starts, audio.length]))


def _edges_inside(voice: Voice) -> list[int]:
    first, last = voice.start + voice.shift + _CUT_REACH + LEAD, voice.end + voice.shift - _CUT_REACH - TAIL
    first, last = first + -first % _SHORT, last - last % _SHORT
    if last - first < _SHORTEST_INSIDE:
        return [first - voice.shift] if first <= last else []
    return [edge - voice.shift for edge in (first, *range(first + -first % _LONG, last, _LONG), last)]


def _leaders(audio: AudioLayout) -> Iterator[tuple[Voice, Voice]]:
    """Each voice, with the one that it lies within or else itself. The two may hold one sound, so they keep in step."""
    leader = None
    for voice in sorted((it for it in audio.voices if it.bus != "music"), key=lambda it: (it.start, -it.end)):
        if leader is None or voice.end > leader.end:
            leader = voice
        yield voice, leader
