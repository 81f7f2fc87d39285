"""Timelines for other editors, on a `Studio`."""

from fractions import Fraction
from hashlib import sha256

from studiobay.base.media import MediaRef
from studiobay.base.source import staged_source
from studiobay.video.clips import Asset, Member, Original, Picture
from studiobay.video.timecode import Timecode
from studiobay.video.timeline import Timeline
from studiobay_activities.interchange.exporting import timeline_file
from studiobay_activities.media.job import media_job

SUFFIXES = (".fcpxml", ".xml", ".edl", ".otio")
NTSC = Fraction(30000, 1001)


def recording(studio, file, seconds=60, rate=25, timecode="00:00:00:00", name=None, sound=True):
    """An asset with no file behind it, as if ingested from that path. With no `rate` it is sound, or else a still."""
    stem, suffix = file.split("/")[-1].rsplit(".", 1)
    start = Timecode.parse(timecode)
    asset = Asset(
        media=MediaRef(sha256=sha256(file.encode()).hexdigest(), suffix=f".{suffix.lower()}"),
        seconds=seconds,
        picture=Picture(width=1280, height=720, rate=rate) if rate or not sound else None,
        sound_tracks=int(sound),
        position=(len(studio.cells),),
        original=Original(path=file, start=start.frame(rate or 25) / Fraction(rate or 25), drop_frame=start.drop),
    )
    studio.put(asset, name or stem)


def take(studio, **members):
    """Each is an asset's name, with its traits as a member."""
    assets = studio.project.all(Asset)
    members = [
        Member(
            asset=name, media=assets[name].media, seconds=assets[name].seconds, picture=assets[name].picture, **traits
        )
        for name, traits in members.items()
    ]
    picture, seconds = next((it.picture for it in members if it.seen), None), max(it.ends for it in members)
    studio.put(
        Asset(media=MediaRef(sha256="f" * 64), seconds=seconds, picture=picture, sound_tracks=1, members=members),
        "take",
    )


async def written(studio, suffix, files=None):
    with media_job(studio.ffmpeg, studio.cache, studio.media) as job:
        return await timeline_file(studio.project, job, suffix, files)


async def import_text(studio, text, name="cut.xml", **args):
    content = text.encode() if isinstance(text, str) else text
    return await studio.import_cut(src=staged_source(await studio.media.add_bytes(content, ".txt"), name), **args)


def frames_played(studio):
    """Each clip's asset, first frame in the source as it plays, frames, frames of crossfade, speed and muting."""
    return [
        (it.clip.asset, it.source_frame, it.frames, it.overlap, it.clip.speed, it.clip.muted)
        for it in Timeline(studio.project).layout()
    ]


def without(studio, *kinds):
    studio.cells = {key: text for key, text in studio.cells.items() if key.partition("/")[0] not in kinds}


def edl(times, file="talk.mov"):
    return f"TITLE: Cut\n001  AX  B  C  {times}\n* FROM CLIP NAME: {file}\n"


def fcpxml(spine, resources=""):
    """At 25 frames a second, with the asset `talk`, whose timecode starts at 10:00:00:00."""
    asset = '<asset id="talk" start="36000s" duration="60s"><media-rep src="file:///talk.mov"/></asset>'
    resources = f'<resources><format id="f" frameDuration="1/25s"/>{asset}{resources}</resources>'
    project = f'<project name="Cut"><sequence format="f"><spine>{spine}</spine></sequence></project>'
    return f'<fcpxml version="1.9">{resources}{project}</fcpxml>'
