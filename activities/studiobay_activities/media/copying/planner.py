"""Plans a render's picture: what nothing touches is copied where its recording allows, and the rest is encoded."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from operator import itemgetter

from studiobay.base.media import MediaRef
from studiobay.base.model import Model
from studiobay_activities.media.copying.groups import HELD, Groups
from studiobay_activities.media.copying.packet_index import PacketIndex
from studiobay_activities.media.copying.sources import copyable
from studiobay_activities.media.copying.trial import plays_across_joins
from studiobay_activities.media.copying.untouched import Untouched, untouched
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.layers import Chunk
from studiobay_activities.media.mp4.h264 import PPS, SPS, ParameterSets
from studiobay_activities.media.mp4.joined_stream import MOST_SETS
from studiobay_activities.media.presets import Buffering, Canvas, Encoding
from studiobay_activities.media.reading.footage import Footage, footage
from studiobay_activities.media.source_frames import stretches

_CHANGED = "where the picture is changed, as by a title, a layout or a fade"
_STILL = "of cards, stills and backgrounds"
_EDGES = "at the edges of cuts and changes"
_FAILED_TRIAL = "did not play across a join when that was tried"
_ASKED = "because `crf` or `speed` was given"


@dataclass(frozen=True)
class Copy:
    index: PacketIndex
    packet: int
    frames: int


class NotCopied(Model):
    """Frames that are not copied for one reason."""

    frames: int
    reason: str
    media: MediaRef | None = None
    """The recording whose name the reason follows."""


@dataclass(frozen=True)
class PicturePlan:
    pieces: Sequence[Copy | Chunk]
    encoding: Encoding
    """Of its chunks."""
    not_copied: Sequence[NotCopied]
    """The most frames first."""

    @property
    def chunks(self) -> list[Chunk]:
        """Each once."""
        return list(dict.fromkeys(piece for piece in self.pieces if isinstance(piece, Chunk)))


@dataclass
class _Use:
    """What would become of one recording's untouched frames."""

    copies: list[tuple[int, Copy]] = field(default_factory=list)
    """Each with its first frame in the render."""
    not_copied: Counter[str | None] = field(default_factory=Counter)
    """By the recording's flaw. With none, they are at an edge."""

    @property
    def copied(self) -> int:
        return sum(copy.frames for _, copy in self.copies)

    @property
    def index(self) -> PacketIndex:
        return self.copies[0][1].index

    def copy_nothing(self, flaw: str) -> None:
        self.copies, self.not_copied = [], Counter({flaw: self.copied + self.not_copied.total()})


async def plan_picture(
    job: MediaJob,
    chunks: Sequence[Chunk],
    canvas: Canvas,
    encoding: Encoding,
    names: Mapping[MediaRef, str],
    *,
    may_copy: bool,
) -> PicturePlan:
    """It follows from the chunks and the recordings alone, and never from what is in the cache."""
    plain: dict[MediaRef, list[Untouched]] = {}
    for stretch in untouched(chunks) if may_copy else ():
        plain.setdefault(stretch.media, []).append(stretch)
    uses = {media: _Use() for media in plain}

    async def examine(media: MediaRef) -> None:
        source = await footage(job, media, names[media])
        use = uses[media] = _use_of(source, await copyable(job, source, canvas), plain[media], canvas.rate)
        if use.copies and not await plays_across_joins(job, media, source, use.index, canvas, encoding):
            use.copy_nothing(_FAILED_TRIAL)

    await job.each(examine, plain)
    buffering = _keep_joinable([use for use in uses.values() if use.copies])
    copies = sorted((copy for use in uses.values() for copy in use.copies), key=itemgetter(0))
    reasons = Counter[tuple[str, MediaRef | None]]()
    for media, use in uses.items():
        reasons.update({(flaw, media) if flaw else (_EDGES, None): n for flaw, n in use.not_copied.items()})
    stills = (chunk for chunk in chunks if may_copy and chunk.base.source_frame is None and not chunk.base.panes)
    reasons[_STILL, None] = sum(chunk.frames for chunk in stills)
    touched = sum(chunk.frames for chunk in chunks) - reasons.total() - sum(copy.frames for _, copy in copies)
    reasons[_CHANGED if may_copy else _ASKED, None] = touched
    not_copied = [NotCopied(frames=n, reason=reason, media=media) for (reason, media), n in (+reasons).most_common()]
    return PicturePlan(list(_around(copies, chunks)), replace(encoding, buffering=buffering), not_copied)


def _use_of(source: Footage, index: PacketIndex | str, plain: Sequence[Untouched], rate: Fraction) -> _Use:
    use = _Use()
    if isinstance(index, str):
        use.not_copied[index] = sum(it.end - it.start for it in plain)
        return use
    for it in plain:
        for part in stretches(source, it.delay, it.start + it.shift, it.end - it.start, pace := rate / it.speed):
            if part.held or part.speed != 1:
                use.not_copied[HELD] += part.frames
                continue
            for group in Groups(index, part.zero, pace).within(part.first, part.first + part.frames):
                use.not_copied[group.flaw] += group.end - group.start - group.copied
                if group.copied:
                    use.copies.append((group.start - it.shift, Copy(index, group.packet, group.copied)))
    return use


def _keep_joinable(uses: Sequence[_Use]) -> Buffering | None:
    """Gives the buffering that lets the most be copied, and has the recordings with another encoded."""
    frames = Counter[Buffering]()
    for use in uses:
        frames[use.index.buffering] += use.copied
    chosen = max(frames, key=frames.__getitem__, default=None)
    admitted: set[ParameterSets] = set()
    for use in uses:
        sets = max(sum(len(it.of_kind(kind)) for it in admitted | {use.index.sets}) for kind in (SPS, PPS))
        if use.index.buffering != chosen:
            use.copy_nothing(f"has {use.index.buffering} (what is copied has {chosen})")
        elif sets > MOST_SETS:
            use.copy_nothing(f"has other encoder settings than the {MOST_SETS} that one file can hold")
        else:
            admitted.add(use.index.sets)
    return chosen if admitted else None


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
