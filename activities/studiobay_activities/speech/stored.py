"""A project's transcripts, in and out of the media store, and what they make the episode say."""

import asyncio
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from studiobay.acts.project import Project
from studiobay.base.media import BadMedia, MediaRef, MediaStore
from studiobay.base.problems import Refusal
from studiobay.video.alignment import clear_of
from studiobay.video.anchors import Placement
from studiobay.video.captions import CaptionStyle, set_in_cues
from studiobay.video.clips import Asset, Clip
from studiobay.video.cues import Cue
from studiobay.video.resolver import Span
from studiobay.video.silences import Silences, silences_from_bytes
from studiobay.video.sound import Narration
from studiobay.video.speakers import with_speakers
from studiobay.video.take_sound import TakeSound
from studiobay.video.timeline import Timeline
from studiobay.video.transcript import Said, Transcribed, Transcript, said_in, said_over
from studiobay.video.visuals import Overlay

SPEECH_READS = (Clip.key("*"), Narration.key("*"), Overlay.key("*"), Transcribed.key("*"))
"""What a tool must declare in order to ask what the episode says."""


class Reference(NamedTuple):
    """The files from which a transcript is loaded."""

    words: MediaRef
    silences: MediaRef | None
    take: MediaRef | None


async def keep(project: Project, media: MediaStore, asset: str, transcript: Transcript) -> None:
    ref = await media.add_bytes(transcript.to_bytes(), ".json")
    project.put(Transcribed(media=ref, language=transcript.language, words=len(transcript.words)), asset)


def references(project: Project, assets: Iterable[str] | None = None) -> dict[str, Reference]:
    """Of those assets that have a transcript, or of all."""
    cells = project.all(Transcribed) if assets is None else {one: project.find(Transcribed, one) for one in assets}
    # Silences come and go with a cut, which whoever places words has read anyway.
    silences = {asset: cell.media for asset, cell in project.peek_all(Silences).items()}
    takes = {name: asset.media for name, asset in project.peek_all(Asset).items() if asset.members}
    return {asset: Reference(it.media, silences.get(asset), takes.get(asset)) for asset, it in cells.items() if it}


async def load(refs: Mapping[str, Reference], media: MediaStore) -> dict[str, Transcript]:
    return {asset: await _loaded(asset, ref, media) for asset, ref in refs.items()}


def heard_assets(project: Project) -> list[str]:
    """The assets that may speak in the episode, in the order that they first do."""
    main = [placed.clip.asset for placed in Timeline(project).layout() if not placed.clip.muted]
    narrated = [narration.asset for narration in project.all(Narration).values()]
    overlaid = [overlay.asset for overlay in project.all(Overlay).values() if overlay.sound]
    return [asset for asset in dict.fromkeys([*main, *narrated, *overlaid]) if asset]


def not_transcribed(project: Project) -> list[str]:
    sounding = (asset for asset in heard_assets(project) if project.get(Asset, asset).sound_tracks)
    return [asset for asset in sounding if not project.find(Transcribed, asset)]


async def load_heard(project: Project, refs: Mapping[str, Reference], media: MediaStore) -> dict[str, Transcript]:
    return await load({asset: refs[asset] for asset in heard_assets(project) if asset in refs}, media)


async def speakers(project: Project, heard: Mapping[str, Transcript]) -> list[list[Said]]:
    """The words of the main track, then of each narration and overlay, as far as the episode goes."""

    def place() -> list[list[Said]]:
        placement = Placement(project)
        narrated = (
            said_over(one.asset, heard[one.asset], start, Fraction(0), end - start)
            for one, times in placement.narrations.values()
            for start, end in times
            if one.asset and one.asset in heard
        )
        overlaid = (
            list(_said_in_overlay(one, spans, heard[one.asset]))
            for one, spans in placement.overlays.values()
            if one.sound and one.asset in heard
        )
        layout = Timeline(project).layout()
        return [said_in(layout, heard), *narrated, *overlaid] if layout else []

    return await asyncio.to_thread(place)


async def episode_cues(project: Project, media: MediaStore, style: CaptionStyle) -> list[Cue]:
    everyone = await speakers(project, await load_heard(project, references(project), media))

    def set_all() -> list[Cue]:
        until = Timeline(project).seconds
        return sorted((cue for said in everyone for cue in set_in_cues(said, style, until)), key=lambda cue: cue.start)

    return await asyncio.to_thread(set_all)


def no_transcript(of: str) -> Refusal:
    return Refusal(f"There is no transcript of {of}.", "Run `transcribe` first.")


async def take_sound(media: MediaStore, asset: str, ref: MediaRef) -> TakeSound:
    return await asyncio.to_thread(TakeSound.model_validate_json, await _take_content(media, asset, ref))


async def _loaded(asset: str, ref: Reference, media: MediaStore) -> Transcript:
    content = await _content(media, ref.words, f"the transcript of {asset}", "`transcribe` with that `asset`")
    words, silences, take = (await asyncio.to_thread(_parsed, content, None, None)).words, None, None
    if ref.silences and any(word.cue is not None and word.end_guessed for word in words):
        silences = await _content(media, ref.silences, f"the silences of {asset}", "`silence_cut` again")
    if ref.take:
        take = await _take_content(media, asset, ref.take)
    return await asyncio.to_thread(_parsed, content, silences, take)


@lru_cache(maxsize=16)
def _parsed(content: bytes, silences: bytes | None, take: bytes | None) -> Transcript:
    """Kept, since each cut by text would otherwise spend longer on this than on cutting."""
    if take:
        transcript, turns = _parsed(content, silences, None), TakeSound.model_validate_json(take).speakers
        return replace(transcript, words=list(with_speakers(transcript.words, turns))) if turns else transcript
    if silences:
        transcript = _parsed(content, None, None)
        return replace(transcript, words=list(clear_of(silences_from_bytes(silences), transcript.words)))
    return Transcript.from_bytes(content)


async def _take_content(media: MediaStore, asset: str, ref: MediaRef) -> bytes:
    return await _content(media, ref, f"the take {asset}", "`sync` again, as it was made")


async def _content(media: MediaStore, stored: MediaRef, what: str, remedy: str) -> bytes:
    try:
        return (await media.path(stored)).read_bytes()
    except BadMedia as bad:
        raise bad.called(what, f"Restore it from a backup, or run {remedy}.") from None


def _said_in_overlay(overlay: Overlay, spans: list[Span], transcript: Transcript) -> Iterator[Said]:
    for span in spans:
        if span.audible:
            start, end = (overlay.start + span.played_at(time) for time in (span.start, span.end))
            yield from said_over(overlay.asset, transcript, span.start, start, end, span.speed)
