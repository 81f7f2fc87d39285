"""Photos and drawings, which Pillow reads: ffmpeg ignores colour profiles, most orientations and HEIC."""

import json
from pathlib import Path

from studiobay.base.model import Json
from studiobay.base.problems import Refusal
from studiobay.video.clips import Picture
from studiobay_activities.media.frame_size import LARGEST_SIDE, MOST_PIXELS, refuse_if_too_large
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.reading import causes
from studiobay_activities.media.reading.confined import confined
from studiobay_activities.media.reading.probe import Probe, probe
from studiobay_activities.media.reading.streams import Video

_PROCESS = f"{__package__}.photo_process"
_PROBLEMS = {"cut off": causes.cut_off, "damaged": causes.damaged, "raw": causes.raw_photo}


async def photo(job: MediaJob, file: Path, name: str) -> tuple[Path, Probe] | None:
    """A file that holds it upright and in sRGB. None for a rare variant that only ffmpeg may know."""

    async def convert(to: Path) -> Json:
        return dict(json.loads(await job.ffmpeg.run_module(_PROCESS, file, to, LARGEST_SIDE, MOST_PIXELS)))

    converted, told = await job.cached_with_report("photos/*.bin", file.name, convert)
    refuse_if_too_large(name, *told["size"])
    problem = _PROBLEMS[told["problem"]](name) if told["problem"] else None
    if not converted.stat().st_size:
        if problem:
            raise Refusal.of([problem])
        return None
    if told["seconds"]:
        found = await probe(job, converted, name)
        video = found.video and found.video.but(end=told["seconds"])
        return converted, found.but(video=video, choices=tuple(told["choices"]), problem=problem)
    width, height = told["size"]
    shown = Picture(width=width, height=height)
    video = Video(shown=shown, stored=(width, height), transparent=told["transparent"])
    return converted, Probe(video=video, choices=tuple(told["choices"]), problem=problem)


async def cover_art(job: MediaJob, file: Path, stream: int, name: str) -> tuple[Path, Probe] | None:
    """None if it cannot be read, which is no reason to refuse the sound."""

    async def extract(to: Path) -> None:
        copied = ("-map", f"0:{stream}", "-c", "copy", "-frames:v", 1, "-f", "image2pipe", to)
        await job.ffmpeg.run([*confined(file), *copied], about=name)

    try:
        return await photo(job, await job.cached("covers/*.bin", file.name, extract), name)
    except Refusal:
        return None
