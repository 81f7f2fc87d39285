"""The episode as a sound file, and the cover that goes with it."""

from collections.abc import Callable
from fractions import Fraction

from studiobay.acts.footprint import Footprint
from studiobay.acts.project import Project
from studiobay.base.media import MediaRef
from studiobay.base.problems import Refusal
from studiobay.video import edits
from studiobay.video.channel import SoundFile
from studiobay.video.chapters import Chapters, episode_chapters
from studiobay.video.clips import Asset
from studiobay.video.mixdown import MIXDOWN
from studiobay.video.render import SHOWN_KINDS
from studiobay.video.timeline import Timeline
from studiobay.video.visuals import Backdrop, Thumbnail
from studiobay_activities.media.audio_layout import audio_layout_of
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.layers import Chunk, Layer
from studiobay_activities.media.panes import Panes
from studiobay_activities.media.presets import Canvas
from studiobay_activities.tools.current_thumbnail import THUMBNAIL_READS, current_thumbnail

COVER_PIXELS = 1400
"""The smallest square that podcast directories take."""


def sound_footprint(cover: str | None, *also_read: str) -> Footprint:
    played = (f"{kind}/*" for kind in sorted(SHOWN_KINDS))
    reads = dict.fromkeys((*played, Chapters.key(), *THUMBNAIL_READS, *also_read))
    return Footprint(needs=(MIXDOWN, *([Asset.key(cover)] if cover else [])), reads=tuple(reads))


async def episode_sound(
    job: MediaJob,
    project: Project,
    kind: SoundFile,
    title: str,
    cover: MediaRef | None,
    progress: Callable[[float, str], None],
) -> MediaRef:
    from studiobay_activities.media.sound_files.encoding import Mix
    from studiobay_activities.media.sound_files.tags import Tags
    from studiobay_activities.media.sound_files.writers import WRITERS

    project = project.unnoted()  # As for a render, what has been delivered stands in the way of no undo.
    assets = project.all(Asset)
    audio = audio_layout_of(project, edits.filled_layout(project), assets)
    if not audio.voices:
        raise Refusal(f"The episode of {project.name} has no sound.", "Place a recording that has some, or unmute one.")
    picture = await job.media.path(cover) if cover else None
    tags = Tags(title, kind.artist, kind.album, picture, episode_chapters(project))
    mix = Mix(job, audio, {asset.media: name for name, asset in assets.items()}, progress)
    await WRITERS[kind.suffix](mix, tags, file := job.scratch(kind.suffix))
    return await job.media.add(file, move=True)


async def episode_cover(job: MediaJob, project: Project, named: str | None) -> MediaRef | None:
    """A square JPEG. A picture of another shape is shown whole, between bars, since it may hold words."""
    from studiobay_activities.media.stills import jpeg

    if (found := await _picture(job, project.unnoted(), named)) is None:
        return None
    name, media = found
    canvas, layer = Canvas(COVER_PIXELS, COVER_PIXELS, Fraction(1), "fit"), Layer(media, 0, 1, None)
    if (still := project.peek(Asset, name)) and still.media == media:
        [layer] = Panes(project.unnoted(), canvas).of(name, Layer(None, 0, 1, 0))
    return await job.media.add(await jpeg(job, Chunk(1, layer, None, (), ()), canvas, {media: name}), move=True)


async def _picture(job: MediaJob, project: Project, named: str | None) -> tuple[str, MediaRef] | None:
    stills = {name: asset.media for name, asset in project.all(Asset).items() if asset.picture and not asset.is_video}
    if named:
        project.get(Asset, named)
        if named not in stills:
            raise Refusal(f"`{named}` is not a still.", "Name one, or take a frame with `thumbnail` and drop `cover`.")
        return named, stills[named]
    # A thumbnail that is only a still has fewer pixels than the still itself.
    if (thumbnail := project.find(Thumbnail)) and thumbnail.asset in stills and not thumbnail.text:
        return thumbnail.asset, stills[thumbnail.asset]
    if drawn := await current_thumbnail(job, project):
        return "the thumbnail", drawn
    if backdrop := project.find(Backdrop):
        return backdrop.asset, project.get(Asset, backdrop.asset).media
    on_timeline = (placed.clip.asset for placed in Timeline(project).layout())
    with_art = (name for name in on_timeline if name in stills and project.get(Asset, name).sound_tracks)
    return next(((name, stills[name]) for name in with_art), None)
