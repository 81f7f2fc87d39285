"""The filter graph of one chunk: any footage in, and upright BT.709 frames on the canvas out."""

from bisect import bisect_right
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from fractions import Fraction
from itertools import count
from pathlib import Path
from typing import Any

import ffmpeg

from studiobay.base.media import MediaRef
from studiobay.video.layout import NUDGE
from studiobay_activities.media.ass_script import script
from studiobay_activities.media.colour import colour_table
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.presets import Canvas, scaled_size
from studiobay_activities.media.probe import CONFINED, Footage, Video, footage
from studiobay_activities.media.typeface import fonts_in
from studiobay_activities.media.video_layout import Chunk, Layer, TextItem

Stream = Any
"""ffmpeg-python has no types."""

LAYERS_A_PASS = 4

_LOSSLESS = {"vcodec": "libx264", "preset": "ultrafast", "qp": 0, "pix_fmt": "yuv420p", "threads": 1, "a53cc": 0}
_BACKGROUND = "0x161a22"
_PROBE_BYTES = 5_000_000


class GraphBuilder:
    """Its graphs name files in the job's folder, so ffmpeg must be run there."""

    def __init__(self, job: MediaJob, canvas: Canvas, names: Mapping[MediaRef, str]) -> None:
        self._job = job
        self._canvas = canvas
        self._names = names
        self._inputs = count()

    def about(self, chunk: Chunk) -> str | None:
        """The user's names for what the chunk shows."""
        layers = filter(None, (chunk.base, chunk.outgoing, *chunk.overlays))
        return " or ".join(dict.fromkeys(self._names[layer.media] for layer in layers if layer.media)) or None

    @asynccontextmanager
    async def graph(self, chunk: Chunk) -> AsyncIterator[Stream]:
        """ffmpeg keeps a decoder and frames for every layer, so many are drawn a few at a time, through a file."""
        picture = self._faded(await self._layer(chunk.base, opaque=True), chunk.base, alpha=False)
        so_far = self._job.scratch(".nut")
        try:
            for drawn, layer in enumerate(filter(None, (chunk.outgoing, *chunk.overlays))):
                if drawn and drawn % LAYERS_A_PASS == 0:
                    picture = await self._through(so_far, picture, chunk)
                above = (await self._layer(layer, opaque=layer is chunk.outgoing)).filter("format", "yuva420p")
                left, top = layer.box[:2] if layer.box else (0, 0)
                shown = f"between(t,{self._seconds(layer.start - 0.5)},{self._seconds(layer.end - 0.5)})"
                picture = picture.overlay(self._faded(above, layer, alpha=True), x=left, y=top, enable=shown)
            yield _tagged(self._with_text(picture, chunk.words))
        finally:
            so_far.unlink(missing_ok=True)

    async def _through(self, file: Path, picture: Stream, chunk: Chunk) -> Stream:
        """The very same frames, read back from that file, which `picture` may itself have read."""
        written = self._job.scratch(file.suffix)
        output = _tagged(picture).output(written.name, r=self._canvas.rate, **_LOSSLESS, **{"frames:v": chunk.frames})
        await self._job.ffmpeg.run(["-copyts", *output.get_args()], about=self.about(chunk), cwd=self._job.folder)
        written.replace(file)
        return self._input(file.name, threads=1).filter("settb", 1 / self._canvas.rate).filter("setpts", "N")

    async def _layer(self, layer: Layer, *, opaque: bool) -> Stream:
        """Exactly the layer's frames, at its size, counted from 0."""
        size = layer.box[2:] if layer.box else (self._canvas.width, self._canvas.height)
        if layer.media is None:
            stream = self._with_text(self._plain(_BACKGROUND, size), layer.words)
        else:
            source = await footage(self._job, layer.media, self._names[layer.media])
            assert source.probe.video
            stream = await self._sized(self._frames(source, layer), source.probe.video, size, layer, opaque)
        if layer.source_frame is None or layer.held:
            stream = stream.filter("loop", loop=layer.end - layer.start - 1, size=1)
        return stream.filter("settb", 1 / self._canvas.rate).filter("setpts", "N")

    def _frames(self, source: Footage, layer: Layer) -> Stream:
        video, rate = source.probe.video, self._canvas.rate
        assert video
        options: dict[str, object] = {**CONFINED, "threads": 1, "reinit_filter": 0}
        if layer.source_frame is None:
            return self._input(source.file.name, **options)[str(video.stream)].filter("trim", end_frame=1)
        # Seeking to a known keyframe and keeping the file's own timestamps is exact at a variable frame rate too.
        first, pace = layer.source_frame, rate / layer.speed
        keyframe = bisect_right(video.keyframes, source.probe.zero + (first + 0.25) / pace) - 1
        begins = 0
        if keyframe > 0:
            options |= {"seek_timestamp": 1, "noaccurate_seek": None, "ss": f"{video.keyframes[keyframe] + 0.001:.6f}"}
            begins = min(first, int((video.keyframes[keyframe] - source.probe.zero) * pace))
        stream = self._input(source.file.name, **options)[str(video.stream)]
        if video.interlaced:
            stream = stream.filter("bwdif", mode="send_field", deint="interlaced")
        return (
            stream.filter("settb", "AVTB")
            .filter("setpts", f"(PTS+({float(NUDGE) - source.probe.zero:.6f})/TB)/({layer.speed})")
            .filter("fps", fps=rate, start_time=self._seconds(begins), eof_action="pass")
            .filter("tpad", stop=-1, stop_mode="clone")  # The sound may outlast the picture.
            .filter("trim", start_pts=first, end_pts=first + (1 if layer.held else layer.end - layer.start))
        )

    async def _sized(self, stream: Stream, video: Video, box: tuple[int, int], layer: Layer, opaque: bool) -> Stream:
        fit = self._canvas.fit
        size = box if layer.box else scaled_size(video.shown.width, video.shown.height, box, fit)
        pixels = "yuv420p" if opaque else "yuva420p"
        source = {"in_color_matrix": video.matrix, "in_range": "pc" if video.full_range else "tv"}
        if table := await colour_table(self._job, video):
            in_rgb = stream.filter("scale", *size, **source).filter("format", "gbrp12le")
            stream = _in_bt709(in_rgb.filter("lut3d", table.name), size, pixels)
        elif video.shown.rate is None:
            stream = _in_bt709(stream, size, "yuva420p", in_color_matrix=video.matrix)
            # What is transparent in a still has a colour too, which must not show.
            stream = self._plain("black", size).overlay(stream.filter("setpts", 0)) if opaque else stream
        else:
            stream = _in_bt709(stream, size, pixels, **source)
        if size == box:
            return stream
        if fit == "crop":
            return stream.filter("crop", *box)
        bars = "black" if opaque or video.shown.rate else "black@0"
        return stream.filter("pad", *box, "(ow-iw)/2", "(oh-ih)/2", bars)

    def _plain(self, colour: str, size: tuple[int, int]) -> Stream:
        frame = self._input(f"color={colour}:{size[0]}x{size[1]},format=rgb24", f="lavfi").filter("trim", end_frame=1)
        return _in_bt709(frame, size, "yuv420p")

    def _faded(self, stream: Stream, layer: Layer, *, alpha: bool) -> Stream:
        """Also moves the layer to its start. A fade may begin before the chunk, but `fade` knows no time below 0."""
        lead = -min([0, *(fade.start for fade in layer.fades)])
        stream = stream.filter("setpts", f"N+{lead + layer.start}")
        for fade in layer.fades:
            times = {"st": self._seconds(lead + fade.start), "d": self._seconds(fade.end - fade.start)}
            stream = stream.filter("fade", fade.direction, alpha=int(alpha), **times)
        return stream.filter("setpts", f"N+{layer.start}") if lead else stream

    def _with_text(self, stream: Stream, words: tuple[TextItem, ...]) -> Stream:
        if not words:
            return stream
        file = self._job.scratch(".ass")
        file.write_text(script(words, self._canvas), encoding="utf-8")
        return stream.filter("ass", file.name, shaping="complex", fontsdir=fonts_in(self._job.folder))

    def _input(self, name: str, **options: object) -> Stream:
        # ffmpeg-python merges equal inputs into one, so each gets a harmless difference.
        return ffmpeg.input(name, probesize=_PROBE_BYTES + next(self._inputs), **options)

    def _seconds(self, frames: float) -> str:
        return f"{float(Fraction(frames) / self._canvas.rate):.6f}"


def _tagged(picture: Stream) -> Stream:
    """Chunks can be joined only if their headers are equal, whatever their sources said of themselves."""
    tags = {"range": "tv", "colorspace": "bt709", "color_primaries": "bt709", "color_trc": "bt709"}
    return picture.filter("setsar", 1).filter("setparams", field_mode="prog", **tags).filter("sidedata", "delete")


def _in_bt709(stream: Stream, size: tuple[int, int], pixels: str, **source: str) -> Stream:
    return stream.filter("scale", *size, out_color_matrix="bt709", out_range="tv", **source).filter("format", pixels)
