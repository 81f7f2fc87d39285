"""Speech as it is recorded in difficult rooms. Levels are in decibels from the main speaker's."""

import wave
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

RATE = 48000
_SPEAKER = 0.08


def level(sound):
    """That of its louder tenths of a second, so that pauses do not count."""
    power = np.square(sound[: len(sound) // 4800 * 4800]).reshape(-1, 4800).mean(axis=1)
    return np.sqrt(power[power > power.mean() / 10].mean())


def at_level(sound, decibels):
    return sound * _SPEAKER * 10 ** (decibels / 20) / level(sound)


def noise(length, decibels, slope=0, corner=20):
    """Its amplitude falls as the frequency to the power of `slope`, from `corner` Hz up."""
    size = 1 << length.bit_length()
    shape = (1 + (np.fft.rfftfreq(size, 1 / RATE) / corner) ** 2) ** (-slope / 2)
    spectrum = np.fft.rfft(np.random.default_rng(1).standard_normal(size)) * shape
    return at_level(np.fft.irfft(spectrum)[:length], decibels)


def pink(length, decibels):
    return noise(length, decibels, 0.5)


def rumble(length, decibels):
    return noise(length, decibels, 2, 80)


def hum(length, decibels, mains=50):
    turns = 2 * np.pi * mains * np.arange(RATE) / RATE
    return np.resize(at_level(sum(np.sin(n * turns) / n**1.5 for n in range(1, 12)), decibels), length)


def drifting_hum(length, decibels, mains):
    """A buzz of 25 harmonics, whose frequency wanders as much as a grid's does."""
    seconds = np.arange(length) / RATE
    turns = 2 * np.pi * np.cumsum(mains + 0.02 * np.sin(2 * np.pi * seconds / 60)) / RATE
    return at_level(sum(np.sin(n * turns + n * n) / n for n in range(1, 26)), decibels)


def fan(length, decibels):
    """Rushing air that swells a little, and the whine of the blades."""
    seconds = np.arange(length) / RATE
    whine = sum(np.sin(2 * np.pi * 137 * n * seconds) / n for n in (1, 2, 5))
    air = noise(length, 0, 1, 400) * (1 + 0.1 * np.sin(2 * np.pi * 0.7 * seconds))
    return at_level(air + at_level(whine, -8), decibels)


def music(length, decibels):
    """Struck chords, two a second, over a held bass."""
    seconds = np.arange(RATE // 2) / RATE
    roots = np.random.default_rng(1).choice([0, 2, 5, 7, 9], -(-length // len(seconds)))
    notes = [(step, overtone) for step in (0, 7, 16) for overtone in (1, 2, 3, 4)]
    struck = np.exp(-4 * seconds) * np.minimum(1, seconds * 200) * np.minimum(1, seconds[::-1] * 200)
    chords = {
        root: struck * sum(np.sin(2 * np.pi * 220 * 2 ** ((root + step) / 12) * n * seconds) / n for step, n in notes)
        for root in set(roots)
    }
    bass = np.sin(2 * np.pi * 110 * np.arange(length) / RATE) / 2
    return at_level(np.concatenate([chords[root] for root in roots])[:length] + bass, decibels)


def applause(length, decibels):
    random = np.random.default_rng(1)
    claps = (random.random(length) < 100 / RATE) * random.standard_normal(length)
    return at_level(np.convolve(claps, noise(9600, 0, 1, 1500)[:400] * np.exp(-np.arange(400) / 80), "same"), decibels)


def saved(path, sound):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(np.round(sound.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return path


@dataclass(frozen=True)
class Scene:
    guest: float = 0
    """The level of every third phrase."""
    room: Callable | None = None
    """Gives so many samples of noise."""
    drift: tuple[float, ...] = (0,)
    """The gain of the speech at even steps from start to end."""
    room_drift: tuple[float, ...] = (0,)

    def gain(self, turn):
        return 10 ** (self.guest / 20) if turn % 3 == 1 else 1

    def record(self, speech):
        def drifted(sound, steps):
            return sound * 10 ** (np.interp(np.linspace(0, len(steps) - 1, len(sound)), range(len(steps)), steps) / 20)

        return drifted(speech, self.drift) + (drifted(self.room(len(speech)), self.room_drift) if self.room else 0)


def during(sound, start, end):
    share = np.arange(len(sound)) / len(sound)
    return sound * ((share >= start) & (share < end))


SCENES = {
    "clean": Scene(),
    "guest at -20 dB, pink noise at -26": Scene(-20, lambda n: pink(n, -26)),
    "guest at -35 dB, no noise": Scene(-35),
    "guest at -30 dB, hiss at -35": Scene(-30, lambda n: noise(n, -35)),
    "guest at -25 dB, hum at -22": Scene(-25, lambda n: hum(n, -22) + noise(n, -55)),
    "guest at -20 dB, rumble at -18": Scene(-20, lambda n: rumble(n, -18)),
    "hiss at -15 dB": Scene(room=lambda n: noise(n, -15)),
    "pink noise at -12 dB": Scene(room=lambda n: pink(n, -12)),
    "hum at -12 dB": Scene(room=lambda n: hum(n, -12, 60)),
    "rumble at -10 dB": Scene(room=lambda n: rumble(n, -10)),
    "a fan at -18 dB starts and stops": Scene(room=lambda n: during(pink(n, -18), 0.3, 0.8) + noise(n, -50)),
    "room tone at -22 dB, then digital silence": Scene(room=lambda n: during(pink(n, -22), 0, 0.6)),
    "the speaker fades by 35 dB, noise at -45": Scene(room=lambda n: pink(n, -45), drift=(0, -35)),
    "speaker and noise rise by 35 dB": Scene(room=lambda n: pink(n, -20), drift=(-35, 0), room_drift=(-35, 0)),
    "the speaker wanders by 25 dB, noise at -32": Scene(room=lambda n: pink(n, -32), drift=(0, -25, 0, -25, 0)),
    "noise rises from -50 to -14 dB": Scene(room=lambda n: pink(n, 0), room_drift=(-50, -14)),
}
