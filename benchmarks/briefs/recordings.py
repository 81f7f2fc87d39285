"""Recordings made of real people's sentences, in which the time of every word is known."""

import os
import subprocess
import tomllib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pysubs2

from studiobay.base.model import Input
from studiobay.base.problems import Refusal
from studiobay_worker.programs import locate

SPEECH = Path(os.environ.get("BRIEFS_SPEECH") or "/usr/share")

_SENTENCES = tomllib.loads(Path(__file__).with_name("sentences.toml").read_text())
_RATE = 16_000
_PAUSE_S = 0.6
_EDGE_S = 0.08
"""Of the file's own sound, on each side of a sentence."""


@dataclass(frozen=True)
class Word:
    recording: str
    sentence: str
    """As the recording's `says` has it."""
    text: str
    start: float
    end: float


class Camera(Input):
    colour: str = "steelblue"
    starts: float = 0
    """The second of the recording at which it was switched on."""
    near: str = ""
    """A folder of `SPEECH`. Every other speaker is 18 dB quieter."""


class Recording(Input):
    name: str
    says: tuple[str | float, ...]
    """Sentences and pauses. `echo:3` breaks off after three words, and `echo#1` is another showing of `echo`."""
    cameras: dict[str, Camera] = {}  # noqa: RUF012
    """By default one, named as the recording is."""
    bars: str = ""
    """The sentence during which the picture is colour bars."""
    planted: str = ""
    """Words that nobody says, which the transcript has in the longest pause."""

    @property
    def files(self) -> dict[str, Camera]:
        return self.cameras or {self.name: Camera()}

    @cached_property
    def words(self) -> list[Word]:
        words, at = list[Word](), _PAUSE_S
        for item in self.says:
            if isinstance(item, float):
                at += item - _PAUSE_S
                continue
            sentence, count = _sentence(item)
            shift = at - sentence["times"][0][0] / 1000
            for text, (start, end) in list(zip(sentence["text"].split(), sentence["times"], strict=True))[:count]:
                words.append(Word(self.name, item, text, start / 1000 + shift, end / 1000 + shift))
            at = words[-1].end + _PAUSE_S
        return words

    @property
    def seconds(self) -> float:
        return self.words[-1].end + _PAUSE_S

    def write(self, folder: Path) -> None:
        """A video for each camera, and subtitles with a cue for each word."""
        for seed, (name, camera) in enumerate(self.files.items()):
            picture = f"color={camera.colour}:320x180:25"
            if shown := [word for word in self.words if word.sentence == self.bars]:
                during = f"between(t,{shown[0].start},{shown[-1].end})"
                picture += f"[plain];smptebars=320x180:25[bars];[plain][bars]overlay=enable='{during}'"
            sound = self._sound(camera, seed)[round(camera.starts * _RATE) :]
            inputs = ["-f", "lavfi", "-i", picture, "-f", "f32le", "-ar", str(_RATE), "-i", "-"]
            codecs = ["-t", str(len(sound) / _RATE), "-preset", "ultrafast", "-g", "25", "-c:a", "alac"]
            _ffmpeg(*inputs, *codecs, str(folder / f"{name}.mov"), given=sound.astype("<f4").tobytes())
        cues = pysubs2.SSAFile()
        for word in sorted([*self.words, *self._planted_words()], key=lambda word: word.start):
            cues.append(pysubs2.SSAEvent(round(word.start * 1000), round(word.end * 1000), word.text))
        cues.save(str(folder / f"{self.name}.srt"))

    def _sound(self, camera: Camera, seed: int) -> np.ndarray:
        sound = np.random.default_rng(seed).normal(0, 3e-4, round(self.seconds * _RATE))
        for item in dict.fromkeys(word.sentence for word in self.words):
            (sentence, count), words = _sentence(item), [word for word in self.words if word.sentence == item]
            first = round((sentence["times"][0][0] / 1000 - _EDGE_S) * _RATE)
            length = round((words[-1].end - words[0].start + _EDGE_S * (1 if count else 2)) * _RATE)
            part, at = _samples(sentence["file"])[first : first + length], round((words[0].start - _EDGE_S) * _RATE)
            sound[at : at + len(part)] += part if sentence["file"].startswith(camera.near) else part / 8
        return sound

    def _planted_words(self) -> list[Word]:
        pauses = ((one.end + 0.3, after.start - 0.3) for one, after in zip(self.words, self.words[1:], strict=False))
        texts = self.planted.split()
        times = np.linspace(*max(pauses, key=lambda pause: pause[1] - pause[0]), len(texts) + 1)
        return [Word(self.name, "", text, times[n], times[n + 1]) for n, text in enumerate(texts)]


def require_speech() -> None:
    for sentence in _SENTENCES.values():
        if not (file := SPEECH / sentence["file"]).exists():
            raise Refusal(
                f"{file} is missing.",
                "Install Debian's asterisk-core-sounds-en-wav and pocketsphinx-testdata, or unpack them and name "
                "their usr/share in BRIEFS_SPEECH.",
            )


def _sentence(item: str) -> tuple[dict, int | None]:
    name, _, count = item.partition("#")[0].partition(":")
    return _SENTENCES[name], int(count) if count else None


@cache
def _samples(file: str) -> np.ndarray:
    """At one level, whoever recorded it."""
    sound = np.frombuffer(_ffmpeg("-i", str(SPEECH / file), "-ar", str(_RATE), "-f", "f32le", "-"), "<f4")
    return sound * 0.06 / sound.std()


def _ffmpeg(*arguments: str, given: bytes = b"") -> bytes:
    return subprocess.check_output([locate("ffmpeg"), "-v", "error", "-y", *arguments], input=given)
