"""What is heard when: the timeline's sound, counted in samples."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from studiobay.acts.project import Project
from studiobay.base.media import MediaRef
from studiobay.video.anchors import Placement
from studiobay.video.bookends import Role, bookend_clips
from studiobay.video.clips import Asset
from studiobay.video.layout import Placed
from studiobay.video.parts import Part
from studiobay.video.resolver import Span
from studiobay.video.sound import Cleaning, Mix, Music
from studiobay.video.visuals import Overlay
from studiobay_activities.media.reading.pcm import SAMPLE_RATE

Bus = Literal["footage", "narration", "intro", "outro", "music"]

DECLICK = 240
"""Every edge fades over at least this many samples, since a wave that is cut off in mid-swing clicks."""


@dataclass(frozen=True)
class Track:
    media: MediaRef
    number: int | None = None
    speed: Fraction = Fraction(1)
    cleaning: Cleaning | None = None


@dataclass(frozen=True)
class Voice:
    """A stretch of one track."""

    track: Track
    bus: Bus
    start: int
    end: int
    """Samples of the episode. In a part they count from its start, and may lie beyond its ends."""
    shift: int
    """Added to a sample of the episode, it gives the sample of the track."""
    gain_db: float = 0
    fade_in: int = 0
    fade_out: int = 0


@dataclass(frozen=True)
class AudioLayout:
    length: int
    voices: tuple[Voice, ...]
    loudness: float
    music: Music | None
    is_part: bool = False

    def during(self, part: Part) -> "AudioLayout":
        """Each voice keeps its own ends, and so its fades. The music's are those of its first and last repeats."""
        start, length = in_samples(part.start), in_samples(part.end) - in_samples(part.start)
        moved = [replace(it, start=it.start - start, end=it.end - start, shift=it.shift + start) for it in self.voices]
        heard = [voice for voice in moved if voice.start < length and voice.end > 0]
        music = [it for it in moved if it.bus == "music"] if any(it.bus == "music" for it in heard) else []
        voices = (*(voice for voice in heard if voice.bus != "music"), *music)
        return replace(self, length=length, voices=voices, is_part=True)

    def within(self, lengths: Mapping[Track, int]) -> "AudioLayout":
        """With no voice outlasting its track, since a recording's sound may end before its picture does."""
        ends = ((voice, lengths[voice.track] - voice.shift) for voice in self.voices)
        voices = (voice if voice.end <= end else replace(voice, end=end) for voice, end in ends)
        return replace(self, voices=tuple(voice for voice in voices if voice.start < voice.end))


def audio_layout_of(project: Project, layout: Sequence[Placed], assets: Mapping[str, Asset]) -> AudioLayout:
    length, placement = in_samples(layout[-1].ends), Placement(project)
    tracks = {name: Track(asset.media, cleaning=project.find(Cleaning, name)) for name, asset in assets.items()}
    voices = _joined(_clip_voices(layout, assets, tracks, bookend_clips(project)))
    for overlay, spans in placement.overlays.values():
        if overlay.sound:
            voices += [_overlay_voice(overlay, span, tracks[overlay.asset]) for span in spans if span.audible]
    for narration, times in placement.narrations.values():
        if narration.asset and assets[narration.asset].sound_tracks:
            track, seconds = tracks[narration.asset], assets[narration.asset].seconds
            voices += [_whole(track, seconds, "narration", in_samples(start)) for start, _ in times]
    if music := project.find(Music):
        track, seconds = Track(assets[music.asset].media), assets[music.asset].seconds
        # An intro or an outro that has sound has its own music.
        first = max([in_samples(music.at), *(voice.end for voice in voices if voice.bus == "intro")])
        last = min([length, *(voice.start for voice in voices if voice.bus == "outro")])
        starts = range(first, last, in_samples(seconds))
        repeats = (_whole(track, seconds, "music", start) for start in (starts if music.loop else starts[:1]))
        voices += (replace(voice, end=min(voice.end, last)) for voice in repeats)
    within = tuple(replace(voice, end=min(voice.end, length)) for voice in voices if voice.start < length)
    return AudioLayout(length, within, (project.find(Mix) or Mix()).loudness, music)


def in_samples(seconds: Fraction) -> int:
    return round(seconds * SAMPLE_RATE)


def _whole(track: Track, seconds: Fraction, bus: Bus, start: int) -> Voice:
    return Voice(track, bus, start, start + in_samples(seconds), -start)


def _overlay_voice(overlay: Overlay, span: Span, track: Track) -> Voice:
    left = overlay.end - overlay.start - span.played_at(span.end)
    fade_in, fade_out = (in_samples(max(Fraction(0), overlay.fade - gone) / span.speed) for gone in (span.into, left))
    start = in_samples(span.start)
    shift = max(0, in_samples((overlay.start + span.into) / span.speed)) - start
    track = replace(track, speed=span.speed)
    return Voice(track, "footage", start, in_samples(span.end), shift, fade_in=fade_in, fade_out=fade_out)


def _clip_voices(
    layout: Sequence[Placed], assets: Mapping[str, Asset], tracks: Mapping[str, Track], roles: Mapping[str, Role]
) -> Iterator[Voice]:
    for placed in layout:
        clip = placed.clip
        if clip.asset and assets[clip.asset].sound_tracks and not clip.muted:
            yield Voice(
                replace(tracks[clip.asset], number=clip.track, speed=clip.speed),
                roles.get(placed.id, "footage"),
                start=in_samples(placed.starts),
                end=in_samples(placed.footage_ends),
                shift=in_samples((placed.source_frame - placed.first_frame) / placed.rate),
                gain_db=clip.gain_db,
                fade_in=in_samples(placed.overlap / placed.rate or clip.fade_in),
                fade_out=in_samples(placed.overlapped / placed.rate or clip.fade_out),
            )


def _joined(voices: Iterator[Voice]) -> list[Voice]:
    """A split at which nothing was removed is not an edge, so it must not be heard."""
    joined: list[Voice] = []
    for voice in voices:
        last = joined[-1] if joined else None
        if (
            last
            and (last.track, last.shift, last.gain_db, last.end)
            == (voice.track, voice.shift, voice.gain_db, voice.start)
            and not (last.fade_out or voice.fade_in)
        ):
            joined[-1] = replace(last, end=voice.end, fade_out=voice.fade_out)
        else:
            joined.append(voice)
    return joined
