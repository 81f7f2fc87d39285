"""How many words `silence_cut` damages and how many pauses it removes, beside ffmpeg's `silencedetect`.

python -m benchmarks.silence

Two real recordings are cut into phrases and laid out with pauses between them, under each scene's gains and noise.
Whisper times the words in the clean recordings, so it needs `make install-speech`.
"""

import asyncio
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.support import footage, rooms
from tests.support.recordings import recording
from tests.support.rooms import RATE
from tests.support.speech_models import tiny_whisper
from tests.support.studio import Studio

PHRASES = {
    "example.mp4": [(0.1, 0.75), (1.25, 4.9), (5, 10.5), (10.65, 13.3), (13.8, 17.4), (39.9, 40.7)],
    "new-commentary.mp3": [(0.15, 0.75), (0.8, 3.2), (3.5, 5.45), (5.45, 6.6)],
}
PAUSES = (1.2, 2.5, 1.0, 6.0, 1.6, 0.3, 3.0)
ROUNDS = 3
SHORTEST, MARGIN = 0.7, 0.2
PEER_DB = -40
LEAST_CUT = 0.9


def phrases():
    """The sound of each, with the times of its words."""
    from faster_whisper import WhisperModel

    model = WhisperModel(str(tiny_whisper()))
    for name, spans in PHRASES.items():
        sound = rooms.at_level(footage.samples(recording(name)), 0)
        heard, _ = model.transcribe(str(recording(name)), language="en", word_timestamps=True, vad_filter=True)
        words = [(word.start, word.end) for segment in heard for word in segment.words]
        for start, end in spans:
            phrase = sound[round(start * RATE) : round(end * RATE)]
            # Whisper gives pauses to words, so a word is only as much of its time as is within 30 dB of the speech.
            loud = np.flatnonzero(np.abs(phrase) > np.abs(sound).max() / 30) / RATE
            starts = [a - start for a, b in words if start <= (a + b) / 2 < end]
            parts = np.split(loud, np.searchsorted(loud, starts[1:]))
            yield phrase, [(part[0], part[-1]) for part in parts if len(part)]


def staged(spoken, scene):
    """The scene's sound, its words, and its pauses that are long enough to cut."""
    parts, words, pauses, at = [], [], [], 0
    for turn, (phrase, own) in enumerate(spoken * ROUNDS):
        if words and at + own[0][0] - words[-1][1] >= 1:
            pauses.append((words[-1][1], at + own[0][0]))
        words += [(at + start, at + end) for start, end in own]
        parts += [phrase * scene.gain(turn), np.zeros(round(PAUSES[turn % len(PAUSES)] * RATE))]
        at += (len(parts[-2]) + len(parts[-1])) / RATE
    return scene.record(np.concatenate(parts)), words, pauses


async def kept_by_us(file):
    studio = Studio(file.with_suffix(""))
    await studio.bring(file)
    await studio.assemble(style="podcast")
    await studio.silence_cut(min_silence=SHORTEST, margin=MARGIN)
    return [cut[1:] for cut in studio.cuts]


def kept_by_peer(file):
    command = ["ffmpeg", "-nostdin", "-i", file, "-af", f"silencedetect={PEER_DB}dB:d={SHORTEST}", "-f", "null", "-"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    edges = [0, *map(float, re.findall(r"silence_(?:start|end): (\S+)", log)), np.inf]
    return [(start - MARGIN, end + MARGIN) for start, end in zip(edges[::2], edges[1::2], strict=False) if end > start]


def score(kept, words, pauses):
    """The share of words that lose any part, and of pauses that lose half or more of what lies inside the margins."""

    def lost(start, end):
        return end - start - sum(max(0, min(end, b) - max(start, a)) for a, b in kept)

    damaged = np.mean([lost(*word) > 1e-3 for word in words])
    return damaged, np.mean([lost(start, end) >= (end - start) / 2 - MARGIN for start, end in pauses])


def main():
    spoken, missed = list(phrases()), False
    print("| Scene | Words damaged | Pauses cut | Peer: words damaged | Peer: pauses cut |\n|---|---|---|---|---|")
    for name, scene in rooms.SCENES.items():
        with tempfile.TemporaryDirectory() as folder:
            sound, words, pauses = staged(spoken, scene)
            file = rooms.saved(Path(folder, "scene.wav"), sound)
            damaged, cut = score(asyncio.run(kept_by_us(file)), words, pauses)
            peer = score(kept_by_peer(file), words, pauses)
        missed |= damaged > 0 or cut < LEAST_CUT
        print(f"| {name} | {damaged:.1%} | {cut:.0%} | {peer[0]:.1%} | {peer[1]:.0%} |")
    print(f"\nEach has {len(words)} words and {len(pauses)} pauses. Target: none damaged, and {LEAST_CUT:.0%} cut.")
    sys.exit(int(missed))


if __name__ == "__main__":
    main()
