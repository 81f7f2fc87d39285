"""Listing blurs and zooms, and removing them by id."""

from collections.abc import Mapping
from typing import ClassVar

from studiobay.acts.footprint import Footprint, in_words
from studiobay.acts.tool import Context, Done, Effect
from studiobay.base.model import Input, Model, Name
from studiobay.base.spelling import counted
from studiobay.video.clips import Asset
from studiobay.video.regions import Blur, OnRegion, Zoom
from studiobay_activities.tools.built_in import BuiltInTool
from studiobay_activities.tools.clips import NoArgs
from studiobay_activities.tools.results import ToolResult


class RegionId(ToolResult):
    id: str


def name_of(region: OnRegion, assets: Mapping[str, Asset]) -> str | None:
    """Of an asset that has its file now."""
    names = [name for name, asset in assets.items() if asset.media.sha256 == region.sha256 and not asset.members]
    return region.asset if region.asset in names else next(iter(names), None)


class OneRegion(Input):
    id: Name
    """As `read_regions` lists it."""


class _RemoveRegion(BuiltInTool[OneRegion]):
    effect = Effect.EDIT
    Args = OneRegion
    Result = RegionId
    kind: ClassVar[type[OnRegion]]

    def footprint(self, args: OneRegion) -> Footprint:
        return Footprint(needs=(self.kind.key(args.id),), writes=(self.kind.key(args.id),))

    def describe(self, args: OneRegion) -> str:
        return f"remove {in_words(self.kind.key(args.id))}"

    async def run(self, args: OneRegion, ctx: Context) -> Done:
        region = ctx.project.get(self.kind, args.id)
        ctx.project.remove(self.kind, args.id)
        return Done(f"removed {in_words(self.kind.key(args.id))} ({region.describe()})", RegionId(id=args.id))


class RemoveBlur(_RemoveRegion):
    """Take away a blur, which shows again what it hid."""

    name = "remove_blur"
    kind = Blur


class RemoveZoom(_RemoveRegion):
    """Take away a zoom."""

    name = "remove_zoom"
    kind = Zoom


class ListedRegion(Model):
    id: str
    asset: str | None
    """Null if its file is no longer in the project."""
    box: tuple[float, ...]
    start: float
    """In seconds of the source."""
    end: float | None
    """Null for the source's end."""


class RegionsResult(ToolResult):
    blurs: tuple[ListedRegion, ...]
    zooms: tuple[ListedRegion, ...]


class ReadRegions(BuiltInTool[NoArgs]):
    """List the blurs and the zooms, each with its id."""

    name = "read_regions"
    effect = Effect.READ
    Args = NoArgs
    Result = RegionsResult

    def footprint(self, args: NoArgs) -> Footprint:
        return Footprint(reads=(Asset.key("*"), Blur.key("*"), Zoom.key("*")))

    def describe(self, args: NoArgs) -> str:
        return "list the blurs and zooms"

    async def run(self, args: NoArgs, ctx: Context) -> Done:
        def listing(kind: type[OnRegion]) -> list[ListedRegion]:
            return [
                ListedRegion(id=id, asset=name_of(it, assets), box=it.box, start=it.start, end=it.end)
                for id, it in sorted(ctx.project.all(kind).items(), key=lambda pair: (pair[1].asset, pair[1].start))
            ]

        assets = ctx.project.all(Asset)
        found = RegionsResult(blurs=listing(Blur), zooms=listing(Zoom))
        return Done(f"found {counted(len(found.blurs), 'blur')} and {counted(len(found.zooms), 'zoom')}", found)
