"""What of a project each format has no way to say."""

from collections.abc import Iterable
from typing import Literal

from studiobay.acts.project import Project
from studiobay.base.spelling import listed, shortened
from studiobay.video import edits
from studiobay.video.anchors import Placement
from studiobay.video.captions import BurnedCaptions, Captions
from studiobay.video.clips import Asset
from studiobay.video.regions import Blur, Zoom
from studiobay.video.sound import Cleaning, Mix, Music, Narration
from studiobay.video.style import Style
from studiobay.video.takes import TakeView
from studiobay.video.timeline import Timeline
from studiobay.video.visuals import Framing, Overlay, Thumbnail, Title
from studiobay_activities.interchange.cut import Source
from studiobay_activities.interchange.losses import Losses

Suffix = Literal[".otio", ".fcpxml", ".xml", ".edl"]


def not_blurred(project: Project, sources: Iterable[Source]) -> str | None:
    """A blur holds for every asset that has the same file."""
    hidden = {blur.sha256 for blur in project.all(Blur).values()}
    if not (bare := [source.name for source in sources if source.asset.media.sha256 in hidden]):
        return None
    named = shortened(listed(bare), 200)
    return f"it points at the original files, which are not blurred: what is hidden in {named} can be seen"


def left_out(project: Project, suffix: Suffix) -> Losses:
    layout, overlays, losses = Timeline(project).layout(), project.all(Overlay), Losses()
    clips, assets = {placed.id: placed.clip for placed in layout}, project.all(Asset)
    cards, titles = [id for id, clip in clips.items() if not clip.asset], list(project.all(Title))
    is_xml, has_layers = suffix in (".fcpxml", ".xml"), suffix != ".edl"
    several_tracks = sorted(it for it in edits.assets_played(project) if it and assets[it].sound_tracks > 1)
    named = {
        "the lettering of title cards (each is a black clip)": cards * (not is_xml),
        "the lettering of titles (each is a marker)": titles * (suffix == ".otio"),
        "the look and place of titles and cards (each is plain text)": (cards + titles) * is_xml,
        "titles": titles * (not has_layers),
        "overlays": list(overlays) * (not has_layers),
        "narration": list(project.all(Narration)) * (not has_layers),
        "fades, except at the episode's start and end": [
            *(placed.id for placed in layout[1:] if placed.clip.fade_in and not placed.overlap),
            *(placed.id for placed in layout[:-1] if placed.clip.fade_out and not placed.overlapped),
            *(id for id, overlay in overlays.items() if overlay.fade and has_layers),
        ],
        "the gain of clips": [id for id, clip in clips.items() if clip.gain_db and not is_xml],
        "the choice of sound track": [id for id, clip in clips.items() if clip.track],
        "a file's sound tracks after its first": several_tracks * (suffix in (".xml", ".edl")),
        "muted clips that have no picture (each is a gap)": [
            id for id, clip in clips.items() if clip.muted and _is_sound_alone(assets.get(clip.asset))
        ],
        "the size and place of overlays": [id for id, one in overlays.items() if one.place != "full" and has_layers],
        "the size and place of a take's members": [
            *(id for id, clip in clips.items() if clip.view and len(clip.view.members) > 1),
            *(take for take, cell in project.all(TakeView).items() if len(cell.view.members) > 1),
        ],
        "zooms": list(project.all(Zoom)),
        "reframing": [id for id, clip in clips.items() if clip.reframe],
        "the sound that fills in where a microphone was not running (those clips are switched off)": [
            name for name, asset in assets.items() if _needs_stand_ins(asset)
        ],
        "the cleaning of sound": list(project.all(Cleaning)),
        "narration that is not yet spoken": [id for id, one in project.all(Narration).items() if not one.asset],
        "what is neither shown nor heard": [
            key for key, one in Placement(project).timings.items() if not one.intervals
        ],
    }
    whole = {
        "the music's level, fades and ducking" if has_layers else "the music": project.find(Music),
        "the loudness target": project.find(Mix),
        "the frame's size and cropping": project.find(Framing),
        "the style (typeface, colours and logo)": project.find(Style),
        "captions (export them to a .srt file)": project.find(Captions) or project.find(BurnedCaptions),
        "the thumbnail": project.find(Thumbnail),
    }
    for what, ids in named.items():
        losses.add_each(what, ids)
    for what in filter(whole.get, whole):
        losses.add(what)
    return losses


def _is_sound_alone(asset: Asset | None) -> bool:
    return bool(asset and not (asset.is_video or asset.is_still))


def _needs_stand_ins(asset: Asset) -> bool:
    return any(member.heard and member.ends - member.offset < asset.seconds - 1 for member in asset.members)
