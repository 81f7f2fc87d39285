"""Plans a render's picture: what nothing touches is copied where its recording allows, and the rest is encoded."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from studiobay.base.media import MediaRef
from studiobay.base.model import Model
from studiobay_activities.media.copying.groups import Groups
from studiobay_activities.media.copying.packet_index import PacketIndex
from studiobay_activities.media.copying.sources import copyable
from studiobay_activities.media.copying.untouched import Untouched, untouched
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.layers import Chunk
from studiobay_activities.media.presets import Canvas, Encoding
from studiobay_activities.media.reading.footage import footage
from studiobay_activities.media.source_frames import stretches

_CHANGED = "under titles, captions, blurs, fades and other changes to the picture"
_EDGES = "at the edges of cuts and changes"
_RETIMED = "is held still or retimed there"
_ASKED = "because `crf` or `speed` was given"


@dataclass(frozen=True)
class Copy:
    index: PacketIndex
    packet: int
    frames: int


class Encoded(Model):
    """Frames that are not copied for one reason."""

    frames: int
    reason: str
    media: MediaRef | None = None
    """The recording whose name the reason follows."""


@dataclass(frozen=True)
class PicturePlan:
    pieces: Sequence[Copy | Chunk]
    encoded: Sequence[Encoded]
    """The most frames first."""

    @property
    def chunks(self) -> list[Chunk]:
        """Each once."""
        return list(dict.fromkeys(piece for piece in self.pieces if isinstance(piece, Chunk)))


async def plan_picture(
    job: MediaJob, chunks: Sequence[Chunk], canvas: Canvas, encoding: Encoding, names: Mapping[MediaRef, str]
) -> PicturePlan:
    """It follows from the chunks and the recordings alone, and never from what is in the cache."""
    plain = untouched(chunks) if encoding.may_copy else []
    sources = {it.media: await footage(job, it.media, names[it.media]) for it in plain}
    indexes = await copyable(job, sources, canvas, encoding)
    groups = cache(lambda index, zero: Groups(index, zero, canvas.rate))
    touched = sum(chunk.frames for chunk in chunks) - sum(it.end - it.start for it in plain)
    reasons = Counter[tuple[str, MediaRef | None]]({(_CHANGED if encoding.may_copy else _ASKED, None): touched})

    def copies(it: Untouched) -> Iterator[tuple[int, Copy]]:
        source, index, frames = sources[it.media], indexes[it.media], it.end - it.start
        assert source.video
        if isinstance(index, str):
            reasons[index, it.media] += frames
            return
        for part in stretches(source.parts(source.video), it.delay, it.start + it.shift, frames, canvas.rate):
            if part.held or part.speed != 1:
                reasons[_RETIMED, it.media] += part.frames
                continue
            for group in groups(index, part.zero).within(part.first, part.first + part.frames):
                reason = (group.flaw, it.media) if group.flaw else (_EDGES, None)
                reasons[reason] += group.end - group.start - group.copied
                if group.copied:
                    yield group.start - it.shift, Copy(index, group.packet, group.copied)

    pieces = list(_around([copy for it in plain for copy in copies(it)], chunks))
    counted = (+reasons).most_common()
    return PicturePlan(pieces, [Encoded(frames=n, reason=reason, media=media) for (reason, media), n in counted])


def _around(copies: Sequence[tuple[int, Copy]], chunks: Sequence[Chunk]) -> Iterator[Copy | Chunk]:
    """The copies, each from its frame of the render, and between them what is left of the chunks."""
    waiting, at, end = list(reversed(copies)), 0, 0
    for chunk in chunks:
        start, end = end, end + chunk.frames
        while at < end:
            if waiting and waiting[-1][0] == at:
                piece: Copy | Chunk = waiting.pop()[1]
            else:
                until = min(end, waiting[-1][0]) if waiting else end
                piece = chunk if until - at == chunk.frames else chunk.during(at - start, until - start)
            yield piece
            at += piece.frames
