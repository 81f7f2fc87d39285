"""How well Whisper `small` and `tiny` hear through `transcribe`, and how well the cuts by text do on what they hear.

pip install -r benchmarks/requirements.txt
python -m benchmarks.transcription [SIZE…]

The peer is one call of faster-whisper on the whole file, with its own speech detection. It needs `make install-speech`,
and takes about a quarter of an hour on two cores.
Errors of time are given as their median and 95th percentile.
"""

import asyncio
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks import transcription_speech as speech
from studiobay.video.phrases import occurrences, terms
from studiobay.video.retake_words import plain
from studiobay.video.transcript import text_of
from studiobay_activities.speech import whisper_process
from tests.support import footage, rooms
from tests.support.recordings import recording
from tests.support.rooms import RATE
from tests.support.speech import SpeechStudio
from tests.support.speech_models import converted_whisper

DAMAGE = 0.05
"""Seconds of a phrase's sound."""


def materials(folder):
    """Each kind of speech, as files with their phrases."""

    def spliced(name, lines):
        return (file := folder / f"{name}.wav"), speech.joined(lines, file)

    def read(script, *voices):
        return [spliced(voice, speech.spoken(script, voice)) for voice in voices]

    return {
        "Real": [(recording(name), list(speech.real_phrases(name))) for name in speech.REAL],
        "Real, retakes spliced in": [spliced("real", speech.real_with_retakes())],
        "Piper, lesson": read(speech.LESSON, "en_US-ljspeech-medium", "en_US-john-medium"),
        "Piper, recipe": read(speech.RECIPE, "en_GB-cori-high"),
    }


def spelt(text):
    return [term for word in text.split() for term in plain(word) or terms(word)]


def errors(expected, heard):
    """Words that are wrong, missing or added."""
    row = list(range(len(heard) + 1))
    for number, word in enumerate(expected, 1):
        above, row = row, [number]
        for at, other in enumerate(heard):
            row.append(min(above[at] + (word != other), above[at + 1] + 1, row[at] + 1))
    return row[-1]


def during(phrase, words):
    return [word for word in words if phrase.start - 0.15 < word.end - 0.05 < phrase.end + 0.25]


def swallowed(phrases, words):
    return sum(len(during(phrase, words)) < len(phrase.text.split()) / 2 for phrase in phrases)


def lost(phrase, studio):
    kept = sum(max(0, min(phrase.end, end) - max(phrase.start, start)) for _, start, end in studio.cuts)
    return phrase.end - phrase.start - kept


def cpu_seconds():
    return sum(os.times()[:4])


async def heard(file, model, folder):
    studio = SpeechStudio(Path(tempfile.mkdtemp(dir=folder)), whisper=model)
    await studio.bring(file)
    await studio.assemble(style="podcast")
    began = cpu_seconds()
    await studio.transcribe(language="en")
    return studio, studio.words(file.stem), cpu_seconds() - began


def heard_by_peer(file, model):
    from faster_whisper import WhisperModel

    began = cpu_seconds()
    whisper = WhisperModel(str(model), compute_type="auto")
    segments, _ = whisper.transcribe(str(file), language="en", word_timestamps=True, vad_filter=True)
    words = [word for segment in segments for word in segment.words]
    return words, cpu_seconds() - began


def peak_mb(file, model, folder):
    """Of the process that listens, as Linux reports it."""
    footage.ffmpeg("-y", "-i", file, "-ar", whisper_process.RATE, sound := folder / "listened.wav")
    request = whisper_process.Request(sound=str(sound), model=str(model), device="cpu", language="en", vocabulary=())
    command = [sys.executable, "-m", whisper_process.__name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        process.stdin.write(request.model_dump_json())
        process.stdin.close()
        statuses = [Path(f"/proc/{process.pid}/status").read_text() for _ in process.stdout]
    return max(map(int, re.findall(r"VmHWM:\s*(\d+)", "".join(statuses)))) / 1000


async def cut_by_text(studio, file, words, model, folder):
    """Cuts two words out of each long sentence. What is left is heard again, and compared with the words left."""
    cuts, sentence = 0, 0
    for at, word in enumerate(words):
        pair = text_of(words[sentence + 2 : sentence + 4])
        if word.ends_sentence and at - sentence > 5 and len(list(occurrences(pair, words))) == 1:
            cuts += (await studio.cut_text(text=pair)).result["cuts"]
        sentence = at + 1 if word.ends_sentence else sentence
    sound = footage.samples(file)
    left = np.concatenate([sound[round(start * RATE) : round(end * RATE)] for _, start, end in studio.cuts])
    _, again, _ = await heard(rooms.saved(folder / "left.wav", left), model, folder)
    return Counter(cuts=cuts, errors_after=errors(spelt(await studio.said()), spelt(text_of(again))))


async def measure(files, model, folder):
    total, edges, joins = Counter(), [], []
    for file, phrases in files:
        studio, words, seconds = await heard(file, model, folder)
        peer, peer_seconds = heard_by_peer(file, model)
        expected = spelt(" ".join(phrase.text for phrase in phrases))
        for phrase in phrases:
            if own := during(phrase, words):
                edges += [abs(own[0].start - phrase.start), abs(own[-1].end - phrase.end)]
            if len(own) == len(phrase.joins) + 1 == len(phrase.text.split()):
                joins += [
                    abs(word.end - at) for word, at in zip(own, phrase.joins, strict=False) if word.text[-1].isalpha()
                ]
        whole = dict(studio.cells)
        await studio.cut_retakes()
        retaken, meant = ([it for it in phrases if it.is_retaken == wanted] for wanted in (True, False))
        total.update(
            words=len(expected),
            errors=errors(expected, spelt(text_of(words))),
            peer_errors=errors(expected, spelt("".join(word.word for word in peer))),
            swallowed=swallowed(phrases, words),
            peer_swallowed=swallowed(phrases, peer),
            sound=len(footage.samples(file)) / RATE,
            seconds=seconds,
            peer_seconds=peer_seconds,
            retaken=len(retaken),
            cut=sum(it.end - it.start - lost(it, studio) <= DAMAGE for it in retaken),
            meant=len(meant),
            damaged=sum(lost(it, studio) > DAMAGE for it in meant),
        )
        studio.cells = whole
        total.update(await cut_by_text(studio, file, words, model, folder))
    return total, spread(edges), spread(joins)


def spread(distances):
    return "{:.0f} ms, {:.0f} ms".format(*np.quantile(distances, [0.5, 0.95]) * 1000) if distances else "unknown"


async def main(sizes):
    columns = (
        "Model", "Speech", "Words", "Word errors (peer)", "Phrases swallowed (peer)", "Phrases' edges", "Words' joins",
        "CPU ÷ length (÷ peer)", "Retakes cut", "Meant phrases damaged", "Errors after `cut_text`",
    )  # fmt: skip
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    damaged, memory = 0, []
    with tempfile.TemporaryDirectory() as folder:
        spoken = materials(Path(folder))
        for size in sizes:
            for name, files in spoken.items():
                it, edges, joins = await measure(files, converted_whisper(size), Path(folder))
                damaged += it["damaged"] * (size == "small")
                print(
                    f"| `{size}` | {name} | {it['words']} "
                    f"| {it['errors'] / it['words']:.1%} ({it['peer_errors'] / it['words']:.1%}) "
                    f"| {it['swallowed']} ({it['peer_swallowed']}) | {edges} | {joins} "
                    f"| {it['seconds'] / it['sound']:.2f} ({it['seconds'] / it['peer_seconds']:.2f}) "
                    f"| {it['cut']} of {it['retaken']} | {it['damaged']} of {it['meant']} "
                    f"| {it['errors_after']} in {it['cuts']} cuts |",
                    flush=True,
                )
            peak = peak_mb(spoken["Piper, lesson"][0][0], converted_whisper(size), Path(folder))
            memory.append(f"`{size}` {peak:.0f} MB")
    print(f"\nPeak memory of the process that listens: {', '.join(memory)}.")
    sys.exit(int(damaged > 0))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:] or ("small", "tiny")))
