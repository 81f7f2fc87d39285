"""Bringing a recording into a project."""

import re
import unicodedata
from pathlib import PurePosixPath
from typing import Annotated

from pydantic import Field

from studiobay import edits
from studiobay.footprint import Footprint
from studiobay.media import MediaStore
from studiobay.model import Input, Name
from studiobay.problems import Refusal
from studiobay.source import file_name
from studiobay.spelling import unused_name
from studiobay.timeline import Asset
from studiobay.tool import Context, Done, Effect, Forecast
from studiobay_activities.media.cache import Cache
from studiobay_activities.media.ffmpeg import Ffmpeg
from studiobay_activities.media.probe import probe_asset, stated_seconds
from studiobay_activities.media.workshop import workshop
from studiobay_activities.sources import Sources
from studiobay_activities.tools.media_tool import MediaTool


class IngestArgs(Input):
    src: Annotated[str, Field(min_length=1, max_length=4096)]
    """A video, sound or picture file."""
    name: Name | None = None
    """What other steps call it. By default the file's name without its suffix, made unique."""


class Ingest(MediaTool[IngestArgs]):
    """Copy a video, sound or picture file into the project as an asset. This puts nothing on the timeline."""

    name = "ingest"
    effect = Effect.EDIT
    Args = IngestArgs

    def __init__(self, sources: Sources, ffmpeg: Ffmpeg, cache: Cache) -> None:
        super().__init__(ffmpeg, cache)
        self._sources = sources

    def footprint(self, args: IngestArgs) -> Footprint:
        return Footprint(writes=(Asset.key(args.name or "*"),))

    def describe(self, args: IngestArgs) -> str:
        return f"ingest {file_name(args.src)}" + (f" as {args.name}" if args.name else "")

    def foresee(self, args: IngestArgs, forecast: Forecast) -> IngestArgs:
        taken = args.name in forecast.assets
        name = args.name or unused_name(_stem(args.src), forecast.assets)
        # Even if this step is refused, those that use its asset are not at fault.
        forecast.assets.setdefault(name, 0)
        path = self._sources.check(args.src)
        if taken:
            raise Refusal(f"There is already an asset `{name}`.", "Choose another `name`, or give none.")
        forecast.assets[name] = stated_seconds(self._ffmpeg, path) if path else 0
        return args.model_copy(update={"name": name})

    async def examine(self, src: str, media: MediaStore) -> Asset:
        """The asset that `src` would become. The producer asks this before it plans."""
        with workshop(self._ffmpeg, self._cache, media) as shop:
            return await probe_asset(shop, await self._sources.fetch(src), file_name(src))

    async def run(self, args: IngestArgs, ctx: Context) -> Done:
        file = file_name(args.src)
        asset = await self.examine(args.src, ctx.media)
        name = edits.add(ctx.project, asset.but(position=ctx.position), args.name, stem=_stem(args.src))
        kind = "video" if asset.is_video else "still" if asset.is_still else "sound"
        result = {"asset": name, "kind": kind, "seconds": float(asset.seconds), "sound_tracks": asset.sound_tracks}
        return Done(f"ingested {file} as {name} ({asset.describe()})", result)


def _stem(src: str) -> str:
    # macOS spells accents in file names as separate marks, unlike what people type.
    stem = unicodedata.normalize("NFC", PurePosixPath(file_name(src)).stem)
    return re.sub(r"[*\x00-\x1f\x7f\ud800-\udfff]", "_", stem).strip()[:190] or "asset"
