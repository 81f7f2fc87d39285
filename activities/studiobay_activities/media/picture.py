"""The filter graph of one chunk: any footage in, and upright BT.709 frames on the canvas out."""

import asyncio
from bisect import bisect_right
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from fractions import Fraction
from functools import partial
from itertools import count, groupby
from operator import attrgetter
from pathlib import Path

import ffmpeg

from studiobay.base.media import MediaRef
from studiobay.video.clips import Fit
from studiobay.video.layout import NUDGE
from studiobay_activities.media.boxes import Size
from studiobay_activities.media.conversion import Stream, counted, deinterlaced, in_bt709, in_frame, is_clear, tagged
from studiobay_activities.media.job import MediaJob
from studiobay_activities.media.layers import Chunk, Layer
from studiobay_activities.media.lettering.drawing import lettered
from studiobay_activities.media.lettering.items import TextItem
from studiobay_activities.media.presets import Canvas
from studiobay_activities.media.reading.colour_spaces import BT709, named
from studiobay_activities.media.reading.footage import Footage, footage
from studiobay_activities.media.reading.streams import Video
from studiobay_activities.media.regions.masking import masked
from studiobay_activities.media.regions.windowing import windowed, working_size
from studiobay_activities.media.regions.windows import Windows
from studiobay_activities.media.source_frames import Stretch, stretches

LAYERS_A_PASS = 4

_LOSSLESS = {"vcodec": "libx264", "preset": "ultrafast", "qp": 0, "pix_fmt": "yuv420p", "a53cc": 0}
_PROBE_BYTES = 5_000_000


class GraphBuilder:
    """Its graphs name files in the job's folder, so ffmpeg must be run there."""

    def __init__(
        self,
        job: MediaJob,
        canvas: Canvas,
        names: Mapping[MediaRef, str],
        *,
        proxies: Mapping[MediaRef, Footage] | None = None,
        decoding_threads: int = 1,
    ) -> None:
        self._proxies = proxies or {}
        self._decoding_threads = decoding_threads
        self._job = job
        self._canvas = canvas
        self._names = names
        self._inputs = count()

    def about(self, *chunks: Chunk) -> str | None:
        """The user's names for what they show."""
        shown = (self._names[it] for chunk in chunks for layer in chunk.layers for it in layer.sources)
        return " or ".join(dict.fromkeys(shown)) or None

    @asynccontextmanager
    async def graph(self, chunk: Chunk) -> AsyncIterator[Stream]:
        """ffmpeg keeps a decoder and frames for every layer, so many are drawn a few at a time, through a file."""
        scratch = [so_far := self._job.scratch(".nut")]
        try:
            picture = self._faded(await self._layer(chunk.base, scratch, opaque=True), chunk.base, alpha=False)
            for drawn, layer in enumerate(chunk.layers[1:]):
                if drawn and drawn % LAYERS_A_PASS == 0:
                    picture = await self._through(so_far, picture, chunk)
                above = (await self._layer(layer, scratch, opaque=layer is chunk.outgoing)).filter("format", "yuva420p")
                picture = self._over(picture, above, layer)
            yield tagged(await self._with_text(picture, chunk.words))
        finally:
            for file in scratch:
                file.unlink(missing_ok=True)

    def _over(self, picture: Stream, above: Stream, layer: Layer) -> Stream:
        left, top = layer.box[:2] if layer.box else (0, 0)
        shown = f"between(t,{self._seconds(layer.start - 0.5)},{self._seconds(layer.end - 0.5)})"
        return picture.overlay(self._faded(above, layer, alpha=True), x=left, y=top, enable=shown)

    async def _through(self, file: Path, picture: Stream, chunk: Chunk) -> Stream:
        """The very same frames, read back from that file, which `picture` may itself have read."""
        await self._write(
            picture, written := self._job.scratch(file.suffix), chunk.frames, self.about(chunk), **_LOSSLESS
        )
        written.replace(file)
        return self._counted(self._input(file.name, threads=1))

    async def _write(self, picture: Stream, file: Path, frames: int, about: str | None, **codec: object) -> None:
        output = tagged(picture).output(file.name, r=self._canvas.rate, threads=1, **codec, **{"frames:v": frames})
        await self._job.ffmpeg.run(["-copyts", *output.get_args()], about=about, cwd=self._job.folder)

    async def _layer(self, layer: Layer, scratch: list[Path], *, opaque: bool, frame: Size | None = None) -> Stream:
        """Exactly the layer's frames, at its size, counted from 0. `frame` is the size of what it is a pane of."""
        size = layer.box[2:] if layer.box else frame or (self._canvas.width, self._canvas.height)
        if layer.panes:
            return await self._composed(layer, size, scratch)
        frames = layer.end - layer.start
        if layer.media is None:
            plain = self._plain(self._canvas.look.background, size)
            return self._counted(await self._with_text(plain, layer.words), frames)
        source = await footage(self._job, layer.media, self._names[layer.media])
        if not layer.path:  # A window on a source shows more of its pixels than a proxy has.
            source = self._proxies.get(layer.media, source)
        fit: Fit = layer.fit or ("fit" if layer.box else self._canvas.fit)
        if layer.masks or layer.path or fit == "blur":
            return await self._with_regions(source, layer.during(layer.start, layer.end), size, fit, opaque, scratch)
        stream = await self._footage(source, layer, size, fit, opaque, scratch)
        return self._counted(stream, frames * layer.is_one_frame)

    async def _with_regions(
        self, source: Footage, layer: Layer, size: Size, fit: Fit, opaque: bool, scratch: list[Path]
    ) -> Stream:
        """Blurs go on the whole source, before anything is made of it."""
        assert source.video
        picture, rate, clear = source.video.shown, self._canvas.rate, is_clear(source.video, opaque=opaque)
        # What is meant to be seen through gets no background.
        windows = Windows(picture, size, "fit" if fit == "blur" and clear and source.video.transparent else fit)
        whole = working_size(windows, layer.path)
        drawn_once = layer.is_one_frame and len(layer.path) <= 1
        stream = await self._footage(source, layer, whole, "fit", opaque, scratch)
        stream = self._counted(stream, layer.end * (layer.is_one_frame and not drawn_once))
        stream = masked(stream, layer.masks, picture, whole, rate, clear=clear)
        stream = windowed(stream, windows, layer.path, 1 if drawn_once else layer.end, rate, clear=clear)
        return self._counted(stream, layer.end * drawn_once)

    async def _composed(self, layer: Layer, size: Size, scratch: list[Path]) -> Stream:
        shots = []
        for _, panes in groupby(layer.panes, key=attrgetter("start")):
            lowest, *others = (pane.during(pane.start, pane.end) for pane in panes)
            picture = await self._layer(lowest, scratch, opaque=True, frame=size)
            if lowest.box:
                picture = picture.filter("pad", *size, *lowest.box[:2])
            for pane in others:
                picture = self._over(picture, await self._layer(pane, scratch, opaque=True), pane)
            shots.append((picture, lowest.end))
        return self._counted(await self._in_turn(shots, self.about(Chunk(0, layer, None, (), ())), scratch))

    async def _in_turn(self, parts: Sequence[tuple[Stream, int]], about: str | None, scratch: list[Path]) -> Stream:
        """Streams of so many frames each, one after another. A decoder for each would take memory without bound."""
        if len(parts) == 1:
            return parts[0][0]
        files = [self._job.scratch(".nut") for _ in parts]
        scratch += files
        for (stream, frames), file in zip(parts, files, strict=True):
            await self._write(stream, file, frames, about, vcodec="ffvhuff")
        (listing := self._job.scratch(".txt")).write_text("".join(f"file {file.name}\n" for file in files))
        return self._input(listing.name, f="concat", threads=1)

    async def _footage(
        self, source: Footage, layer: Layer, size: Size, fit: Fit, opaque: bool, scratch: list[Path]
    ) -> Stream:
        video = source.video
        assert video
        fitted = partial(
            in_frame, video=video, size=size, fit=fit, opaque=opaque, table=await colour_table(self._job, video)
        )
        if layer.source_frame is None:
            return fitted(self._opened(source).filter("trim", end_frame=1))
        frames, pace = 1 if layer.held else layer.end - layer.start, self._canvas.rate / layer.speed
        shown = [
            (self._counted(fitted(self._frames(source, it, layer.speed)), it.frames * it.held), it.frames)
            for it in stretches(source, layer.delay, layer.source_frame, frames, pace)
        ]
        return await self._in_turn(shown, source.name, scratch)

    def _frames(self, source: Footage, stretch: Stretch, speed: Fraction) -> Stream:
        video, rate, first = source.video, self._canvas.rate, stretch.first
        assert video
        # Seeking to a known keyframe and keeping the file's own timestamps is exact at a variable frame rate too.
        pace = rate / speed / stretch.speed
        keyframe = bisect_right(video.keyframes, stretch.zero + (first + 0.25) / pace) - 1
        seek: dict[str, object] = {}
        begins = 0
        if keyframe > 0:
            seek = {"seek_timestamp": 1, "noaccurate_seek": None, "ss": f"{video.keyframes[keyframe] + 0.001:.6f}"}
        if keyframe >= 0:
            begins = max(0, min(first, int((video.keyframes[keyframe] - stretch.zero) * pace)))
        stream = self._opened(source, **seek)
        if video.interlaced:
            stream = deinterlaced(stream, video)
        in_asset = f"(PTS-({stretch.zero:.6f})/TB)/{stretch.speed}+{float(NUDGE)}/TB"
        return (
            stream.filter("settb", "AVTB")
            .filter("setpts", f"({in_asset})/({speed})")
            .filter("fps", fps=rate, start_time=self._seconds(begins), eof_action="pass")
            .filter("tpad", stop=-1, stop_mode="clone")  # The sound may outlast the picture.
            .filter("trim", start_pts=first, end_pts=first + (1 if stretch.held else stretch.frames))
        )

    def _opened(self, source: Footage, **seek: object) -> Stream:
        assert source.video
        file = self._input(
            source.video_source.file.name, threads=self._decoding_threads, **source.video_options, **seek
        )
        return file[str(source.video.stream)]

    def _counted(self, stream: Stream, held_for: int = 0) -> Stream:
        return counted(stream, self._canvas.rate, held_for)

    def _plain(self, colour: str, size: Size) -> Stream:
        frame = self._input(f"color={colour}:{size[0]}x{size[1]},format=rgb24", f="lavfi").filter("trim", end_frame=1)
        return in_bt709(frame, "yuv420p")

    def _faded(self, stream: Stream, layer: Layer, *, alpha: bool) -> Stream:
        """Also moves the layer to its start. A fade may begin before the chunk, but `fade` knows no time below 0."""
        lead = -min([0, *(fade.start for fade in layer.fades)])
        stream = stream.filter("setpts", f"N+{lead + layer.start}")
        for fade in layer.fades:
            times = {"st": self._seconds(lead + fade.start), "d": self._seconds(fade.end - fade.start)}
            stream = stream.filter("fade", fade.direction, alpha=int(alpha), **times)
        return stream.filter("setpts", f"N+{layer.start}") if lead else stream

    async def _with_text(self, stream: Stream, words: tuple[TextItem, ...]) -> Stream:
        return await lettered(self._job, stream, words, self._canvas, self._still)

    async def _still(self, media: MediaRef, name: str, size: Size) -> Stream:
        source = await footage(self._job, media, name)
        return self._counted(await self._footage(source, Layer(media, 0, 1, None), size, "fit", False, []))

    def _input(self, name: str, **options: object) -> Stream:
        # ffmpeg-python merges equal inputs into one, so each gets a harmless difference.
        return ffmpeg.input(name, probesize=_PROBE_BYTES + next(self._inputs), **options)

    def _seconds(self, frames: float) -> str:
        return f"{float(Fraction(frames) / self._canvas.rate):.6f}"


async def colour_table(job: MediaJob, video: Video) -> Path | None:
    """None for footage that needs only its matrix changed."""
    if (space := named(video.primaries, video.transfer, BT709)) == BT709:
        return None
    from studiobay_activities.media.reading.colour_table import write_cube

    return await job.cached("colour/*.cube", space, lambda to: asyncio.to_thread(write_cube, space, BT709, to))
