"""A small copy of a large recording, for the preview. It has the same frames at the same times, and many keyframes."""

import math
from dataclasses import replace
from pathlib import Path

import ffmpeg

from studiobay.base.media import MediaRef
from studiobay_activities.media.boxes import Size
from studiobay_activities.media.conversion import deinterlaced, in_frame, tagged
from studiobay_activities.media.ffmpeg import Ffmpeg
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.picture import colour_table
from studiobay_activities.media.presets import scaled_size
from studiobay_activities.media.reading.footage import Footage, Source, footage
from studiobay_activities.media.reading.streams import Video

_QUICK_PIXEL_RATE = 1280 * 720 * 31
"""Up to so many pixels a second, one core decodes the recording itself many times faster than it plays."""
_X264 = {"vcodec": "libx264", "preset": "ultrafast", "crf": 22, "g": 15, "pix_fmt": "yuv420p", "threads": 1}
_SEEK_STEP_S = 0.5


async def proxy(job: MediaJob, ref: MediaRef, name: str, box: Size, encoder: Ffmpeg) -> Footage | None:
    """None for a recording that needs none."""
    source = await footage(job, ref, name)
    video = source.video
    if (
        not video
        or video.transparent
        or video.shown.width * video.shown.height * (video.shown.rate or 0) <= _QUICK_PIXEL_RATE
    ):
        return None
    size = scaled_size(video.shown.width, video.shown.height, box, "fit")
    # NUT keeps any time to the microsecond, as a chunk's graph does, but has none below zero.
    later = math.ceil(abs(video.start)) + 60

    async def write(to: Path) -> None:
        stream = ffmpeg.input(source.video_source.file.name, threads=1, **source.video_options)[str(video.stream)]
        stream = deinterlaced(stream, video) if video.interlaced else stream
        stream = in_frame(stream, video, size, "fit", True, await colour_table(job, video))
        stream = tagged(stream).filter("settb", "AVTB").filter("setpts", f"PTS+{later * 10**6}")
        output = stream.output(to.name, fps_mode="vfr", enc_time_base="1:1000000", map_metadata=-1, **_X264)
        await encoder.run(["-copyts", *output.get_args()], about=name, cwd=job.folder)

    file = await job.cached("proxies/*.nut", [ref.sha256, size, _X264], write)
    start, end = video.start + later, video.end + later
    small = Video(
        shown=video.shown,
        stored=size,
        matrix="bt709",
        range="tv",
        transfer="bt709",
        primaries="bt709",
        # Any times will do: a seek goes to the keyframe before.
        keyframes=[start + step * _SEEK_STEP_S for step in range(math.ceil((end - start) / _SEEK_STEP_S))],
        parts=[part.model_copy(update={"start": part.start + later}) for part in source.parts(video)],
    )
    return replace(source, video=small, video_source=Source(file, {"format_whitelist": "nut"}))
