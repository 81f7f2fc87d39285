"""Encoding chunks so that they can be joined without encoding them again."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from pathlib import Path

import ffmpeg

from studiobay.base.problems import Refusal
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.layers import Chunk
from studiobay_activities.media.mp4.stored import StoredTrack
from studiobay_activities.media.picture import LAYERS_A_PASS, GraphBuilder
from studiobay_activities.media.presets import Buffering, Canvas, Encoding
from studiobay_activities.media.shown import layers_in

# With one thread and these options, the bytes depend on neither the machine nor the other chunks.
_X264 = "stitchable=1:cpu-independent=1:keyint=300:chromaloc=0"
_DELIMITER = b"\0\0\1\x09"
_MOST_FRAMES_A_BATCH = 120
_MOST_PIXELS_A_BATCH = 2 * 1920 * 1080
"""Of a frame of each layer. Its encoders and decoders are all open at once."""


async def encode(
    job: MediaJob,
    graphs: GraphBuilder,
    files: Mapping[Chunk, Path],
    canvas: Canvas,
    encoding: Encoding,
    progress: Callable[[int], None] = lambda _: None,
) -> None:
    """In one process, each by an encoder of its own. `progress` is told of each further number of frames.

    A file is an `.mp4`, or a bare `.h264` stream with a delimiter before each frame.
    """
    told = 0

    def note(frames: int) -> None:
        nonlocal told
        progress(frames - told)
        told = frames

    options: dict[str, object] = {
        "vcodec": "libx264",
        "preset": encoding.speed,
        "crf": encoding.crf,
        "pix_fmt": "yuv420p",
    }
    options |= {"r": canvas.rate, "threads": 1, "a53cc": 0, "map_metadata": -1, "map_chapters": -1}
    options["x264-params"] = _X264 + _x264_for(encoding.buffering)
    async with AsyncExitStack() as stack:
        outputs = []
        for chunk, file in files.items():
            own = {"frames:v": chunk.frames, **({"aud": 1} if file.suffix == ".h264" else {})}
            outputs.append((await stack.enter_async_context(graphs.graph(chunk))).output(file.name, **options, **own))
        arguments = ["-copyts", *ffmpeg.merge_outputs(*outputs).get_args()]
        await job.ffmpeg.run(arguments, about=graphs.about(*files), cwd=job.folder, progress=note)
    for chunk, file in files.items():
        if _frames_in(file) != chunk.frames:
            message = f"Part of {graphs.about(chunk)} cannot be decoded."
            raise Refusal(message, "Check that it plays to its end, and ingest it again.")
    note(sum(chunk.frames for chunk in files))


def batches(chunks: Sequence[Chunk], canvas: Canvas, cores: int) -> list[list[Chunk]]:
    """Short chunks share a process, since one costs as much to start as a dozen frames do to encode."""
    most_frames = min(_MOST_FRAMES_A_BATCH, sum(chunk.frames for chunk in chunks) // cores)
    most_layers = min(LAYERS_A_PASS, _MOST_PIXELS_A_BATCH // (canvas.width * canvas.height))
    made: list[list[Chunk]] = []
    for chunk in chunks:
        wanted = [*made[-1], chunk] if made else []
        frames, layers = sum(it.frames for it in wanted), sum(len(layers_in(it)) for it in wanted)
        if wanted and frames <= most_frames and layers <= most_layers:
            made[-1] = wanted
        else:
            made.append([chunk])
    return made


def _frames_in(file: Path) -> int:
    if file.suffix == ".h264":
        return file.read_bytes().count(_DELIMITER)
    with suppress(ValueError, KeyError):  # One with no frames has no track.
        return len(StoredTrack.of(file).sizes)
    return 0


def _x264_for(buffering: Buffering | None) -> str:
    """With B-frames x264 keeps at least two frames, and with a pyramid of them four."""
    if buffering is None:
        return ""
    b_frames = 3 if buffering.reorders and buffering.references >= 2 else 0
    pyramid = "normal" if buffering.references >= 4 else "none"
    return f":ref=1:dpb-size={buffering.references}:bframes={b_frames}:b-pyramid={pyramid}"
