"""What a picture stream looks like, learned by decoding a few of its frames. A header describes only the first."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from studiobay.base.model import Json
from studiobay.base.problems import Refusal
from studiobay.video.clips import Picture
from studiobay_activities.media.frame_size import refuse_if_too_large
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.reading import causes
from studiobay_activities.media.reading.confined import INDEXED, STILLS, confined
from studiobay_activities.media.reading.packets import Timing
from studiobay_activities.media.reading.streams import Video

_SAMPLES = 4
_LEAD_SECONDS = {**dict.fromkeys((*INDEXED, "flv"), 0), "mpegts": 1, "mpeg": 1}
"""The formats that can be sampled, and how much too early to seek in those that do not land on a keyframe."""

_FIRST_PACKETS = "%+#600"
_ENTRIES = "frame=width,height,sample_aspect_ratio,pix_fmt,interlaced_frame,color_space,color_range"
_MATRICES = {"bt470bg": "bt601", "smpte170m": "bt601", "bt2020nc": "bt2020", "bt2020c": "bt2020"} | {
    name: name for name in ("bt709", "fcc", "smpte240m")
}
_YUV = ("yuv", "yuy", "yvy", "uyv", "nv", "p0", "p2", "p4", "y2", "ayuv", "vuy", "xv")
_GREY = ("gray", "ya")
_WITH_ALPHA = ("yuva", "gbrap", "ya", "rgba", "bgra", "argb", "abgr", "ayuv", "vuya", "pal8")
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}


@dataclass(frozen=True)
class Sampled:
    video: Video
    sizes: tuple[tuple[int, int], ...]
    """Each that was seen, as shown."""
    turned: bool


@dataclass(frozen=True)
class PictureStream:
    job: MediaJob
    file: Path
    options: Mapping[str, str]
    name: str
    container: str
    header: Json
    timing: Timing

    async def sample(self) -> Sampled:
        """Refuses a stream of which no frame can be decoded."""
        header, rate = self.header, None if self.container in STILLS else self.timing.rate
        frames = await self._frames()
        degrees = next((data["rotation"] for data in header.get("side_data_list", ()) if "rotation" in data), 0)
        sizes = [_sizes(frame, sideways=round(degrees) % 180 == 90) for frame in frames]
        shapes = [round(width / height, 2) for (width, height), _ in sizes]
        usual = Counter(shapes).most_common(1)[0][0]
        (width, height), stored = max(size for size, shape in zip(sizes, shapes, strict=True) if shape == usual)
        # Players take untagged video for BT.709 from 720p up, and for BT.601 below.
        guess = "bt709" if rate and (max(stored) >= 1280 or min(stored) > 576) else "bt601"
        guess = "bt2020" if header.get("color_primaries") == "bt2020" else guess
        matrix = "auto" if _differ("color_space", frames) else _MATRICES.get(self._same("color_space", frames), guess)
        pixels = frames[0].get("pix_fmt", "")
        # WebM keeps transparency beside the picture, where only libvpx looks for it.
        tags = {key.lower(): value for key, value in header.get("tags", {}).items()}
        decoder = _ALPHA_DECODERS.get(header["codec_name"]) if tags.get("alpha_mode") == "1" else None
        video = Video(
            stream=header["index"],
            shown=Picture(width=width, height=height, rate=rate),
            stored=stored,
            codec=header["codec_name"],
            pixels=pixels,
            is_transformed=any(data.keys() & {"rotation", "crop_top"} for data in header.get("side_data_list", ())),
            decoder=decoder,
            transparent=bool(decoder) or pixels.startswith(_WITH_ALPHA),
            matrix=matrix if pixels.startswith(_YUV + _GREY) else None,
            range="auto" if _differ("color_range", frames) else self._range(frames, pixels),
            transfer=header.get("color_transfer", "unknown"),
            primaries=header.get("color_primaries", "unknown"),
            interlaced=header.get("field_order") in ("tt", "bb", "tb", "bt")
            or any(frame.get("interlaced_frame") for frame in frames),
            keyframes=tuple(sorted(self.timing.keyframes)) if rate and await self._has_true_keyframes(frames) else (),
        )
        return Sampled(video, tuple(dict.fromkeys(shown for shown, _ in sizes)), turned=bool(degrees))

    async def has_pixel(self, video: Video, *, opaque: bool) -> bool:
        """Whether some pixel is at least partly opaque, or else at least partly clear. It stops at the first."""
        search = f"format=rgba,alphaextract,{'null' if opaque else 'negate'},bbox,metadata=select:key=lavfi.bbox.w"
        found = (
            "-map",
            f"0:{video.stream}",
            "-vf",
            search,
            "-frames:v",
            1,
            "-f",
            "rawvideo",
            frame := self.job.scratch(),
        )
        await self.job.ffmpeg.run([*confined(self.file, {**self.options, **video.options}), *found], about=self.name)
        return frame.stat().st_size > 0

    async def _frames(self) -> list[Json]:
        chosen = ("-select_streams", self.header["index"], "-show_entries", _ENTRIES, "-of", "json")
        # Some streams mark no keyframe, or start between two.
        for read in (
            ("-skip_frame", "nokey", "-read_intervals", self._intervals()),
            ("-read_intervals", _FIRST_PACKETS),
        ):
            asked = [*chosen, *read, *confined(self.file, self.options)]
            printed, _ = await self.job.ffmpeg.probe(asked, about=self.name)
            if frames := [frame for frame in json.loads(printed).get("frames", ()) if frame.get("width")]:
                for frame in frames:
                    refuse_if_too_large(self.name, frame["width"], frame["height"])
                return frames
        raise Refusal.of([causes.damaged(self.name)])

    async def _has_true_keyframes(self, sampled: list[Json]) -> bool:
        """With intra refresh, a marked frame only begins a recovery, and a seek to it shows later frames."""
        if len(sampled) >= len((intervals := self._intervals()).split(",")):
            return True
        chosen = ("-select_streams", self.header["index"], "-show_entries", "frame=pts_time,pict_type", "-of", "json")
        asked = [*chosen, "-flags2", "+showall", "-read_intervals", intervals, *confined(self.file, self.options)]
        printed, _ = await self.job.ffmpeg.probe(asked, about=self.name)
        predicted = (it for it in json.loads(printed).get("frames", ()) if it.get("pict_type") in ("P", "B"))
        return {float(it.get("pts_time", "nan")) for it in predicted}.isdisjoint(self.timing.keyframes)

    def _intervals(self) -> str:
        """That hold the first keyframe, the last and a few between. With a clock that jumps, no seek can be trusted."""
        if self.timing.jumps and self.container not in INDEXED:
            return "%"
        keyframes, lead = self.timing.keyframes, _LEAD_SECONDS.get(self.container)
        later = (keyframes[step * (len(keyframes) - 1) // _SAMPLES] for step in range(1, _SAMPLES + 1))
        times = sorted({*later} - {keyframes[0]}) if keyframes and lead is not None else []
        intervals = (f"{time - lead:.6f}%{time + 0.001:.6f}" if lead else f"{time + 0.001:.6f}%+#1" for time in times)
        return ",".join(("%+#1", *intervals))

    def _same(self, trait: str, frames: list[Json]) -> str:
        stated = (source.get(trait, "unknown") for source in (frames[0], self.header))
        return next((value for value in stated if value != "unknown"), "")

    def _range(self, frames: list[Json], pixels: str) -> str:
        return self._same("color_range", frames) or ("tv" if pixels.startswith(_YUV) and "j" not in pixels else "pc")


def _differ(trait: str, frames: list[Json]) -> bool:
    return len({frame.get(trait) for frame in frames}) > 1


def _sizes(frame: Json, *, sideways: bool) -> tuple[tuple[int, int], tuple[int, int]]:
    """As shown and as stored, both upright."""
    wide, _, high = frame.get("sample_aspect_ratio", "").partition(":")
    pixel = Fraction(int(wide), int(high)) if wide.isdigit() and int(wide) and int(high) else Fraction(1)
    width, height = frame["width"], frame["height"]
    if sideways:
        width, height, pixel = height, width, 1 / pixel
    return (max(1, round(width * pixel)), height), (width, height)
