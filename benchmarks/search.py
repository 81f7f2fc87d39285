"""How often `search_footage` has the right passage in its first three, by meaning and by words alone, and how quickly.

git clone https://github.com/thechangelog/transcripts
python -m benchmarks.search transcripts [--misses]

The speech is that of Changelog Media's podcasts, whose transcripts are by Changelog Media and its contributors, under
CC BY-SA 4.0. They have no times, so words are given 150 to the minute. The two real recordings of the tests are heard
by Whisper `tiny`. It needs `make install-speech`, and takes about ten minutes on two cores.
"""

import argparse
import asyncio
import html
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import snowballstemmer

from studiobay.video.transcript import Transcribed, Transcript, Word, text_of
from studiobay_activities.speech.search.meaning import stretches
from studiobay_activities.speech.search.queries import content_words
from tests.support.recordings import recording
from tests.support.speech import SpeechStudio
from tests.support.speech_models import search_model, tiny_whisper

COMMIT = "44a0e16c5919d332e05de481919fbfca90a2c90b"
LABELS = tomllib.loads(Path(__file__).with_name("search_questions.toml").read_text())
OTHER_EPISODES = [f"founderstalk/founders-talk-{number}.md" for number in range(51, 60)]
TARGET = 0.8
WORD_SECONDS = Fraction(2, 5)
WORDS_IN_AN_HOUR = 9000


class Question(NamedTuple):
    text: str
    asset: str
    start: float
    end: float

    def is_answered_by(self, asset, start, end):
        """The two share half of the shorter."""
        shared = min(end, self.end) - max(start, self.start)
        return asset == self.asset and 2 * shared >= min(end - start, self.end - self.start)


def spoken(clone, file):
    """Without speakers' names, time marks and notes such as [laughs]."""
    text = subprocess.check_output(["git", "-C", clone, "show", f"{COMMIT}:{file}"], encoding="utf-8")
    return re.sub(r"^\*\*.*?:\*\*|\\\[.*?\\\]|\\", "", html.unescape(text), flags=re.MULTILINE).split()


def questions(name):
    unit = 1 if name == "recordings" else float(WORD_SECONDS)
    return [
        Question(text, Path(file).stem, start * unit, end * unit)
        for file, asked in LABELS[name].items()
        for text, (start, end) in asked.items()
    ]


async def studio_of(folder, clone, files, most_words=sys.maxsize):
    studio = SpeechStudio(Path(folder), whisper=tiny_whisper(), search={})
    for file in files:
        if texts := spoken(clone, file)[:most_words]:
            words = [Word(n * WORD_SECONDS, (n + 1) * WORD_SECONDS, f" {text}") for n, text in enumerate(texts)]
            ref = await studio.media.add_bytes(Transcript("en", words).to_bytes(), ".json")
            studio.imagine(name := Path(file).stem, seconds=words[-1].end)
            studio.put(Transcribed(media=ref, language="en", words=len(words)), name)
            await studio.place_clip(asset=name)
            most_words -= len(words)
    return studio


def by_words_alone(studio, folder):
    plain = SpeechStudio(Path(folder))
    plain.cells = studio.cells
    return plain


async def passages_for(studio, query, by):
    result = (await studio.search_footage(query=query, limit=3)).result
    assert result["by"] == by, result["note"]
    return result["passages"]


def check_no_word_is_shared(question, words):
    stems = snowballstemmer.stemmer("english").stemWords
    passage = text_of(word for word in words if question.start < (word.start + word.end) / 2 < question.end)
    if shared := set(stems(content_words(question.text))) & set(stems(content_words(passage))):
        sys.exit(f"“{question.text}” shares {shared} with its passage.")


async def accuracy(title, studio, folder, asked, show_misses):
    words = {asset: studio.words(asset) for asset in studio.project.all(Transcribed)}
    candidates = [
        (asset, float(said[part.start].start), float(said[part.stop - 1].end))
        for asset, said in words.items()
        for parts in stretches(said)
        for part in parts
    ]
    for question in asked:
        check_no_word_is_shared(question, words[question.asset])
    cells, shares = [], {}
    for by, searcher in ("meaning", studio), ("words", by_words_alone(studio, folder)):
        right = 0
        for question in asked:
            found = await passages_for(searcher, question.text, by)
            right += (is_right := any(question.is_answered_by(it["asset"], it["start"], it["end"]) for it in found))
            if show_misses and by == "meaning" and not is_right:
                print(f"    {question.text}: {found[0]['text'] if found else 'nothing'}", file=sys.stderr)
        shares[by] = right / len(asked)
        cells.append(f"{right} ({shares[by]:.0%})")
    odds = (statistics.mean(question.is_answered_by(*it) for it in candidates) for question in asked)
    chance = statistics.mean(1 - (1 - one) ** 3 for one in odds)
    minutes = sum(said[-1].end for said in words.values()) / 60
    row(title, len(asked), f"{float(minutes):.0f} min", f"{len(candidates):,}", *cells, f"{chance:.1%}")
    return shares["meaning"]


async def unrelated(studio, folder):
    for by, searcher in ("meaning", studio), ("words", by_words_alone(studio, folder)):
        answers = [await passages_for(searcher, query, by) for query in LABELS["unrelated"]]
        sure = sum(any(it.get("similarity", 1) >= 0.4 for it in found) for found in answers)
        empty = answers.count([])
        print(
            f"By {by}, of {len(answers)} unrelated questions {empty} get nothing, and {sure} a hit not marked doubtful."
        )


async def seconds_of(studio, query, by):
    began = time.perf_counter()
    await passages_for(studio, query, by)
    return time.perf_counter() - began


def speed(folder, clone, hours):
    """In a process of its own, so that the first search loads the model and the peak of memory is this one's."""

    async def measure():
        studio = await studio_of(folder, clone, [*LABELS["test"], *OTHER_EPISODES], hours * WORDS_IN_AN_HOUR)
        plain = by_words_alone(studio, folder)
        await seconds_of(plain, "the price", "words")
        before, first = peak_mb(), await seconds_of(studio, "the price", "meaning")
        pairs = [
            (await seconds_of(studio, it.text, "meaning"), await seconds_of(plain, it.text, "words"))
            for it in questions("tuning")[:5]
        ]
        meaning, words = map(statistics.median, zip(*pairs, strict=True))
        cached = sum(entry.size for entry in studio.cache.entries()) / 1e6
        times = f"{first:.1f} s", f"{meaning:.2f} s", f"{words:.2f} s", f"{meaning / words:.2f} ×"
        return f"{hours} h", *times, f"{peak_mb():.0f} MB", f"{before:.0f} MB", f"{cached:.1f} MB"

    return asyncio.run(measure())


def peak_mb():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


async def accuracies(folder, clone, misses):
    row("Questions", "Number", "Speech", "Passages", "By meaning", "By words alone", "By chance")
    test = await studio_of(folder, clone, LABELS["test"])
    share = await accuracy("Test", test, folder, questions("test"), misses)
    long = await studio_of(folder, clone, [*LABELS["test"], *OTHER_EPISODES], 4 * WORDS_IN_AN_HOUR)
    await accuracy("Test, among other episodes", long, folder, questions("test"), False)
    await accuracy("Tuning", await studio_of(folder, clone, LABELS["tuning"]), folder, questions("tuning"), False)
    heard = await studio_of(folder, clone, LABELS["test"])
    for name in LABELS["recordings"]:
        await heard.bring(recording(name))
        await heard.transcribe(asset=Path(name).stem)
    await accuracy("Recordings, among the test's", heard, folder, questions("recordings"), misses)
    await unrelated(test, folder)
    return share


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", help="a clone of thechangelog/transcripts")
    parser.add_argument("--misses", action="store_true", help="show the first answer to each question that is missed")
    args = parser.parse_args()
    search_model()
    with tempfile.TemporaryDirectory() as short, tempfile.TemporaryDirectory() as long:
        row("Words", "First search", "Later", "By words alone", "Ratio", "Memory", "By words alone", "Cache")
        for folder, hours in (short, 1), (long, 10):
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                row(*pool.submit(speed, folder, args.clone, hours).result())
        print()
        return asyncio.run(accuracies(long, args.clone, args.misses)) < TARGET


if __name__ == "__main__":
    sys.exit(main())
