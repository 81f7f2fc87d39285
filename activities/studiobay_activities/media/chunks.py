"""Encoding chunks so that they can be joined without encoding them again."""

from collections.abc import Callable
from pathlib import Path

from studiobay.base.problems import Refusal
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.layers import Chunk
from studiobay_activities.media.picture import GraphBuilder
from studiobay_activities.media.presets import Buffering, Canvas, Encoding

# With one thread and these options, the bytes depend on neither the machine nor the other chunks.
_X264 = "stitchable=1:cpu-independent=1:keyint=300:chromaloc=0"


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

    framing = {"aud": 1} if to.suffix == ".h264" else {}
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
            **{"frames:v": chunk.frames, "x264-params": _X264 + _x264_for(encoding.buffering)},
        )
        await job.ffmpeg.run(["-copyts", *output.get_args()], about=about, cwd=job.folder, progress=note)
    if written != chunk.frames:
        raise Refusal(f"Part of {about} cannot be decoded.", "Check that it plays to its end, and ingest it again.")


def _x264_for(buffering: Buffering | None) -> str:
    """With B-frames x264 keeps at least two frames, and with a pyramid of them four."""
    if buffering is None:
        return ""
    b_frames = 3 if buffering.reorders and buffering.references >= 2 else 0
    pyramid = "normal" if buffering.references >= 4 else "none"
    return f":ref=1:dpb-size={buffering.references}:bframes={b_frames}:b-pyramid={pyramid}"
