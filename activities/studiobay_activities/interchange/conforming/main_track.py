"""Writes the main track. A clip keeps what the file could not carry from the one that showed the same footage."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from studiobay.acts.project import Project
from studiobay.base.spelling import one_line
from studiobay.base.times import clock, nearest_frame, on_frame
from studiobay.video import edits
from studiobay.video.clips import Asset, Clip, Format, View
from studiobay.video.intervals import Unclaimed
from studiobay.video.layout import Placed, lay_out
from studiobay.video.takes import TakePicture, cameras
from studiobay.video.timeline import Origins, Timeline
from studiobay.video.visuals import Title
from studiobay_activities.interchange.conforming.joins import Join, dissolves_of, joins_of
from studiobay_activities.interchange.conforming.sorting import Segment
from studiobay_activities.interchange.conforming.stretches import Stretch, StretchIndex
from studiobay_activities.interchange.cut import Cut, Piece
from studiobay_activities.interchange.losses import Losses

SLIP = 2
"""Frames. So short a gap, or so small a difference, comes of some program's rounding."""
_LOUDEST_DB = 40
_NEARBY = 8
"""How many clips on either side, in the source's order, are asked whether they showed the same footage."""


@dataclass
class _Row:
    stretch: Stretch
    is_heard: bool = True
    former: Placed | None = None
    view: View | None = None


class MainTrack:
    def __init__(self, project: Project, cut: Cut, pictures: StretchIndex, losses: Losses) -> None:
        self._project, self._cut, self._pictures, self._losses = project, cut, pictures, losses
        self._assets, self._rate = project.all(Asset), cut.rate
        self._old = {placed.id: placed for placed in Timeline(project).layout()}
        self._by_footage: defaultdict[str, list[Placed]] = defaultdict(list)
        for placed in sorted(self._old.values(), key=lambda placed: placed.clip.start):
            self._by_footage[_footage(placed.clip.asset, placed.clip)].append(placed)
        self._starts: list[int] = []
        self._moved: list[int] = []

    def write(self, segments: Sequence[Segment]) -> None:
        project, rows = self._project, [row for one in self._filled(segments) for row in self._with_views(one)]
        joins = joins_of([row.stretch for row in rows], self._cut, self._assets, self._losses)
        clips = [self._clip(row, *pair) for row, pair in zip(rows, pairwise(joins), strict=True)]
        clips = self._with_fades(clips, rows)
        # A crossfade that the clips were too short for is the same one still.
        asked = [
            clip.but(crossfade=row.former.clip.crossfade) if row.former else clip
            for clip, row in zip(clips, rows, strict=True)
        ]
        for n, placed in enumerate(lay_out({str(n): clip for n, clip in enumerate(asked)}, self._rate)):
            if placed.overlap == joins[n].frames and (former := rows[n].former) and former.overlap == placed.overlap:
                clips[n] = placed.clip
        origins, ids = Origins(project), self._ids(rows)
        shown: defaultdict[str, Unclaimed[Fraction]] = defaultdict(lambda: Unclaimed(Fraction(0), Fraction(1 << 62)))
        positions = [placed.clip.position for placed in self._old.values()]
        is_in_order, position = ids == list(self._old), None
        for n, (row, clip) in enumerate(zip(rows, clips, strict=True)):
            id = ids[n] = ids[n] or edits.free_id(project, Clip, clip.asset or ("title" if clip.text else "gap"))
            origin = row.former and (row.former.clip.origin or row.former.id)
            # Footage that is shown twice is not two pieces of one clip.
            if not origin or shown[origin].claim(clip.start, clip.end) != [(clip.start, clip.end)]:
                origin = origins.new(id)
            position = positions[n] if is_in_order else Timeline(project).position_between(position, None)
            project.put(clip.but(position=position, origin="" if origin == id else origin), id)
        for id in self._old.keys() - set(ids):
            project.remove(Clip, id)
        if (format := project.find(Format)) and format.rate != self._rate:
            project.put(Format(rate=self._rate))
        self._starts, reached = [row.stretch.at for row in rows], 0
        for row in rows:
            self._moved.append(row.stretch.at - reached)
            reached += row.stretch.end - row.stretch.at

    def frame(self, frame: int) -> int:
        """Where one of the file's frames is in the episode, which lacks the gaps that were closed."""
        return max(0, frame - self._moved[max(0, bisect_right(self._starts, frame) - 1)])

    def _filled(self, segments: Sequence[Segment]) -> Iterator[_Row]:
        reached = 0
        for segment in segments:
            if (at := segment.stretch.at) - reached > SLIP:
                self._losses.add("gaps (each is a blank card)", clock(reached / self._rate))
                yield _Row(Stretch(Piece("", None, reached, at - reached), 0, "", reached, at, -reached))
            elif at > reached:
                self._losses.add(f"gaps of up to {SLIP} frames (each is closed)", clock(reached / self._rate))
            if (bare := self._shown_unasked(segment.stretch)) is not None:
                self._losses.add("black over sound (each clip shows its own picture)", clock(bare / self._rate))
            yield _Row(segment.stretch, segment.is_heard, self._former(segment.stretch))
            reached = segment.stretch.end

    def _shown_unasked(self, stretch: Stretch) -> int | None:
        """The first frame where the editor took the picture away and left the sound, which a clip cannot do."""
        if not (stretch.asset and (asset := self._assets[stretch.asset]).is_video):
            return None
        free = Unclaimed(stretch.at, stretch.end)
        for picture in (it for it in self._pictures.during(stretch.at, stretch.end) if it.asset):
            free.claim(picture.at, picture.end)
        for at, end in free.claim(stretch.at, stretch.end):
            time = (at + end + 2 * stretch.shift) * stretch.speed / self._rate / 2
            if end - at > SLIP and (not asset.members or any(it.offset <= time < it.ends for it in cameras(asset))):
                return at
        return None

    def _former(self, stretch: Stretch) -> Placed | None:
        start, end = ((frame + stretch.shift) * stretch.speed / self._rate for frame in (stretch.at, stretch.end))
        footage = _footage(stretch.asset, stretch.piece)
        same, named = self._by_footage[footage], self._old.get(stretch.piece.name)
        near = bisect_right(same, (start + end) / 2, key=lambda placed: placed.clip.start)

        def shared(placed: Placed) -> Fraction:
            first, last = (
                frame * placed.clip.speed / placed.rate
                for frame in (placed.source_frame, placed.source_frame + placed.frames)
            )
            return min(end, last) - max(start, first) if self._is_timed(stretch) else Fraction(1)

        if named and _footage(named.clip.asset, named.clip) == footage and shared(named) > 0:
            return named
        nearby = (placed for placed in same[max(0, near - _NEARBY) : near + _NEARBY] if shared(placed) > 0)
        return max(nearby, key=lambda it: (shared(it), -abs(it.first_frame - stretch.at)), default=None)

    def _with_views(self, row: _Row) -> Iterator[_Row]:
        """A take is shown as it was, unless the editor chose other cameras."""
        stretch, row.view = row.stretch, row.former.clip.view if row.former else None
        seen = self._pictures.in_step_with(stretch) if stretch.member else []
        if seen and not self._is_shown_as_it_was(row):
            free, shots = Unclaimed(stretch.at, stretch.end), {stretch.at: row.view}
            for camera in sorted(seen, key=lambda camera: -camera.layer):
                assert camera.member
                shots |= {at: View(members=(camera.member.recorder,)) for at, _ in free.claim(camera.at, camera.end)}
            for at, end in pairwise([*sorted(shots), stretch.end]):
                yield _Row(stretch.part(at, end), row.is_heard, row.former, shots[at])
        else:
            yield row

    def _is_shown_as_it_was(self, row: _Row) -> bool:
        stretch, pace = row.stretch, self._rate / row.stretch.speed
        take = TakePicture.of(self._project, stretch.asset, self._assets[stretch.asset], row.view)
        for shot in take.shots(*((frame + stretch.shift) / pace for frame in (stretch.at, stretch.end))):
            at, end = (nearest_frame(time, pace) - stretch.shift for time in (shot.start, shot.end))
            inside = self._pictures.in_step_with(stretch.part(at + SLIP, end - SLIP)) if end - at > 2 * SLIP else []
            if any(camera.member not in shot.members for camera in inside):
                return False
        return True

    def _clip(self, row: _Row, opens: Join, closes: Join) -> Clip:
        stretch, former, rate, piece = row.stretch, row.former, self._rate, row.stretch.piece
        frames = opens.before + stretch.end - stretch.at + closes.after
        first = stretch.at + stretch.shift - opens.before if self._is_timed(stretch) else 0
        start, end = self._source_time(first, stretch), self._source_time(first + frames, stretch)
        clip = Clip(
            asset=stretch.asset, start=start, end=end, rate=rate, position=(), text=piece.text, subtitle=piece.subtitle
        )
        changes = {"speed": stretch.speed, "rate": rate, "start": start, "end": end, "crossfade": opens.frames / rate}
        if former:
            clip = former.clip
            is_as_it_was = (former.source_frame, clip.speed) == (first, stretch.speed) or not self._is_timed(stretch)
            if is_as_it_was and (former.frames, former.rate) == (frames, rate):
                changes = {"rate": rate, "crossfade": opens.frames / rate}
        clip = clip.but(**changes, view=row.view)
        if not (self._cut.has_sound and stretch.asset and self._assets[stretch.asset].sound_tracks):
            return clip
        gain_db = clip.gain_db if piece.gain_db is None or not row.is_heard else min(piece.gain_db, _LOUDEST_DB)
        return clip.but(muted=not row.is_heard, gain_db=clip.gain_db if abs(gain_db - clip.gain_db) < 0.01 else gain_db)

    def _source_time(self, frame: int, stretch: Stretch) -> Fraction:
        """On the source's own grid and within it, wherever that plays as the same frame."""
        time = frame * stretch.speed / self._rate
        length = on_frame(self._assets[stretch.asset].seconds, self._rate) if self._is_timed(stretch) else time
        tidy = (min(on_frame(time, self._rate), length), on_frame(time, self._rate))
        return next((it for it in tidy if nearest_frame(it / stretch.speed, self._rate) == frame), time)

    def _with_fades(self, clips: list[Clip], rows: Sequence[_Row]) -> list[Clip]:
        """Fades are written only at the episode's ends, so one elsewhere stays while its edge of the clip does."""
        dissolves = dissolves_of(self._cut, "Audio") | dissolves_of(self._cut, "Video")
        opens, closes = dissolves.get(rows[0].stretch.at), dissolves.get(rows[-1].stretch.end)
        faded = []
        for n, (clip, row) in enumerate(zip(clips, rows, strict=True)):
            stretch, former = row.stretch, row.former
            pieces = [it.piece for it in self._pictures.in_step_with(stretch)] or [stretch.piece]
            fade_in = max(it.fade_in * (it.at == stretch.at) for it in pieces)
            fade_out = max(it.fade_out * (it.end == stretch.end) for it in pieces)
            fade_in = fade_in or (opens.after if opens and n == 0 else 0)
            fade_out = fade_out or (closes.before if closes and n == len(rows) - 1 else 0)
            fades = {"fade_in": fade_in / self._rate, "fade_out": fade_out / self._rate}
            if former:
                half, ids = former.frames // 2, (next(iter(self._old)), next(reversed(self._old)))
                edges = (former.clip.start == clip.start, former.clip.end == clip.end)
                for (name, seconds), id, is_same_edge in zip(list(fades.items()), ids, edges, strict=True):
                    had = getattr(former.clip, name)
                    written = min(nearest_frame(had, self._rate), half) * (former.id == id and not former.held)
                    fades[name] = had if is_same_edge and seconds * self._rate == written else seconds
            faded.append(clip.but(**fades))
        return faded

    def _ids(self, rows: Sequence[_Row]) -> list[str]:
        """Of the pieces of a former clip, the first keeps its id."""
        firsts = {row.former.id: n for n, row in reversed(list(enumerate(rows))) if row.former}
        return [row.former.id if row.former and firsts[row.former.id] == n else "" for n, row in enumerate(rows)]

    def _is_timed(self, stretch: Stretch) -> bool:
        return bool(stretch.asset) and not self._assets[stretch.asset].is_still


def words_of(lettered: Clip | Piece | Title) -> str:
    """The same, however an editor breaks the lines."""
    return one_line(f"{lettered.text} {lettered.subtitle}")


def _footage(asset: str, lettered: Clip | Piece) -> str:
    return asset or f"/{words_of(lettered)}"
