"""Which recorders of a take are heard, when, and who speaks into each."""

import math
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import pairwise

import numpy as np

from studiobay.video.clips import Member
from studiobay.video.intervals import Interval, joined
from studiobay.video.recorders import by_recorder, is_screen
from studiobay.video.take_sound import Milliseconds, TakeSound
from studiobay_activities.media.silence import Flags
from studiobay_activities.media.sliding import highest, runs
from studiobay_activities.media.takes.levels import EVIDENCE, STEPS_PER_SECOND, Contrast, Level, contrast
from studiobay_activities.media.takes.sketch import Sketch

_NEARER_DB, _MUCH_NEARER_DB = 3, 12
_USUAL_SHARE = 0.05
_SPEAKER_STEPS, _SCREEN_SPEAKER_STEPS = EVIDENCE, 10 * STEPS_PER_SECOND
"""A screen's chimes are heard, but are nobody's voice."""
_NEARER_CAMERA_DB = 0.75
_HOLD_STEPS = 4
_SAME_VOICE = 0.7


def take_sound(members: Sequence[Member], sketches: Mapping[str, Sketch], chosen: Collection[str] | None) -> TakeSound:
    """`members` are lined up. `chosen` are those that are to be heard, unless that is left to their sound."""
    voices = _Voices(members, sketches)
    if chosen:
        heard = [name for name, parts in voices.parts.items() if any(part.asset in chosen for part in parts)]
    else:
        heard = voices.worth_hearing(always={member.recorder for member in members if member.speaker})
    speaking = voices.speaking(heard)
    plays = ({} if chosen else voices.not_doubling(heard)) | voices.stand_ins(heard, speaking)
    speaking = {name: own for name, own in speaking.items() if (own & voices.running(name)).any()}
    return TakeSound(
        members=[member.but(heard=member.recorder in heard) for member in members],
        turns={name: _in_milliseconds(_spans(own)) for name, own in speaking.items()},
        plays_during={name: _in_milliseconds(spans) for name, spans in plays.items()},
        nearest_cameras=voices.nearest_cameras(list(speaking)),
        levels={name: voices.level(name, own) for name, own in speaking.items()},
    )


class _Voices:
    def __init__(self, members: Sequence[Member], sketches: Mapping[str, Sketch]) -> None:
        steps = math.ceil(max(member.ends for member in members) * STEPS_PER_SECOND)
        parts = by_recorder([member for member in members if not sketches[member.asset].is_silent])
        self._levels = {name: Level(own, sketches, steps) for name, own in parts.items()}
        self.parts = dict(sorted(parts.items(), key=lambda item: -self._levels[item[0]].merit))
        """Of the recorders that have sound, with the best to listen to first."""
        self._contrast = cache(lambda name, other: contrast(self._levels[name], self._levels[other]))

    def worth_hearing(self, always: Collection[str]) -> list[str]:
        """The best, and each that has a voice which the others lack."""
        heard = [name for name in self.parts if name in always]
        for name in self.parts:
            if name not in heard and (not heard or self._adds_a_voice(name, heard)):
                heard.append(name)
        # The best may be a mix of those that came after it.
        for name in [name for name in heard if name not in always]:
            if (others := [it for it in heard if it != name]) and not self._adds_a_voice(name, others):
                heard = others
        return [name for name in self.parts if name in heard]

    def not_doubling(self, heard: Sequence[str]) -> dict[str, list[Interval]]:
        """When those play that have another's voice as loud as their own: not while that one speaks alone."""
        plays = {}
        for name in heard:
            found = ((other, self._contrast(name, other)) for other in heard if other != name)
            if doubled := [other for other, it in found if it and it.rise < _NEARER_DB and it.likeness > _SAME_VOICE]:
                theirs = np.any([self.nearest(other, [name], 1 / 2) for other in doubled], axis=0)
                plays[name] = _spans(_held(self.nearest(name, doubled, 1 / 3)) | ~_held(theirs))
        return plays

    def speaking(self, heard: Sequence[str]) -> dict[str, Flags]:
        speaking: dict[str, Flags] = {}
        for name in heard:
            # Of two that hear the same, the better one has the voice.
            own = self.nearest(name, [it for it in heard if it in speaking or self._contrast(name, it)], 1 / 3)
            if own.sum() >= (_SCREEN_SPEAKER_STEPS if is_screen(self.parts[name][0]) else _SPEAKER_STEPS):
                speaking[name] = own
        return speaking

    def stand_ins(self, heard: Sequence[str], speaking: Mapping[str, Flags]) -> dict[str, list[Interval]]:
        """When others play for heard recorders that are not running. `speaking` gains the turns that they carry."""
        stand_ins: dict[str, list[Interval]] = {}
        edges = {edge for parts in self.parts.values() for part in parts for edge in (part.offset, part.ends)}
        for start, end in pairwise(sorted(edges)):
            running = [name for name, parts in self.parts.items() if any(it.offset <= start < it.ends for it in parts)]
            playing, absent = [it for it in heard if it in running], [it for it in heard if it not in running]
            for spare in (name for name in running if absent and name not in heard):
                if not playing:
                    stand_ins.setdefault(spare, []).append((start, end))
                elif self._adds_a_voice(spare, playing):
                    # It plays only for the voice that is missing, and so does not spoil those that are there.
                    missed = self.nearest(spare, playing, 1 / 2)
                    missed[: round(start * STEPS_PER_SECOND)] = missed[round(end * STEPS_PER_SECOND) :] = False
                    stand_ins.setdefault(spare, []).extend(
                        (max(start, a), min(end, b)) for a, b in _spans(_held(missed))
                    )
                    for name, own in speaking.items():
                        own[missed] = [name] == absent
                else:
                    continue
                playing.append(spare)
        return {name: spans for name, spans in stand_ins.items() if spans}

    def nearest_cameras(self, speakers: Sequence[str]) -> dict[str, str]:
        cameras = [name for name, parts in self.parts.items() if parts[0].picture and not is_screen(parts[0])]
        alone = [self.nearest(name, speakers, 2 / 3) & self.running(*speakers) for name in speakers]
        cameras = [it for it in cameras if all((steps & self._levels[it].running).sum() >= EVIDENCE for steps in alone)]
        if len(cameras) < 2 or len(speakers) < 2:
            return {}

        def level(camera: Level, speaker: Level, steps: Flags) -> float:
            return float(np.median((camera.steady - speaker.steady)[steps & camera.running]))

        rows = zip(speakers, alone, strict=True)
        table = np.array(
            [[level(self._levels[it], self._levels[name], steps) for it in cameras] for name, steps in rows]
        )
        # What is left without each microphone's gain and each camera's is how near they are to each other.
        table -= table.mean(axis=0)
        table -= table.mean(axis=1, keepdims=True)
        nearest = {}
        while table.max() >= _NEARER_CAMERA_DB:
            speaker, camera = divmod(int(table.argmax()), len(cameras))
            nearest[speakers[speaker]] = cameras[camera]
            table[speaker] = table[:, camera] = 0
        return nearest

    def running(self, *names: str) -> Flags:
        return np.asarray(np.all([self._levels[name].running for name in names], axis=0))

    def level(self, name: str, steps: Flags) -> float:
        return round(float(np.median(self._levels[name].steady[steps & self.running(name)])), 1)

    def nearest(self, name: str, others: Sequence[str], share: float) -> Flags:
        """When it has a voice of its own: its lead is that share of the way from its least to its most."""
        level = self._levels[name]
        nearest = level.sounding.copy()
        for other in (other for other in others if other != name):
            usual, theirs = self._contrast(name, other), self._levels[other]
            leads = level.brief - theirs.brief > usual.least + share * (usual.most - usual.least) if usual else False
            nearest &= leads | ~theirs.running
        return nearest

    def _adds_a_voice(self, name: str, others: Sequence[str]) -> bool:
        if not all(_is_another_voice(self._contrast(name, other)) for other in others):
            return False
        return bool((self.nearest(name, others, 1 / 2) & self.running(*others)).sum() >= EVIDENCE // 2)


def _is_another_voice(found: Contrast | None) -> bool:
    """Someone who turns or walks gets louder in one recorder or fainter in one, but seldom by much, or in both."""
    if found is None:
        return False
    is_nearer = min(found.rise, found.drop) >= _NEARER_DB and found.share >= _USUAL_SHARE
    return is_nearer or (
        found.most - found.least >= _MUCH_NEARER_DB + _NEARER_DB and max(found.rise, found.drop) >= _MUCH_NEARER_DB
    )


def _spans(flags: Flags) -> list[Interval]:
    edges = runs(flags).tolist()
    return [(Fraction(start, STEPS_PER_SECOND), Fraction(end, STEPS_PER_SECOND)) for start, end in edges]


def _held(flags: Flags) -> Flags:
    """From before the first consonant to after the last."""
    return highest(flags.astype(np.float32), _HOLD_STEPS) > 0


def _in_milliseconds(spans: Sequence[Interval]) -> Milliseconds:
    return [(round(start * 1000), round(end * 1000)) for start, end in joined(spans)]
