"""Encoding chunks so that they can be joined without encoding them again."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from pathlib import Path

from studiobay.base.problems import Refusal
from studiobay_activities.media.ffmpeg import Argument
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.layers import Chunk
from studiobay_activities.media.picture import GraphBuilder
from studiobay_activities.media.presets import Canvas, Encoding

# With one thread and these options, the bytes depend on neither the machine nor the other chunks.
_X264 = "stitchable=1:cpu-independent=1:keyint=300:chromaloc=0"
_REORDERED_FRAMES = 2
"""The most by which x264 decodes a frame ahead of showing it."""


async def encode(
    job: MediaJob,
    graphs: GraphBuilder,
    chunk: Chunk,
    canvas: Canvas,
    encoding: Encoding,
    to: Path,
    progress: Callable[[int], None],
) -> None:
    """`to` is an `.mp4`, or a bare `.h264` stream with a delimiter before each frame."""
    written = 0

    def note(frames: int) -> None:
        nonlocal written
        progress(frames - written)
        written = frames

    framing = {"aud": 1} if to.suffix == ".h264" else {"video_track_timescale": _timescale(canvas.rate)}
    about = graphs.about(chunk)
    async with graphs.graph(chunk) as picture:
        output = picture.output(
            to.name,
            vcodec="libx264",
            preset=encoding.speed,
            crf=encoding.crf,
            pix_fmt="yuv420p",
            r=canvas.rate,
            threads=1,
            a53cc=0,
            map_metadata=-1,
            map_chapters=-1,
            **framing,
            **{"frames:v": chunk.frames, "x264-params": _X264},
        )
        await job.ffmpeg.run(["-copyts", *output.get_args()], about=about, cwd=job.folder, progress=note)
    if written != chunk.frames:
        raise Refusal(f"Part of {about} cannot be decoded.", "Check that it plays to its end, and ingest it again.")


def joined(job: MediaJob, chunks: Sequence[tuple[Path, int]], rate: Fraction) -> tuple[list[Argument], list[Argument]]:
    """The input and output arguments that copy files of so many frames each into one stream."""
    # The list's times are in microseconds. Rounding the running total keeps the error from adding up.
    edges = (round(frames / rate * 10**6) for frames in accumulate((frames for _, frames in chunks), initial=0))
    # Opening a file decodes a frame of it, which would be half the cost of joining. The first file tells all there is.
    lines = (
        f"file {file.name}\nduration {end - start}us\n" + ("option codec_whitelist none\n" if start else "")
        for (file, _), (start, end) in zip(chunks, pairwise(edges), strict=True)
    )
    (listing := job.scratch(".txt")).write_text("".join(lines))
    # A chunk of one or two frames is reordered less than the others, so decoding times are counted afresh.
    tick = f"round({rate.denominator}/{rate.numerator}/TB)"
    times = f"setts=pts=round(PTS/{tick})*{tick}:dts=(N-{_REORDERED_FRAMES})*{tick}:duration={tick}"
    # ffmpeg takes the list's name for a URL, which `?` or `#` in a folder would cut short. So it runs in the job's.
    return (
        ["-f", "concat", "-safe", 0, "-auto_convert", 0, "-i", listing.name],
        ["-bsf:v", times, "-video_track_timescale", _timescale(rate)],
    )


def _timescale(rate: Fraction) -> int:
    return rate.numerator * -(-10_000 // rate.numerator)
