"""Before any of a recording is copied, a few of its frames are joined with encoded ones, and played."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from studiobay.base.media import MediaRef
from studiobay.base.problems import Refusal
from studiobay_activities.media import chunks
from studiobay_activities.media.copying.groups import Groups
from studiobay_activities.media.copying.packet_index import PacketIndex
from studiobay_activities.media.job import MediaJob, together
from studiobay_activities.media.layers import Chunk, Layer
from studiobay_activities.media.mp4.picture_track import Frames, picture_track
from studiobay_activities.media.mp4.writing import write_mp4
from studiobay_activities.media.picture import GraphBuilder
from studiobay_activities.media.presets import Canvas, Encoding
from studiobay_activities.media.reading.footage import Footage
from studiobay_activities.media.source_frames import stretches

_COPIED, _ENCODED = 8, 3


async def plays_across_joins(
    job: MediaJob, media: MediaRef, source: Footage, index: PacketIndex, canvas: Canvas, encoding: Encoding
) -> bool:
    """The decoder must give no warning, and exactly the frames that would otherwise have gone to the encoder."""

    async def judge(to: Path) -> None:
        to.write_text("no")
        with suppress(Refusal):
            if await _trial(job, media, source, index, canvas, replace(encoding, buffering=index.buffering)):
                to.write_text("yes")

    key = [media.sha256, canvas.rate, encoding]
    return (await job.cached("trials/*.txt", key, judge, shared=True)).read_text() == "yes"


async def _trial(
    job: MediaJob, media: MediaRef, source: Footage, index: PacketIndex, canvas: Canvas, encoding: Encoding
) -> bool:
    if not (sample := _sample(source, index, canvas)):
        return False
    first, packet, frames = sample
    graphs = GraphBuilder(job, canvas, {media: source.name})
    encoded, joined, wanted, played = (job.scratch(suffix) for suffix in (".mp4", ".mp4", ".md5", ".md5"))
    shown = Chunk(frames, Layer(media, 0, frames, first), None, (), ())
    edge = shown.during(0, min(frames, _ENCODED))

    async def hash_wanted() -> None:
        async with graphs.graph(shown) as picture:
            output = picture.output(wanted.name, f="framemd5", r=canvas.rate, **{"frames:v": frames})
            await job.ffmpeg.run(["-copyts", *output.get_args()], about=source.name, cwd=job.folder)

    await together(hash_wanted(), chunks.encode(job, graphs, {edge: encoded}, canvas, encoding))
    await write_mp4(joined, [picture_track([Frames.of_chunk(encoded), index.frames(packet, frames)] * 2, canvas)])
    decoding = ("-threads", 1, "-i", joined, "-fps_mode", "passthrough", "-f", "framemd5", played)
    warnings = await job.ffmpeg.run(decoding, about=source.name, log_level="warning")
    seen = _hashes(played)
    once = seen[: frames + edge.frames]
    return not warnings and seen == once * 2 and once[edge.frames :] == _hashes(wanted)


def _sample(source: Footage, index: PacketIndex, canvas: Canvas) -> tuple[int, int, int] | None:
    """The first frame and packet of a short copy, and its length. From the middle, as many a recording opens black."""
    for stretch in stretches(source, Fraction(0), 0, int(source.seconds * canvas.rate), canvas.rate):
        if stretch.speed == 1 and not stretch.held:
            groups = Groups(index, stretch.zero, canvas.rate).within(stretch.first, stretch.first + stretch.frames)
            if usable := [(it.start, it.packet, _short(it.stops)) for it in groups if it.stops]:
                return usable[len(usable) // 2]
    return None


def _short(stops: Sequence[int]) -> int:
    return next((stop for stop in stops if stop >= _COPIED), stops[-1])


def _hashes(listing: Path) -> list[str]:
    return [line.split()[-1] for line in listing.read_text().splitlines() if not line.startswith("#")]
