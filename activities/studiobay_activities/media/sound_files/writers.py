"""One function for each format. Tags reach ffmpeg as arguments of their own, where no character means anything."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping
from pathlib import Path

from studiobay_activities.media.ffmpeg import Argument
from studiobay_activities.media.reading.pcm import RAW, SAMPLE_RATE
from studiobay_activities.media.sound_files.encoding import AAC, FLAC, MP3, Mix
from studiobay_activities.media.sound_files.id3 import id3_tag
from studiobay_activities.media.sound_files.riff import around_samples
from studiobay_activities.media.sound_files.tags import Section, Tags, in_milliseconds

_BLOCK_BYTES = 8 << 20
_LONGEST_MP4_CHAPTER_BYTES = 255


async def _mp3(mix: Mix, tags: Tags, to: Path) -> None:
    await _write(to, id3_tag(tags, mix.audio.length), await mix.encoded(MP3))


async def _wav(mix: Mix, tags: Tags, to: Path) -> None:
    await mix.job.ffmpeg.run(["-i", await mix.encoded(FLAC), *RAW, samples := mix.job.scratch()])
    before, after = around_samples(tags, mix.audio.length)
    await _write(to, before, samples, after)
    samples.unlink()


async def _m4a(mix: Mix, tags: Tags, to: Path) -> None:
    sections = list(tags.sections(mix.audio.length))
    if sections and sections[0].start:  # A chapter track has no gaps: the first chapter would move to 0:00.
        sections.insert(0, Section(0, sections[0].start, tags.texts().get("title", "")))
    times = (f"[CHAPTER]\nTIMEBASE=1/{SAMPLE_RATE}\nSTART={it.start}\nEND={it.end}\n" for it in sections)
    (listed := mix.job.scratch(".txt")).write_text("".join([";FFMETADATA1\n", *times]))
    options: list[Argument] = ["-map_chapters", 1, "-movie_timescale", SAMPLE_RATE, "-movflags", "+faststart"]
    for number, section in enumerate(sections):
        title = section.title.encode()[:_LONGEST_MP4_CHAPTER_BYTES].decode(errors="ignore")
        options += _metadata({"title": title}, f":c:{number}")
    await _remux(mix, [await mix.encoded(AAC), listed], tags, [*options, to])


async def _flac(mix: Mix, tags: Tags, to: Path) -> None:
    comments = {}
    for number, section in enumerate(tags.sections(mix.audio.length)):
        minutes, rest = divmod(in_milliseconds(section.start), 60_000)
        comments[f"CHAPTER{number:03}"] = f"{minutes // 60:02}:{minutes % 60:02}:{rest / 1000:06.3f}"
        comments[f"CHAPTER{number:03}NAME"] = section.title
    await _remux(mix, [await mix.encoded(FLAC)], tags, [*_metadata(comments), to])


WRITERS: Mapping[str, Callable[[Mix, Tags, Path], Awaitable[None]]] = {
    ".mp3": _mp3,
    ".m4a": _m4a,
    ".wav": _wav,
    ".flac": _flac,
}


async def _remux(mix: Mix, inputs: list[Path], tags: Tags, output: list[Argument]) -> None:
    """The sound is the first input."""
    options: list[Argument] = ["-map", "0:a", "-c", "copy", "-map_metadata:g", "-1", *_metadata(tags.texts())]
    if tags.cover:
        options += ["-map", f"{len(inputs)}:v", "-disposition:v", "attached_pic"]
        options += _metadata({"comment": "Cover (front)"}, ":s:v")
        inputs = [*inputs, tags.cover]
    await mix.job.ffmpeg.run([*(part for file in inputs for part in ("-i", file)), *options, "-bitexact", *output])


def _metadata(texts: Mapping[str, str], of: str = "") -> Iterator[str]:
    for name, text in texts.items():
        yield from (f"-metadata{of}", f"{name}={text}")


async def _write(to: Path, before: bytes, middle: Path, after: bytes = b"") -> None:
    """Block by block, so that cancelling stops it."""
    with to.open("wb") as file, middle.open("rb") as content:
        file.write(before)
        while await asyncio.to_thread(lambda: file.write(content.read(_BLOCK_BYTES))):
            pass
        file.write(after)
