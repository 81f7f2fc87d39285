"""A project's transcripts, in and out of the media store, and what they make the episode say."""

import asyncio
from collections.abc import Iterator, Mapping
from fractions import Fraction

from studiobay.acts.project import Project
from studiobay.base.media import BadMedia, MediaRef, MediaStore
from studiobay.base.problems import Refusal
from studiobay.video.anchors import Placement
from studiobay.video.captions import CaptionStyle, set_in_cues
from studiobay.video.clips import Asset, Clip
from studiobay.video.cues import Cue
from studiobay.video.resolver import Span
from studiobay.video.sound import Narration
from studiobay.video.timeline import Timeline
from studiobay.video.transcript import Said, Transcribed, Transcript, said_in, said_over
from studiobay.video.visuals import Overlay

SPEECH_READS = (Clip.key("*"), Narration.key("*"), Overlay.key("*"), Transcribed.key("*"))
"""What a tool must declare in order to ask what the episode says."""


async def keep(project: Project, media: MediaStore, asset: str, transcript: Transcript) -> None:
    ref = await media.add_bytes(await asyncio.to_thread(transcript.to_bytes), ".json")
    project.put(Transcribed(media=ref, language=transcript.language, words=len(transcript.words)), asset)


def references(project: Project) -> dict[str, MediaRef]:
    return {asset: cell.media for asset, cell in project.all(Transcribed).items()}


async def load(refs: Mapping[str, MediaRef], media: MediaStore) -> dict[str, Transcript]:
    try:
        files = {asset: await media.path(ref) for asset, ref in refs.items()}
    except BadMedia as bad:
        asset = next(asset for asset, ref in refs.items() if ref == bad.ref)
        hint = "Restore it from a backup, or run `transcribe` with that `asset`."
        raise bad.called(f"the transcript of {asset}", hint) from None
    return await asyncio.to_thread(lambda: {a: Transcript.from_bytes(file.read_bytes()) for a, file in files.items()})


def heard_assets(project: Project) -> list[str]:
    """The assets that may speak in the episode, in the order that they first do."""
    main = [placed.clip.asset for placed in Timeline(project).layout() if not placed.clip.muted]
    narrated = [narration.asset for narration in project.all(Narration).values()]
    overlaid = [overlay.asset for overlay in project.all(Overlay).values() if overlay.sound]
    return [asset for asset in dict.fromkeys([*main, *narrated, *overlaid]) if asset]


def not_transcribed(project: Project) -> list[str]:
    sounding = (asset for asset in heard_assets(project) if project.get(Asset, asset).sound_tracks)
    return [asset for asset in sounding if not project.find(Transcribed, asset)]


async def load_heard(project: Project, refs: Mapping[str, MediaRef], media: MediaStore) -> dict[str, Transcript]:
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
    everyone, until = (
        await speakers(project, await load_heard(project, references(project), media)),
        Timeline(project).seconds,
    )
    cues = (cue for said in everyone for cue in set_in_cues(said, style, until))
    return await asyncio.to_thread(sorted, cues, key=lambda cue: cue.start)


def no_transcript(of: str) -> Refusal:
    return Refusal(f"There is no transcript of {of}.", "Run `transcribe` first.")


def _said_in_overlay(overlay: Overlay, spans: list[Span], transcript: Transcript) -> Iterator[Said]:
    for span in spans:
        if span.audible:
            start, end = (overlay.start + span.played_at(time) for time in (span.start, span.end))
            yield from said_over(overlay.asset, transcript, span.start, start, end, span.speed)
