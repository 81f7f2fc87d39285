"""What OpenTimelineIO has no standard way to say."""

from studiobay.acts.project import Project
from studiobay.base.spelling import shortened
from studiobay.video.anchors import Placement
from studiobay.video.captions import BurnedCaptions, Captions
from studiobay.video.clips import Asset
from studiobay.video.sound import Cleaning, Mix, Music, Narration
from studiobay.video.takes import TakeView
from studiobay.video.timeline import Timeline
from studiobay.video.visuals import Framing, Overlay, Thumbnail, Title


def not_carried(project: Project) -> list[str]:
    """Each thing of the project that another editor will not get, in words."""
    layout, overlays = Timeline(project).layout(), project.all(Overlay)
    clips = {placed.id: placed.clip for placed in layout}
    timings = Placement(project).timings
    named = {
        "the lettering of title cards (each is a black clip)": [id for id, clip in clips.items() if not clip.asset],
        "the lettering of titles (each is a marker)": list(project.all(Title)),
        "fades, except at the episode's start and end": [
            *(placed.id for placed in layout[1:] if placed.clip.fade_in and not placed.overlap),
            *(placed.id for placed in layout[:-1] if placed.clip.fade_out and not placed.overlapped),
            *(id for id, overlay in overlays.items() if overlay.fade),
        ],
        "the gain of clips": [id for id, clip in clips.items() if clip.gain_db],
        "the choice of sound track": [id for id, clip in clips.items() if clip.track],
        "the size and place of overlays": [id for id, overlay in overlays.items() if overlay.place != "full"],
        "the size and place of a take's members": [
            *(id for id, clip in clips.items() if clip.view and len(clip.view.members) > 1),
            *(take for take, cell in project.all(TakeView).items() if len(cell.view.members) > 1),
        ],
        "the sound that fills in where a microphone was not running (those clips are switched off)": [
            name for name, asset in project.all(Asset).items() if _needs_stand_ins(asset)
        ],
        "the cleaning of sound": list(project.all(Cleaning)),
        "narration that is not yet spoken": [id for id, one in project.all(Narration).items() if not one.asset],
        "what is neither shown nor heard": [key for key, one in timings.items() if not one.intervals],
    }
    whole = {
        "the music's level, fades and ducking": project.find(Music),
        "the loudness target": project.find(Mix),
        "the frame's size and cropping": project.find(Framing),
        "captions (export them to a .srt file)": project.find(Captions) or project.find(BurnedCaptions),
        "the thumbnail": project.find(Thumbnail),
    }
    return [
        *(f"{what}: {shortened(', '.join(ids), 200)}" for what, ids in named.items() if ids),
        *(what for what, cell in whole.items() if cell),
    ]


def _needs_stand_ins(asset: Asset) -> bool:
    return any(member.heard and member.ends - member.offset < asset.seconds - 1 for member in asset.members)
