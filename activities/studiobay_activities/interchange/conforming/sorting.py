"""Decides what of many tracks becomes the one main track, and what lies over it.

The main track follows the sound, since cuts by words need the speech to be there. Where the picture is another's, as in
a cutaway or a split edit, it becomes an overlay.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from operator import attrgetter

from studiobay.video.clips import Asset
from studiobay.video.intervals import Unclaimed, joined
from studiobay_activities.interchange.conforming.stretches import Stretch, StretchIndex, played_frames
from studiobay_activities.interchange.cut import Role


@dataclass
class Segment:
    stretch: Stretch
    is_heard: bool


@dataclass
class Sorted:
    main: list[Segment] = field(default_factory=list)
    """In order, and perhaps with gaps."""
    over: list[Stretch] = field(default_factory=list)
    under: list[Stretch] = field(default_factory=list)
    """Other sound."""
    beds: list[Stretch] = field(default_factory=list)
    """Music and narration."""


class Sorter:
    def __init__(
        self,
        seen: Sequence[Stretch],
        heard: Sequence[Stretch],
        assets: Mapping[str, Asset],
        roles: Mapping[str, Role],
        rate: Fraction,
    ) -> None:
        """`roles` is what the project makes of assets now: empty for those of its main track."""
        self._seen, self._heard, self._assets, self._roles, self._rate = seen, heard, assets, roles, rate
        self.pictures, self.sounds = StretchIndex(seen), StretchIndex(heard)
        self._base = seen[0].layer if seen else 0

    def sort(self) -> Sorted:
        own = {sound: self.pictures.in_step_with(sound) for sound in self._heard}
        leading = [it for it, seen in own.items() if any(it.member or one.layer == self._base for one in seen)]
        speech, apart = StretchIndex(leading), [sound for sound, seen in own.items() if not seen]
        programme = self._programme(apart)
        beds = {sound: None for sound in apart if sound not in programme and self._is_bed(sound, speech)}
        if not self._seen and len(beds) == len(apart):
            beds = {}
        free = Unclaimed(0, max((it.end for it in (*self._seen, *self._heard)), default=0))
        sounds = dict.fromkeys((*programme, *leading, *apart))
        candidates = [*((it, True) for it in sounds if it not in beds), *((it, False) for it in self._seen)]
        claimed = [
            Segment(stretch.part(*part), is_heard or self._plays_unasked(stretch.part(*part)))
            for stretch, is_heard in candidates
            for part in free.claim(stretch.at, stretch.end)
        ]
        main = self._merged(sorted(claimed, key=lambda segment: segment.stretch.at))
        index = StretchIndex(segment.stretch for segment in main)
        under = _beside(index, (sound for sound in self._heard if sound not in beds))
        return Sorted(main, _beside(index, self._seen), under, _beside(StretchIndex(()), beds))

    def _programme(self, apart: Sequence[Stretch]) -> dict[Stretch, None]:
        """A podcast's speech, which a video shown over it must not displace. It is on the first track of sound, and
        is on the main track already or plays mostly with no moving picture."""
        first = [
            it
            for it in apart
            if it.layer == self._heard[0].layer
            and not (self._assets[it.asset].is_video or it.piece.role or self._roles.get(it.asset))
        ]
        is_mostly_alone = 2 * sum(_covered(it, self._moving(it)) for it in first) <= sum(it.end - it.at for it in first)
        return {it: None for it in first if is_mostly_alone or it.asset in self._roles}

    def _moving(self, sound: Stretch) -> list[Stretch]:
        return [it for it in self.pictures.during(sound.at, sound.end) if it.asset and self._assets[it.asset].is_video]

    def _is_bed(self, sound: Stretch, speech: StretchIndex) -> bool:
        asset = self._assets[sound.asset]
        if (role := self._roles.get(sound.asset)) or (sound.piece.role and (role is None or asset.is_video)):
            return True
        if asset.is_video or asset.members:
            return False
        if 2 * _covered(sound, speech.during(sound.at, sound.end)) > sound.end - sound.at:
            return True
        return role is None and bool(self._moving(sound)) and is_whole(sound, asset, self._rate)

    def _plays_unasked(self, picture: Stretch) -> bool:
        """A picture that has no sound in the timeline is muted, unless there was none to have."""
        if picture.member:
            time = (picture.at + picture.end + 2 * picture.shift) * picture.speed / self._rate / 2
            return not any(it.heard and it.offset <= time < it.ends for it in self._assets[picture.asset].members)
        has_sound = picture.asset and self._assets[picture.asset].sound_tracks
        return not has_sound or bool(self.sounds.in_step_with(picture))

    def _merged(self, segments: list[Segment]) -> list[Segment]:
        """There is no cut where one track has it but another plays on, or where a take only changes camera."""
        merged = segments[:1]
        for segment in segments[1:]:
            last, this = merged[-1].stretch, segment.stretch
            if last.end == this.at and last.is_in_step(this) and merged[-1].is_heard == segment.is_heard:
                near = (it for index in (self.pictures, self.sounds) for it in index.during(this.at - 1, this.at))
                switches = this.member != last.member and not segment.is_heard
                if switches or any(it.end > this.at and it.is_in_step(this) for it in near):
                    merged[-1] = Segment(last.part(last.at, this.end), segment.is_heard)
                    continue
            merged.append(segment)
        return merged


def is_whole(sound: Stretch, asset: Asset, rate: Fraction) -> bool:
    return sound.speed == 1 and sound.end - sound.at >= played_frames(asset, sound.speed, rate) - 2


def _covered(stretch: Stretch, others: Iterable[Stretch]) -> int:
    return int(sum(end - at for at, end in joined((max(it.at, stretch.at), min(it.end, stretch.end)) for it in others)))


def _beside(main: StretchIndex, stretches: Iterable[Stretch]) -> list[Stretch]:
    """The parts that the main track does not play. Two channels of the same sound count once."""
    once: dict[object, Unclaimed[int]] = defaultdict(lambda: Unclaimed(0, 1 << 62))

    def parts(stretch: Stretch) -> Iterator[Stretch]:
        at = stretch.at
        played = (
            it for it in main.during(stretch.at, stretch.end) if it.is_in_step(stretch) or it.piece is stretch.piece
        )
        for start, end in (
            *((it.at, it.end) for it in sorted(played, key=attrgetter("at"))),
            (stretch.end, stretch.end),
        ):
            free = once[stretch.asset or stretch, stretch.speed, stretch.shift]
            yield from (stretch.part(*part) for part in free.claim(at, start))
            at = end

    return [part for stretch in stretches for part in parts(stretch)]
