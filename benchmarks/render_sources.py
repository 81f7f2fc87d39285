"""The recordings that the render benchmarks cut, and where they cut them."""

import sys
from bisect import bisect_left

from benchmarks.render_rig import FFMPEG, probe, run

CLIP_SECONDS = 50
"""Twelve clips to ten minutes. A shorter episode has fewer, so that as much of it lies at the edge of a cut."""
_GAP = 7.3
"""Seconds of the source that are left out before each clip."""

_BT709 = ("-pix_fmt", "yuv420p", "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709")
_X264 = ("-c:v", "libx264", "-preset", "veryfast", *_BT709)
_SCREEN = (*_X264, "-crf", 18, "-g", 60, "-c:a", "aac")
_CAMERA = (*_X264, "-profile:v", "high", "-b:v", "16M", "-maxrate", "16M", "-bufsize", "16M", "-g", 30)
_CAMERA_SECONDS = 10


def screen_footage(footage, folder):
    """720p at 30 frames a second. Footage that is so already is used as it is."""
    if footage is None:
        voice = "anoisesrc=c=pink:r=48000:seed=1,tremolo=f=3:d=0.9,volume='lt(mod(t,5),4)':eval=frame"
        made = ("-f", "lavfi", "-i", "testsrc2=s=1280x720:r=30", "-f", "lavfi", "-i", voice, "-ac", 2, "-t", 32)
        run(*FFMPEG, *made, *_SCREEN, footage := folder / "generated.mp4")
    if not {"video", "audio"} <= (streams := probe(footage)).keys():
        sys.exit(f"{footage} needs both picture and sound.")
    if [streams["video"][trait] for trait in ("width", "height", "avg_frame_rate")] != [1280, 720, "30/1"]:
        run(*FFMPEG, "-i", footage, "-vf", _fitted(1280, 720), *_SCREEN, footage := folder / "fitted.mp4")
    return footage


def camera_footage(footage, folder):
    """Its picture as a phone would store it: 1080p30, H.264 High, 16 Mbit/s, and a keyframe each second."""
    picture = ("-stream_loop", -1, "-i", footage, "-an", "-t", _CAMERA_SECONDS, "-vf", _fitted(1920, 1080))
    run(*FFMPEG, *picture, *_CAMERA, "-sc_threshold", 0, camera := folder / "camera.mp4")
    return camera


def _fitted(width, height):
    scaled = f"scale={width}:{height}:force_original_aspect_ratio=increase:out_color_matrix=bt709"
    return f"fps=30,{scaled},crop={width}:{height},setsar=1"


def looped(picture, sound, seconds, folder):
    """Each is repeated by itself, so the picture keeps an even pace where the sound is longer or shorter."""
    inputs = ("-stream_loop", -1, "-an", "-i", picture, "-stream_loop", -1, "-vn", "-i", sound)
    run(*FFMPEG, *inputs, "-map", "0:v:0", "-map", "1:a:0", "-t", seconds, "-c", "copy", folder / "source.mp4")
    return folder / "source.mp4"


class Episode:
    """A source, and clips of it that add up to about that many minutes."""

    def __init__(self, picture, sound, minutes, folder, clips=None):
        clips = clips or max(2, round(minutes * 60 / CLIP_SECONDS))
        length = minutes * 60 / clips
        self.source = looped(picture, sound, clips * (length + _GAP) + _GAP, folder)
        entries = ("-select_streams", "v", "-show_entries", "packet=pts_time,flags", "-of", "csv=p=0")
        packets = run("ffprobe", "-v", "error", *entries, self.source).split()
        self._keyframes = [float(packet.partition(",")[0]) for packet in packets if ",K" in packet]
        starts = (_GAP + number * (length + _GAP) for number in range(clips))
        self.cuts = [(self.off_keyframes(start), self.off_keyframes(start + length)) for start in starts]

    def __str__(self):
        minutes, height = sum(end - start for start, end in self.cuts) / 60, probe(self.source)["video"]["height"]
        return f"{minutes:.3g} minutes of {height}p in {len(self.cuts)} clips"

    def off_keyframes(self, seconds):
        """In whole tenths, which are whole frames. A cut on a keyframe would leave nothing to encode."""
        seconds = round(seconds, 1)
        is_on_one = bisect_left(self._keyframes, seconds - 0.05) != bisect_left(self._keyframes, seconds + 0.05)
        return round(seconds + 0.3, 1) if is_on_one else seconds
