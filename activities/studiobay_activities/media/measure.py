"""What a finished render looks and sounds like, in a form that a reviewer can take in. It is read from the file."""

import asyncio
import math
import re
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

from studiobay.video.render import Render
from studiobay_activities.media.job import MediaJob, together
from studiobay_activities.media.levels import ENERGY, PEAK, loudness, read_levels, write_levels
from studiobay_activities.media.measurements import Measurements, Spans
from studiobay_activities.media.presets import scaled_size
from studiobay_activities.media.reading.confined import confined
from studiobay_activities.media.reading.pcm import RAW
from studiobay_activities.media.silence import silent_spans

SHORTEST_SILENCE = Fraction(1)
SHORTEST_BLACK = 0.5
MOST_SPANS = 40

_COLUMNS, _ROWS = 4, 3
_TILE = (320, 320)
_NAME = "The render"


async def measure(job: MediaJob, render: Render) -> Measurements:
    file = await job.original(render.media)
    times = [render.seconds * (2 * index + 1) / (2 * _COLUMNS * _ROWS) for index in range(_COLUMNS * _ROWS)]
    makers = {
        "measures/*.f32": lambda to: _listen(job, file, to),
        "measures/*.txt": lambda to: _find_black(job, file, to),
        "measures/*.jpg": lambda to: _contact_sheet(job, file, render, times, to),
    }
    table, black, sheet = await together(*(job.cached(kind, file.name, make) for kind, make in makers.items()))
    levels = read_levels(table)
    heard = loudness(levels[:, ENERGY])
    silences = await asyncio.to_thread(silent_spans, levels, render.seconds, SHORTEST_SILENCE)
    edges = [*map(float, re.findall(r"lavfi\.black_(?:start|end)=(\S+)", black.read_text())), float(render.seconds)]
    return Measurements(
        seconds=round(float(render.seconds), 3),
        loudness_lufs=None if heard is None else round(heard, 1),
        peak_db=None if heard is None else round(20 * math.log10(levels[:, PEAK].max()), 1),
        silences=_longest((float(start), float(end)) for start, end in silences),
        black=_longest(
            span for span in zip(edges[::2], edges[1::2], strict=False) if span[1] - span[0] >= SHORTEST_BLACK
        ),
        contact_sheet=await job.media.add(sheet),
        contact_times=tuple(round(float(time), 2) for time in times),
    )


async def _listen(job: MediaJob, file: Path, to: Path) -> None:
    await job.ffmpeg.run([*confined(file), "-map", "0:a", *RAW, samples := job.scratch()], about=_NAME)
    await write_levels(job, samples, to)


async def _find_black(job: MediaJob, file: Path, to: Path) -> None:
    # Frames that no other refers to are skipped, which halves the work and moves an edge by a few frames at most.
    quickly = ["-skip_frame", "noref", "-skip_loop_filter", "all"]
    search = f"scale=160:90:flags=neighbor,blackdetect=d=0:pix_th=0.03:pic_th=0.995,metadata=print:file={to.name}"
    await job.ffmpeg.run(
        [*quickly, *confined(file), "-an", "-vf", search, "-f", "null", "-"], about=_NAME, cwd=to.parent
    )


async def _contact_sheet(job: MediaJob, file: Path, render: Render, times: list[Fraction], to: Path) -> None:
    width, height = scaled_size(render.width, render.height, _TILE, "fit")
    small = f"scale={width}:{height}:in_color_matrix=bt709,format=rgb24"
    tiles: list[bytes] = []
    for time in times:
        frame = ("-an", "-frames:v", 1, "-vf", small, "-f", "rawvideo", tile := job.scratch())
        await job.ffmpeg.run(["-ss", f"{float(time):.6f}", *confined(file), *frame], about=_NAME)
        # A time within the last frame yields nothing.
        tiles.append(tile.read_bytes() or (tiles[-1] if tiles else bytes(width * height * 3)))
    raw = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{width}x{height}", "-i", "pipe:0"]
    sheet = ["-vf", f"tile={_COLUMNS}x{_ROWS}:padding=4:color=gray", "-pix_fmt", "yuvj420p", "-q:v", "4", "-bitexact"]
    await job.ffmpeg.run([*raw, *sheet, "-f", "mjpeg", to], feed=iter(tiles))


def _longest(spans: Iterable[tuple[float, float]]) -> Spans:
    longest = sorted(spans, key=lambda span: span[0] - span[1])[:MOST_SPANS]
    return tuple((round(start, 2), round(end, 2)) for start, end in sorted(longest))
