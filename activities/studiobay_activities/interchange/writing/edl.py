"""A CMX 3600 edit decision list: one picture, and two channels of sound."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from operator import attrgetter

from studiobay.base.spelling import one_line
from studiobay.base.times import nearest_frame
from studiobay.video.intervals import Unclaimed
from studiobay.video.timecode import Timecode, can_drop
from studiobay_activities.interchange.cut import Cut, Piece, Track
from studiobay_activities.interchange.edl_times import drops_frames, first_frame, speed_meant
from studiobay_activities.interchange.losses import Losses
from studiobay_activities.interchange.sources import is_link

_MOST_EVENTS = 999
_CHANNELS = {("V",): "V", ("A",): "A", ("A2",): "A2", ("A", "A2"): "AA", ("V", "A"): "B", ("V", "A2"): "A2/V"}


@dataclass(frozen=True)
class _Event:
    piece: Piece
    """From the start of its dissolve to the start of the next one."""
    dissolve: int = 0
    outgoing: Piece | None = None


class EdlWriter:
    def __init__(self, cut: Cut, losses: Losses) -> None:
        self._cut = cut
        self._losses = losses
        self._drop = cut.drop_frame

    def text(self) -> str:
        cut, lines = self._cut, [f"TITLE: {one_line(self._cut.name)[:70]}", _mode(self._drop), ""]
        channels, chapters = self._events(), sorted(cut.chapters.items(), reverse=True)
        for number, event in enumerate(sorted(channels, key=lambda event: event.piece.at), 1):
            lines += self._lines(number, event, _CHANNELS.get(tuple(channels[event]), "AA/V"))
            while chapters and (chapters[-1][0] < event.piece.end or number == len(channels)):
                frame, title = chapters.pop()
                lines.append(f"* LOC: {self._record(frame)} BLUE    Chapter: {one_line(title)}")
            lines.append("")
        if len(channels) > _MOST_EVENTS:
            self._losses.add(f"the standard's limit of {_MOST_EVENTS} events (it has {len(channels):,})")
        other_rates = (source.name for source in cut.sources if source.rate not in (None, cut.rate))
        self._losses.add_each("sources' own frame rates (their frames are counted at the episode's)", other_rates)
        return "\r\n".join(lines)

    def _events(self) -> dict[_Event, list[str]]:
        """Each with the channels that it is on."""
        tracks = [track for track in self._cut.tracks if track.part in ("main", "member")]
        seen = self._channels([track for track in tracks if track.kind == "Video"], 1)
        heard = self._channels([track for track in tracks if track.kind == "Audio"], 2)
        dissolves = {at: dissolve for track in tracks for at, dissolve in track.dissolves.items()}
        events = defaultdict(list)
        for channel, pieces in zip(("V", "A", "A2"), (*seen, *heard), strict=True):
            for event in self._joined(Track("", "Video", pieces, dissolves)):
                events[event].append(channel)
        return events

    def _channels(self, tracks: list[Track], most: int) -> list[list[Piece]]:
        """Each piece goes on the first that is free, and then on any other that nothing else needs."""
        channels = [(Unclaimed(0, self._cut.frames), list[Piece]()) for _ in range(most)]
        pieces = [replace(piece, gain_db=None) for track in tracks for piece in track.pieces if piece.enabled]
        for piece in pieces:
            for free, placed in channels:
                if parts := free.claim(piece.at, piece.end):
                    placed += (piece.part(*part, self._cut.rate) for part in parts)
                    break
            else:
                self._losses.add("more than one picture, or two sounds, of a take at a time", piece.name)
        for free, placed in channels[1:]:
            placed += (it.part(*part, self._cut.rate) for it in channels[0][1] for part in free.claim(it.at, it.end))
        return [sorted(placed, key=attrgetter("at")) for _, placed in channels]

    def _joined(self, track: Track) -> Iterator[_Event]:
        """A dissolve belongs to the event that comes in, and black stands where there is none."""
        last = None
        ends, starts = {piece.end for piece in track.pieces}, {piece.at for piece in track.pieces}
        for piece in track.pieces:
            opens, closes = track.dissolves.get(piece.at), track.dissolves.get(piece.end)
            end = piece.end - (closes.before if closes else piece.fade_out)
            played = piece.part(piece.at - (opens.before if opens else 0), end, self._cut.rate)
            frames = opens.before + opens.after if opens else piece.fade_in
            yield _Event(played, frames, last if frames and piece.at in ends else None)
            last = played
            if end < piece.end + (closes.after if closes else 0) and piece.end not in starts:
                frames = closes.before + closes.after if closes else piece.fade_out
                yield _Event(Piece("", None, end, frames), frames, last)

    def _lines(self, number: int, event: _Event, channel: str) -> Iterator[str]:
        piece, outgoing = event.piece, event.outgoing or Piece("", None, event.piece.at, 0)
        if (drop := self._drops(piece)) != self._drop:
            self._drop = drop
            yield _mode(drop)
        rows = [(outgoing.part(piece.at, piece.at, self._cut.rate), "C"), (piece, f"D    {event.dissolve:03}")]
        for one, edit in rows if event.dissolve else [(piece, "C")]:
            times = (*self._source_times(one), self._record(one.at), self._record(one.end))
            yield f"{number:03}  {'AX' if one.source else 'BL':8} {channel:5} {edit:8} {' '.join(map(str, times))}"
        if piece.source and piece.speed != 1:
            pace = round(piece.speed * self._cut.rate, 1)
            if speed_meant(pace, self._cut.rate) != piece.speed:
                self._losses.add("exact speeds (each is rounded to a tenth of a frame a second)", piece.name)
            yield f"M2   {'AX':14} {float(pace):05.1f} {self._source_times(piece)[0]!s:>26}"
        if outgoing.source:
            yield f"* FROM CLIP NAME: {_as_named(outgoing.source.file_name)}"
        if source := piece.source:
            yield f"* {'TO' if event.dissolve else 'FROM'} CLIP NAME: {_as_named(source.file_name)}"
            yield from () if is_link(source.place) else [f"* SOURCE FILE: {_as_named(source.place)}"]
        elif piece.text:
            yield f"* TITLE CARD: {one_line(f'{piece.text} {piece.subtitle}')}"

    def _source_times(self, piece: Piece) -> tuple[Timecode, Timecode]:
        """At another speed the second is still as far from the first as the event is long, as editors write it."""
        rate, source = self._cut.rate, piece.source
        is_timed = source and not source.asset.is_still
        first = first_frame(source, rate) + max(0, nearest_frame(piece.start, rate)) if source and is_timed else 0
        drop = self._drops(piece)
        return Timecode.of(first, rate, drop=drop), Timecode.of(first + piece.frames, rate, drop=drop)

    def _drops(self, piece: Piece) -> bool:
        return can_drop(self._cut.rate) and drops_frames(piece.source, self._cut.drop_frame)

    def _record(self, frame: int) -> Timecode:
        return Timecode.of(frame, self._cut.rate, drop=self._cut.drop_frame)


def _as_named(file: str) -> str:
    """An editor finds a file by its exact name, odd spaces and all."""
    return " ".join(file.splitlines())


def _mode(drop: bool) -> str:
    return f"FCM: {'' if drop else 'NON-'}DROP FRAME"
