"""Two real recordings as a host and a guest who take turns, and the measures of what cleaning does to them."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from tests.support import footage, rooms
from tests.support.recordings import recording
from tests.support.rooms import RATE

_HOST, _GUEST = "example.mp4", "new-commentary.mp3"
TURNS = (
    (_HOST, 1.25, 4.9),
    (_GUEST, 0.15, 3.2),
    (_HOST, 5, 10.5),
    (_GUEST, 3.5, 6.6),
    (_HOST, 10.65, 13.3),
    (_HOST, 13.8, 17.4),
)
GAPS = (0.3, 1.2, 0.15, 0.8, 0.4, 1.5)
_LEAD, _CLEAR_OF_WORDS = RATE, RATE // 10


@dataclass(frozen=True)
class Conversation:
    speech: np.ndarray
    turns: list[slice]
    """Every second one is the guest's."""
    pauses: list[slice]

    def levels(self, sound):
        return np.array([20 * np.log10(rooms.level(sound[turn])) for turn in self.turns])

    def gap(self, sound):
        """Between the loudest turn and the quietest."""
        return float(np.ptp(self.levels(sound)))

    def noise(self, sound):
        """In each pause, against the louder speaker."""
        speech = max(self.levels(sound)[::2].mean(), self.levels(sound)[1::2].mean())
        return np.array([decibels(sound[pause]) for pause in self.pauses]) - speech


def said(turn, level):
    name, start, end = TURNS[turn]
    sound = _recorded(name)[round(start * RATE) : round(end * RATE)]
    return rooms.at_level(sound - sound.mean(), level)


def conversation(guest=0, gaps=GAPS):
    """`guest` is in decibels from the host."""
    parts, turns, pauses, at = [np.zeros(_LEAD)], [], [slice(0, _LEAD - _CLEAR_OF_WORDS)], _LEAD
    for number, gap in enumerate(gaps):
        words = said(number, guest * (number % 2))
        parts += [words, np.zeros(round(gap * RATE))]
        turns.append(slice(at, at + len(words)))
        at += len(words) + len(parts[-1])
        if len(parts[-1]) >= 3 * _CLEAR_OF_WORDS:
            pauses.append(slice(turns[-1].stop + _CLEAR_OF_WORDS, at - _CLEAR_OF_WORDS))
    return Conversation(np.concatenate(parts), turns, pauses)


NOISY = {
    "hiss at -15 dB": (0, lambda n: rooms.noise(n, -15)),
    "pink noise at -10 dB": (0, lambda n: rooms.pink(n, -10)),
    "a fan at -15 dB": (0, lambda n: rooms.fan(n, -15)),
    "a buzz at -12 dB that drifts about 50.2 Hz": (0, lambda n: rooms.drifting_hum(n, -12, 50.2)),
    "rumble at -8 dB": (0, lambda n: rooms.rumble(n, -8)),
    "a fan at -18 dB starts and stops": (0, lambda n: rooms.during(rooms.fan(n, -18), 0.3, 0.8) + rooms.noise(n, -50)),
    "guest at -20 dB, pink noise at -35": (-20, lambda n: rooms.pink(n, -35)),
    "guest at -20 dB, hiss at -28": (-20, lambda n: rooms.noise(n, -28)),
    "guest at -20 dB, hiss, hum and rumble": (
        -20,
        lambda n: rooms.noise(n, -35) + rooms.drifting_hum(n, -25, 59.9) + rooms.rumble(n, -25),
    ),
}
"""The guest's level, and what gives so many samples of noise."""


def recorded(scene):
    guest, room = NOISY[scene]
    talk = conversation(guest)
    return talk, talk.speech + room(len(talk.speech))


def decibels(sound):
    return float(10 * np.log10(np.mean(np.square(sound, dtype=float)) + 1e-14))


def delay(sound, original):
    """In samples, by cross-correlation."""
    size = 1 << (2 * len(original)).bit_length()
    lag = int(np.fft.irfft(np.fft.rfft(sound, size) * np.fft.rfft(original, size).conj()).argmax())
    return lag if lag < size // 2 else lag - size


@cache
def _recorded(name):
    return footage.samples(recording(name))
