"""Conversations, and what recorders that ran during them would hold."""

import wave
from dataclasses import dataclass

import numpy as np

from tests.support import conversations, footage, rooms
from tests.support.recordings import recording

RATE = 16_000
_SPEAKER = 0.08


def babble(seconds, seed, pitch=120):
    """Syllables with a pitch and formants, in phrases, none of which comes twice."""
    random, parts, left = np.random.default_rng(seed), [], round(seconds * RATE)
    while left > 0:
        count = round(random.uniform(0.12, 0.3) * RATE)
        hertz = pitch * np.interp(np.arange(count), (0, count / 2, count), random.uniform(0.8, 1.3, 3))
        source = np.diff(np.floor(np.cumsum(hertz) / RATE), prepend=0) + 0.02 * random.standard_normal(count)
        bins = np.fft.rfftfreq(8192, 1 / RATE)
        formants = zip(random.uniform((300, 900, 2200), (800, 2000, 3000)), (1, 0.5, 0.15), strict=True)
        shape = sum(gain / (1 + 1j * (bins - centre) / 70) for centre, gain in formants) * (bins > 70)
        syllable = np.fft.irfft(np.fft.rfft(source, 8192) * shape)[:count] * np.hanning(count) ** 0.7
        pause = random.uniform(0.15, 0.35) if random.random() < 0.12 else random.uniform(0, 0.05)
        parts += [syllable * _SPEAKER * random.uniform(0.5, 1.3) / syllable.std(), np.zeros(round(pause * RATE))]
        left -= count + len(parts[-1])
    return np.concatenate(parts)[: round(seconds * RATE)].astype(np.float32)


def spoken_in(name):
    """A real recording's sound, at a speaker's level."""
    raw = footage.ffmpeg("-i", recording(name), "-vn", "-ac", 1, "-ar", RATE, "-f", "f32le", "-")
    return (sound := np.frombuffer(raw, "<f4")) * _SPEAKER / sound[: 6 * RATE].std()


def lag_of(heard, said):
    """Seconds by which samples at 48 kHz are later than the wave that was recorded."""
    size = 2 << max(len(heard) // 3, len(said)).bit_length()
    fit = np.fft.irfft(np.fft.rfft(heard[::3], size) * np.fft.rfft(said, size).conj())
    return np.fft.fftfreq(size, RATE / size)[fit.argmax()]


def voices(seconds, *turns, seed=0):
    """A wave for each speaker, who speaks in those spans."""
    waves = np.zeros((len(turns), round(seconds * RATE)), np.float32)
    for number, spans in enumerate(turns):
        for index, (start, end) in enumerate(spans):
            said = babble(end - start, (seed, number, index), 110 + 70 * number)
            waves[number, round(start * RATE) :][: len(said)] = said
    return waves


def in_turn(seconds, every=6, speakers=2, pause=1):
    """Spans for `voices`."""
    starts = np.arange(0.5, seconds - 1, every)
    return [[(at, min(at + every - pause, seconds)) for at in starts[one::speakers]] for one in range(speakers)]


@dataclass(frozen=True)
class Recorder:
    gains: tuple = (0, 0)
    """Decibels for each speaker. None is not heard at all."""
    start: float = 0
    end: float | None = None
    ppm: float = 0
    """By how much its clock runs fast."""
    noise: float = -45
    """Decibels from a speaker at 0."""
    delays: tuple = ()
    """Seconds that each voice takes to reach it."""
    echo: float = 0
    """The energy of the room's echoes, as a multiple of the direct sound's."""

    def record(self, waves):
        random = np.random.default_rng(abs(hash((self.start, self.ppm, self.noise, *filter(None, self.gains)))))
        end = waves.shape[1] / RATE if self.end is None else self.end
        times = np.arange(round((end - self.start) * RATE * (1 + self.ppm / 1e6))) / (1 + self.ppm / 1e6)
        heard = np.zeros(waves.shape[1], np.float32)
        for voice, gain, delay in zip(waves, self.gains, (*self.delays, *[0] * len(waves)), strict=False):
            if gain is not None:
                heard[round(delay * RATE) :] += voice[: len(voice) - round(delay * RATE)] * 10 ** (gain / 20)
        if self.echo:
            tail = random.standard_normal(RATE // 2) * np.exp(-np.arange(RATE // 2) / RATE / 0.07)
            tail[: RATE // 250] = 0
            size = 1 << (len(heard) + len(tail)).bit_length()
            echoes = np.fft.rfft(tail * np.sqrt(self.echo / np.square(tail).sum()), size) * np.fft.rfft(heard, size)
            heard += np.fft.irfft(echoes, size)[: len(heard)]
        heard = np.interp(times + self.start * RATE, np.arange(len(heard)), heard)
        return heard + random.standard_normal(len(heard), np.float32) * _SPEAKER * 10 ** (self.noise / 20)

    def microphone(self, path, waves, *options):
        """`options` are ffmpeg's, for another rate or codec."""
        plain = saved(path.with_suffix(".plain.wav") if options else path, self.record(waves))
        return footage.converted(plain, path, *options) if options else plain

    def camera(self, path, waves, colour=None, rate=25, size="160x90", options=footage.GOP):
        """Of one colour, or else with its own frame's number on every frame."""
        heard = saved(path.with_suffix(".plain.wav"), wave := self.record(waves))
        traits = {"rate": rate, "size": size, "sound": None, "options": options}
        picture, seconds = path.with_suffix(".plain.mp4"), len(wave) / RATE
        if colour:
            footage.video(picture, seconds, picture=f"color={colour}", **traits)
        else:
            footage.numbered(picture, seconds, **traits)
        return footage.converted(picture, path, "-i", heard, "-c:v", "copy", "-ar", 48_000, "-aac_coder", "fast")


def real_interview(folder, size="640x360"):
    """Two real voices, 20 dB apart, on two microphones with hum and hiss and two cameras, all started apart."""
    talk, at = np.zeros((2, 42 * RATE), np.float32), 9
    for name, start, end in conversations.TURNS:
        said = spoken_in(name)[round(start * RATE) : round(end * RATE)]
        talk[int(name.endswith(".mp3")), round(at * RATE) :][: len(said)] = said
        at += end - start + 1.6
    hum = np.resize(rooms.hum(rooms.RATE, 0)[:: rooms.RATE // RATE], (1, talk.shape[1]))
    room = np.concatenate([talk, hum])
    Recorder((0, -18, -26), noise=-32, delays=(0, 0.004)).microphone(folder / "host.wav", room, "-ar", 48_000)
    guest = Recorder((-38, -20), start=6.25, ppm=90, noise=-50, delays=(0.004, 0))
    guest.microphone(folder / "guest.wav", talk, "-ar", 44_100)
    cameras = {
        "host-cam": (Recorder((-4, -8), start=2.5, noise=-18, echo=1), "example.mp4", 30),
        "guest-cam": (Recorder((-8, -4), start=4.75, end=41, ppm=-60, noise=-18, echo=1), "fire2.mp4", 25),
    }
    for name, (recorder, picture, rate) in cameras.items():
        heard = saved(folder / f"{name}.plain.wav", wave := recorder.record(talk))
        inputs = ("-stream_loop", -1, "-i", recording(picture), "-i", heard, "-map", "0:v", "-map", "1:a")
        options = ("-t", len(wave) / RATE, "-s", size, "-r", rate, *footage.GOP, "-ar", 48_000)
        footage.ffmpeg(*inputs, *options, folder / f"{name}.mp4")


def saved(path, sound):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(np.round(sound.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return path
