"""The speech that `benchmarks.transcription` listens to: phrases whose words and times are known, joined by pauses."""

import tempfile
import wave
from dataclasses import dataclass
from functools import cache
from itertools import cycle
from pathlib import Path

import numpy as np

from tests.support import footage, rooms
from tests.support.recordings import recording
from tests.support.rooms import RATE

REAL = {
    "example.mp4": [
        (0.1, 0.75, "Hello."),
        (1.25, 4.9, "This is an example video for your convenience and pleasure."),
        (5, 10.5, "You are allowed to use this voice for any purpose, including commercial uses."),
        (10.65, 13.3, "On the bottom right, you can see the time."),
        (13.8, 17.4, "When the time reaches 40 seconds, I will say banana."),
        (39.9, 40.7, "Banana."),
    ],
    "new-commentary.mp3": [
        (0.15, 0.75, "Hello,"),
        (0.8, 3.2, "this is my new commentary for this video."),
        (3.5, 6.6, "It should cut based on my volume, not the video's."),
    ],
}
"""The text is model-labelled: it is what Whisper `small` heard, read for sense. So it flatters `small`."""

# A line that starts with ~ is to be cut.
LESSON = """
Welcome back to the workshop.
~Today we are going to
Today we are going to build a small wooden bench.
You will need a saw, a drill and some glue.
~The legs are cut from a single plank of oak.
The legs are cut from a single plank of oak.
This part is very, very important.
~Measure each piece twice before you cut it.
~Sorry, let me say that again.
Measure each piece twice before you cut it.
The front legs are 40 inches long.
The back legs are 30 inches long.
~Now we
~Now we drill the
Now we drill the holes for the screws.
Turn the handle to the left.
Turn the handle to the right.
~A little glue goes a long way in this joint.
A little glue goes a really long way in this joint.
Wipe off whatever is squeezed out.
~Leave the clamps on until the next morning.
~Leave the clamps on until the next morning.
Leave the clamps on until the next morning.
After that the frame should stand by itself.
~If the bench rocks on the
If the bench rocks on the floor, sand the longest leg.
Two coats of oil are enough for a porch.
~Thank you for watching, and see you next week.
Thank you for watching, and see you next week.
"""

# No rule of `cut_retakes` was changed for this one.
RECIPE = """
Good evening, and welcome to my kitchen.
~This soup takes about half an hour.
This soup takes about half an hour.
Chop the onions as finely as you can.
Chop the carrots as finely as you can.
~Melt the butter in a
Melt the butter in a heavy pan over a low flame.
Stir it slowly, slowly, so that nothing burns.
~When the onions turn golden, pour in the stock.
~No, wait. One more time.
When the onions turn golden, pour in the stock.
It should not boil.
It should only simmer.
~My grandmother always
~My grandmother always added a
My grandmother always added a spoonful of honey.
Add 2 cups of water.
Add 3 cups of milk.
~You can keep it in the fridge for a week.
And you can keep it in the fridge for a week.
Serve it with warm bread.
~I hope that you enjoy it as much as we do.
I hope you enjoy it as much as we do.
"""

_PAUSES = (0.7, 0.4, 1.2, 0.5, 0.9, 0.3, 1.8)


@dataclass(frozen=True)
class Phrase:
    text: str
    start: float
    end: float
    """Where its sound starts and ends."""
    is_retaken: bool = False
    joins: tuple[float, ...] = ()
    """Where its words meet, if that is known."""


def real_phrases(name):
    sound = footage.samples(recording(name))
    for start, end, text in REAL[name]:
        first, last = _sounding(sound[round(start * RATE) : round(end * RATE)])
        yield Phrase(text, start + first / RATE, start + last / RATE)


def real_with_retakes():
    """A first attempt is the same sound, whole or broken off at a word, and played 4% slower."""
    example, commentary = (footage.samples(recording(name)) for name in REAL)
    broken_off = {2: (6.2, "You are allowed to"), 4: (14.82, "When the time reaches"), 8: (4.26, "It should cut based")}
    lines = [(example, *line) for line in REAL["example.mp4"]] + [
        (commentary, *it) for it in REAL["new-commentary.mp3"]
    ]
    for number, (sound, start, end, text) in enumerate(lines):
        if " " in text:
            until, attempt = broken_off.get(number, (end, text))
            part = sound[round(start * RATE) : round(until * RATE)]
            yield np.interp(np.arange(0, len(part), 0.96), np.arange(len(part)), part), attempt, True, ()
            yield sound[round(start * RATE) : round(end * RATE)], text, False, ()


def spoken(script, voice):
    """Piper's noise is off, so that it is repeatable, and each line has a pace of its own, so that no two are alike."""
    from piper import SynthesisConfig

    for line, pace in zip(script.strip().splitlines(), cycle((1.0, 1.08, 0.94)), strict=False):
        text = line.removeprefix("~")
        config = SynthesisConfig(length_scale=pace, noise_scale=0, noise_w_scale=0)
        sounds, joins, at = [], [], 0
        for part in _piper(voice).synthesize(
            text if text.endswith(".") else f"{text},", config, include_alignments=True
        ):
            sounds.append(part.audio_int16_bytes)
            for phoneme in part.phoneme_alignments:
                joins += [(at + phoneme.num_samples / 2) / part.sample_rate] * (phoneme.phoneme == " ")
                at += phoneme.num_samples
        with tempfile.TemporaryDirectory() as folder:
            with wave.open(str(file := Path(folder, "line.wav")), "wb") as wav:
                wav.setparams((1, 2, part.sample_rate, 0, "NONE", ""))
                wav.writeframes(b"".join(sounds))
            yield footage.samples(file), text, text != line, joins


def joined(lines, file):
    """Writes them to a file, over the noise of a quiet room, and gives the phrases."""
    parts, phrases, at = [np.zeros(RATE // 2)], [], 0.5
    for (sound, text, is_retaken, joins), pause in zip(lines, cycle(_PAUSES), strict=False):
        first, last = _sounding(sound)
        phrases.append(Phrase(text, at + first / RATE, at + last / RATE, is_retaken, tuple(at + it for it in joins)))
        parts += [rooms.at_level(sound, 0), np.zeros(round(pause * RATE))]
        at += (len(parts[-2]) + len(parts[-1])) / RATE
    whole = np.concatenate(parts)
    rooms.saved(file, whole + rooms.pink(len(whole), -45))
    return phrases


def _sounding(sound):
    """The first and last sample within 30 dB of the peak."""
    return np.flatnonzero(np.abs(sound) > np.abs(sound).max() / 30)[[0, -1]]


@cache
def _piper(voice):
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    locale, speaker, quality = voice.split("-")
    model = f"{locale[:2]}/{locale}/{speaker}/{quality}/{voice}.onnx"
    hf_hub_download("rhasspy/piper-voices", f"{model}.json")
    return PiperVoice.load(hf_hub_download("rhasspy/piper-voices", model), include_alignments=True)
