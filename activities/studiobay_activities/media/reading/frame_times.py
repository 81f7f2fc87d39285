"""How long one frame of a recording stays. In a screen recording that may be minutes."""

from bisect import bisect_right
from fractions import Fraction
from operator import attrgetter

from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.reading.confined import confined
from studiobay_activities.media.reading.footage import Footage

_ROUNDING = 1e-5


async def frame_around(job: MediaJob, source: Footage, time: Fraction) -> tuple[Fraction | None, Fraction | None]:
    """When the frame that is seen then came, and when the next comes. None where it is the first, or the last."""
    assert source.video
    parts = source.parts(source.video)
    index = max(0, bisect_right(parts, float(time) + _ROUNDING, key=attrgetter("at")) - 1)
    part = parts[index]
    came, goes = part.at, part.until
    if part.speed:
        stamp = part.start + (min(float(time), part.until - 2 * _ROUNDING) - part.at) * part.speed
        times = [part.at + (one - part.start) / part.speed for one in await _timestamps_near(job, source, stamp)]
        following = bisect_right(times, part.at + (stamp - part.start) / part.speed + _ROUNDING)
        if following and times[following - 1] > part.at + (source.video.start - part.start) / part.speed + _ROUNDING:
            came = max(came, times[following - 1])
        goes = min([goes, *times[max(1, following) :][:1]])
    # Through a gap in an edit list, the nearest frame stays.
    after = _exact(parts[index + 1].at) if parts[index + 1 :] else None
    return None if index == 0 and came <= part.at else _exact(came), _exact(goes) if goes < part.until else after


async def _timestamps_near(job: MediaJob, source: Footage, stamp: float) -> list[float]:
    """Those of its group of pictures and the two beside it, since frames are stored out of order."""
    assert source.video
    keyframes, file = source.video.keyframes, source.video_source
    index = bisect_right(keyframes, stamp) - 1
    start = f"{keyframes[index - 1] + 0.001:.6f}" if index > 1 else ""
    end = f"{keyframes[index + 2]:.6f}" if keyframes[index + 2 :] else ""
    read = ["-select_streams", str(source.video.stream), "-read_intervals", f"{start}%{end}"]
    shown = ["-show_entries", "packet=pts_time", "-of", "default=nw=1:nk=1"]
    printed, _ = await job.ffmpeg.probe([*read, *shown, *confined(file.file, file.options)], about=source.name)
    return sorted(float(one) for one in printed.split() if one != "N/A")


def _exact(seconds: float) -> Fraction:
    return Fraction(round(seconds * 10**6), 10**6)
