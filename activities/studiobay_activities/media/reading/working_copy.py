"""A copy of a file in which any frame can be reached quickly, and whose clock only runs forward."""

import asyncio
from itertools import pairwise
from pathlib import Path

from studiobay_activities.media.ffmpeg import Argument
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.reading.byte_ranges import copy_range
from studiobay_activities.media.reading.confined import confined
from studiobay_activities.media.reading.fitting import pad_to, scale_into, written
from studiobay_activities.media.reading.pcm import SAMPLE_RATE
from studiobay_activities.media.reading.probe import Probe, probe
from studiobay_activities.media.reading.stereo import FLOAT, to_stereo
from studiobay_activities.media.reading.streams import Video

_X264 = ("-c:v", "libx264", "-preset", "ultrafast", "-crf", 10, "-g", 50, "-x264-params", "cpu-independent=1")


async def write_copy(job: MediaJob, file: Path, found: Probe, name: str, to: Path) -> None:
    """It has the picture alone, with the original's timestamps. If the clock restarts, it has the sound too."""
    video, outputs, options = found.video, list[Argument](), dict(found.options)
    if video and found.copy_needed == "repacked":
        outputs, options["fflags"] = ["-map", f"0:{video.stream}", "-c:v", "copy"], "+genpts"
    elif video:
        outputs, options = ["-map", f"0:{video.stream}", *_encoded(video, found.late)], options | video.options
    # ffmpeg closes up the jumps, and shifts alike all the streams that it writes.
    for number, sound in enumerate(one for one in found.sounds if found.restarts and one.decodable):
        stereo = to_stereo(sound, SAMPLE_RATE)
        outputs += ["-map", f"0:{sound.stream}", f"-filter:a:{number}", stereo, "-c:a", f"pcm_{FLOAT}"]
    source = confined(file, options)
    if len(found.sizes) > 1 and found.container == "mpegts":
        # Since 7.0, ffmpeg gives every frame the pixel shape that it found on opening. Other formats need that look.
        source.insert(0, "-nofind_stream_info")
    timestamps = () if found.restarts else ("-copyts",)
    await job.ffmpeg.run([*timestamps, *source, *outputs, "-map_metadata", -1, "-f", "matroska", to], about=name)


async def write_joined(job: MediaJob, file: Path, found: Probe, name: str, to: Path) -> None:
    """The sound of each part, decoded by itself, one after the other."""
    (whole := job.scratch()).touch()
    for start, end in pairwise((0, *found.joins, file.stat().st_size)):
        part, decoded = job.scratch(f"-{file.name}-{start}"), job.scratch()
        await asyncio.to_thread(copy_range, file, start, end - start, part)
        for sound in (await probe(job, part, name)).sounds[:1]:
            output = ("-map", f"0:{sound.stream}", "-af", to_stereo(sound, SAMPLE_RATE), "-f", FLOAT, decoded)
            await job.ffmpeg.run([*confined(part), *output], about=name)
            await asyncio.to_thread(copy_range, decoded, 0, decoded.stat().st_size, whole, whole.stat().st_size)
            decoded.unlink()
        part.unlink()
    await job.ffmpeg.run(["-f", FLOAT, "-ar", SAMPLE_RATE, "-ac", 2, "-i", whole, "-c", "copy", "-f", "matroska", to])
    whole.unlink()


def _encoded(video: Video, late: float) -> list[Argument]:
    size, shape = video.even_size, video.pixel_shape
    fit = {**scale_into(size, shape), "interl": -1}
    if video.transparent:
        filters = [written("scale", {**fit, **video.colours}), "format=gbrap", written("pad", pad_to(size, "black@0"))]
    elif video.matrix and "auto" not in video.colours.values():
        same_range = {"in_range": video.range, "out_range": video.range}
        filters = [written("scale", {**fit, **same_range}), written("pad", pad_to(size))]
        filters += [written("setparams", {"range": video.range})]
    else:  # RGB, or colours that change part-way, of which a header could state only one.
        filters = [written("scale", {"eval": "frame", **video.colours}), "format=rgb24"]
        filters += [written("scale", fit), written("pad", pad_to(size))]
        filters += ["scale=out_color_matrix=bt709:out_range=tv,format=yuv444p,setparams=colorspace=bt709:range=tv"]
    filters += [f"setsar={shape}:max=100000", *([f"setpts=round(PTS-{late:f}/TB)"] if late else [])]
    encoder = ("-c:v", "utvideo") if video.transparent else (*_X264, *(("-flags", "+ildct") * video.interlaced))
    # The encoder's own time base would be one frame of the usual pace, to which it would round the others.
    return ["-vf", ",".join(filters), *encoder, "-threads", 1, "-fps_mode", "vfr", "-enc_time_base:v", "1:90000"]
