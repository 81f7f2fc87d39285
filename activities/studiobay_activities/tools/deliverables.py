"""What a project has to deliver: files for `export`, and the release for `publish`."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from studiobay.acts.footprint import EVERYTHING, Footprint
from studiobay.acts.tool import Context
from studiobay.base.media import BadMedia, MediaRef
from studiobay.base.problems import Problem, Refusal
from studiobay.video.chapters import Chapters, episode_chapters
from studiobay.video.clips import Clip
from studiobay.video.cues import to_srt, to_vtt
from studiobay.video.release import CaptionTrack, ChapterMark, Listing, Release
from studiobay.video.render import RENDER
from studiobay.video.sound import Narration
from studiobay_activities.interchange.otio import to_otio
from studiobay_activities.media.job import MediaJob
from studiobay_activities.speech.sidecar import CAPTION_READS, caption_cues, caption_language
from studiobay_activities.tools.thumbnail import THUMBNAIL_READS, current_thumbnail
from studiobay_activities.tools.verified_render import verified_render

RELEASE_FOOTPRINT = Footprint(
    needs=(RENDER,),
    reads=tuple(dict.fromkeys((Clip.key("*"), Chapters.key(), Narration.key("*"), *THUMBNAIL_READS, *CAPTION_READS))),
)

_CAPTION_WRITERS = {".srt": to_srt, ".vtt": to_vtt}
_OTIO = ".otio"
_VIDEO = (".mp4", ".m4v")
_OPENS_A_CHAPTER_LIST = re.compile(r"^\W*(0?0:)?0?0:00\b", re.MULTILINE)
# YouTube takes no angle brackets, and a chapter's title is not checked against any channel when it is set.
_ANGLE_BRACKETS = str.maketrans("<>", "\u2039\u203a")


@dataclass(frozen=True)
class Deliverable:
    media: MediaRef
    left_out: Sequence[str] = ()
    """What the format could not carry."""


def check_suffix(name: str) -> None:
    if (suffix := PurePath(name).suffix).lower() not in (*_VIDEO, *_CAPTION_WRITERS, _OTIO):
        raise Refusal(
            f"`export` cannot write {suffix} files." if suffix else f"{name} has no suffix to say what it should hold.",
            f"It writes the render as {' or '.join(_VIDEO)}, the captions as {' or '.join(_CAPTION_WRITERS)}, "
            f"and the timeline as {_OTIO}.",
        )


def file_footprint(name: str) -> Footprint:
    suffix = PurePath(name).suffix.lower()
    if suffix in _CAPTION_WRITERS:
        return Footprint(reads=CAPTION_READS)
    return Footprint(reads=(EVERYTHING,)) if suffix == _OTIO else Footprint(needs=(RENDER,))


async def file_for(name: str, job: MediaJob, ctx: Context[Any]) -> Deliverable:
    """What a file of that name should hold."""
    suffix = PurePath(name).suffix.lower()
    if write := _CAPTION_WRITERS.get(suffix):
        if not (cues := await caption_cues(ctx.project, ctx.media)):
            raise Refusal(f"{ctx.project.name} has no captions.", "Add `transcribe` and `captions` steps first.")
        return Deliverable(await ctx.media.add_bytes(write(cues).encode(), suffix))
    if suffix == _OTIO:
        text, left_out = await to_otio(ctx.project, ctx.media)
        return Deliverable(await ctx.media.add_bytes(text.encode(), suffix), left_out)
    return Deliverable((await verified_render(job, ctx)).media)


async def release_of(listing: Listing, channel: str, job: MediaJob, ctx: Context[Any]) -> Release:
    project, render = ctx.project, await verified_render(job, ctx)
    chapters = [ChapterMark(seconds=float(it.start), title=it.title) for it in episode_chapters(project)]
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
        captions=await _caption_track(ctx),
        thumbnail=await current_thumbnail(job, project),
    )


async def repair_release(release: Release, job: MediaJob, ctx: Context, *, video: bool = True) -> None:
    """Make again each file of a release that is damaged or missing. Refuses unless that gives the very same bytes."""
    parts: list[tuple[str, MediaRef | None, Callable[[], Awaitable[object]]]] = [
        ("captions", release.captions.media if release.captions else None, lambda: _caption_track(ctx)),
        ("thumbnail", release.thumbnail, lambda: current_thumbnail(job, ctx.project)),
        ("video", release.media if video else None, lambda: verified_render(job, ctx)),
    ]
    for what, ref, make in parts:
        if ref and (bad := await _fault_in(ref, ctx)):
            why: list[Problem] = []
            try:
                await make()
            except Refusal as refusal:
                why = refusal.problems
            if await _fault_in(ref, ctx):
                message = f"Nothing was published: the stored {what} is {bad.state}, and cannot be made the same again."
                step = "render" if what == "video" else what
                raise Refusal.of([Problem(message=message, hint=f"Run `{step}` and `publish` again."), *why])


async def _fault_in(ref: MediaRef, ctx: Context[Any]) -> BadMedia | None:
    try:
        await ctx.media.check(ref)
    except BadMedia as bad:
        return bad
    return None


async def _caption_track(ctx: Context[Any]) -> CaptionTrack | None:
    if not (cues := await caption_cues(ctx.project, ctx.media)):
        return None
    media = await ctx.media.add_bytes(to_vtt(cues).encode(), ".vtt")
    return CaptionTrack(media=media, language=caption_language(ctx.project))


def _with_chapters(description: str, chapters: Sequence[ChapterMark]) -> str:
    """A description that has its own list keeps that one, since a second would spoil both."""
    if _OPENS_A_CHAPTER_LIST.search(description):
        return description
    lines = (f"{_timestamp(int(it.seconds))} {it.title.translate(_ANGLE_BRACKETS)}" for it in chapters)
    return "\n".join([description, "", *lines]).strip()


def _timestamp(seconds: int) -> str:
    hours, rest = divmod(seconds, 3600)
    return f"{f'{hours}:' if hours else ''}{rest // 60:02}:{rest % 60:02}"
