"""What the timeline draws besides the clips, each thing where it falls in the episode."""

from collections.abc import Iterable, Iterator

from fastapi import APIRouter
from fastapi.responses import JSONResponse

from studiobay.base.model import Json
from studiobay.video.chapters import episode_chapters
from studiobay.video.clips import Asset
from studiobay.video.intervals import Interval
from studiobay.video.region_use import RegionUse
from studiobay.video.sound import Music
from studiobay_activities.media.audio_layout import audio_layout_of
from studiobay_activities.media.reading.pcm import SAMPLE_RATE
from studiobay_activities.tools.drawn_regions import KINDS
from studiobay_worker.web.editor.dependencies import TheRevision
from studiobay_worker.web.editor.frames import blur_digests
from studiobay_worker.web.editor.revisions import Revision

router = APIRouter()


@router.get("/tracks")
def tracks(revision: TheRevision) -> JSONResponse:
    """`Tracks` in static/editor/timeline/types.js names the fields."""
    project = revision.project
    items = [*_fastened(revision), *_music(revision), *_regions(revision)] if revision.layout else []
    return JSONResponse(
        {
            "revision": project.revision,
            "items": [item for item in items if item["times"]],
            "chapters": [{"at": float(it.start), "title": it.title} for it in episode_chapters(project)],
            "blurs": blur_digests(project),
        }
    )


def _fastened(revision: Revision) -> Iterator[Json]:
    placement = revision.placement
    for id, (title, times) in placement.titles.items():
        yield _item("title", id, title.text, times)
    for id, (overlay, _) in placement.overlays.items():
        yield _item("overlay", id, overlay.asset, placement.timings[overlay.key(id)].intervals)
    for id, (narration, times) in placement.narrations.items():
        yield _item("narration", id, narration.text or narration.label, times) | {"sound": narration.asset}


def _music(revision: Revision) -> Iterator[Json]:
    if music := revision.project.find(Music):
        audio = audio_layout_of(revision.project, revision.layout, revision.project.all(Asset))
        if repeats := [voice for voice in audio.voices if voice.bus == "music"]:
            times = [[repeats[0].start / SAMPLE_RATE, repeats[-1].end / SAMPLE_RATE]]
            yield {"kind": "music", "id": "", "label": music.asset, "times": times, "sound": music.asset}


def _regions(revision: Revision) -> Iterator[Json]:
    project = revision.project
    if regions := [(tool, *pair) for tool, kind in KINDS.items() for pair in project.all(kind).items()]:
        use = RegionUse(project)
        for kind, id, region in regions:
            yield _item(kind, id, f"{id} on {region.asset}", use.times_shown(region))


def _item(kind: str, id: str, label: str, times: Iterable[Interval]) -> Json:
    return {"kind": kind, "id": id, "label": label, "times": [[float(start), float(end)] for start, end in times]}
