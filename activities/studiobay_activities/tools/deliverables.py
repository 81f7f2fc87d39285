"""What a project has to deliver: files for `export`, and the release for `publish`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from studiobay.chapters import Chapters, episode_chapters
from studiobay.cues import to_srt, to_vtt
from studiobay.footprint import EVERYTHING, RENDER, Footprint
from studiobay.media import MediaRef
from studiobay.problems import Refusal
from studiobay.release import CaptionTrack, ChapterMark, Listing, Release
from studiobay.sound import Narration
from studiobay.timeline import Clip, Render
from studiobay.tool import Context
from studiobay_activities.interchange.otio import to_otio
from studiobay_activities.media.workshop import Workshop
from studiobay_activities.speech.sidecar import CAPTION_READS, caption_cues, caption_language
from studiobay_activities.tools.thumbnail import THUMBNAIL_READS, current_thumbnail

RELEASE_FOOTPRINT = Footprint(
    needs=(RENDER,),
    reads=tuple(dict.fromkeys((Clip.key("*"), Chapters.key(), Narration.key("*"), *THUMBNAIL_READS, *CAPTION_READS))),
)

_CAPTION_WRITERS = {".srt": to_srt, ".vtt": to_vtt}
_OTIO = ".otio"
_OPENS_A_CHAPTER_LIST = re.compile(r"^\W*(0?0:)?0?0:00\b", re.MULTILINE)
# YouTube takes no angle brackets, and a chapter's title is not checked against any channel when it is set.
_ANGLE_BRACKETS = str.maketrans("<>", "\u2039\u203a")


@dataclass(frozen=True)
class Deliverable:
    media: MediaRef
    left_out: Sequence[str] = ()
    """What the format could not carry."""


def file_footprint(name: str) -> Footprint:
    suffix = PurePath(name).suffix.lower()
    if suffix in _CAPTION_WRITERS:
        return Footprint(reads=CAPTION_READS)
    return Footprint(reads=(EVERYTHING,)) if suffix == _OTIO else Footprint(needs=(RENDER,))


async def file_for(name: str, ctx: Context) -> Deliverable:
    """What a file of that name should hold."""
    suffix = PurePath(name).suffix.lower()
    if write := _CAPTION_WRITERS.get(suffix):
        if not (cues := await caption_cues(ctx.project, ctx.media)):
            raise Refusal(f"{ctx.project.name} has no captions.", "Add `transcribe` and `captions` steps first.")
        return Deliverable(await ctx.media.add_bytes(write(cues).encode(), suffix))
    if suffix == _OTIO:
        text, left_out = await to_otio(ctx.project, ctx.media)
        return Deliverable(await ctx.media.add_bytes(text.encode(), suffix), left_out)
    return Deliverable((await _finished_render(ctx)).media)


async def release_of(listing: Listing, channel: str, shop: Workshop, ctx: Context) -> Release:
    project, render = ctx.project, await _finished_render(ctx)
    chapters = [ChapterMark(seconds=float(it.start), title=it.title) for it in episode_chapters(project)]
    captions = None
    if cues := await caption_cues(project, ctx.media):
        track = await ctx.media.add_bytes(to_vtt(cues).encode(), ".vtt")
        captions = CaptionTrack(media=track, language=caption_language(project))
    completed = {
        "description": _with_chapters(listing.description, chapters),
        "synthetic": listing.synthetic or any(it.voice and it.asset for it in project.all(Narration).values()),
    }
    return Release(
        **dict(listing) | completed,
        channel=channel,
        media=render.media,
        seconds=float(render.seconds),
        chapters=tuple(chapters),
        captions=captions,
        thumbnail=await current_thumbnail(shop, project),
    )


async def _finished_render(ctx: Context) -> Render:
    render = ctx.project.current_render()
    if render is None:
        raise Refusal(f"{ctx.project.name} has no render of its current timeline.", "Add a `render` step first.")
    if not await ctx.media.has(render.media):
        raise Refusal(f"The render of {ctx.project.name} is no longer in the media store.", "Render it again.")
    return render


def _with_chapters(description: str, chapters: Sequence[ChapterMark]) -> str:
    """A description that has its own list keeps that one, since a second would spoil both."""
    if _OPENS_A_CHAPTER_LIST.search(description):
        return description
    lines = (f"{_timestamp(int(it.seconds))} {it.title.translate(_ANGLE_BRACKETS)}" for it in chapters)
    return "\n".join([description, "", *lines]).strip()


def _timestamp(seconds: int) -> str:
    hours, rest = divmod(seconds, 3600)
    return f"{f'{hours}:' if hours else ''}{rest // 60:02}:{rest % 60:02}"
