"""The layers that show a stretch of an asset: one for a recording, and for a take one for each member of each shot.

All footage is drawn through here, which is how no frame comes to lack its blurs.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from studiobay.acts.project import Project
from studiobay.base.times import nearest_frame
from studiobay.video.clips import Asset, Fit, Member, Reframe, View
from studiobay.video.recorders import is_screen, is_screen_name
from studiobay.video.takes import Shot, TakePicture
from studiobay_activities.media.boxes import Size, boxes_of, halves
from studiobay_activities.media.layers import Box, Layer
from studiobay_activities.media.presets import Canvas
from studiobay_activities.media.regions.placing import Regions


@dataclass(frozen=True)
class Panes:
    project: Project
    canvas: Canvas
    backdrop: str | None = None

    def of(self, name: str, played: Layer, view: View | None = None, reframe: Reframe | None = None) -> Iterator[Layer]:
        """`played` has no media, and says which of the asset's frames are shown when, and how large."""
        asset, reframe = self.project.get(Asset, name), reframe if self.canvas.is_upright else None
        if asset.members:
            yield from self._of_take(TakePicture.of(self.project, name, asset, view), played, reframe)
        elif asset.sound_tracks and not asset.is_video and (self.backdrop or not asset.picture):
            yield self._backdrop(played)
        else:
            yield self._alone(name, asset, played, reframe)

    @cached_property
    def _regions(self) -> Regions:
        return Regions(self.project, self.canvas.rate)

    def _size(self, played: Layer) -> Size:
        return played.box[2:] if played.box else (self.canvas.width, self.canvas.height)

    def _backdrop(self, played: Layer) -> Layer:
        if not self.backdrop:
            return Layer(None, played.start, played.end, None)
        return self._alone(self.backdrop, self.project.get(Asset, self.backdrop), played, None)

    def _alone(self, name: str, asset: Asset, played: Layer, reframe: Reframe | None) -> Layer:
        fit = "fit" if played.box else self._fit(name, asset.is_video and is_screen_name(name), reframe)
        layer = replace(played, media=asset.media, box=None, fit=fit)
        layer = self._regions.on(layer, name, asset, self._size(played), fit, reframe)
        if asset.is_video:
            return layer
        return Layer(asset.media, layer.start, layer.end, None, fit=fit, masks=layer.masks, path=layer.path)

    def _fit(self, name: str, screen: bool, reframe: Reframe | None, asked: Fit | None = None) -> Fit:
        """For a picture that has the frame to itself."""
        if reframe:
            fills = reframe.keep == "box" or (reframe.keep == "face" and self._regions.has_face(name))
            return "crop" if fills else "blur"
        return asked or ("blur" if screen and self.canvas.is_upright else self.canvas.fit)

    def _of_take(self, take: TakePicture, played: Layer, reframe: Reframe | None) -> Iterator[Layer]:
        first, pace = played.source_frame or 0, self.canvas.rate / played.speed
        frames, size = 1 if played.held else played.end - played.start, self._size(played)
        for shot in take.shots(first / pace, (first + frames) / pace):
            opens, closes = (nearest_frame(time, pace) - first for time in (shot.start, shot.end))
            start, end = played.start + opens, played.end if played.held else played.start + closes
            if start == end:
                continue
            if not shot.members:
                yield self._backdrop(replace(played, start=start, end=end, source_frame=first + opens))
                continue
            # A box is a part of one picture, so it says nothing of several.
            kept = reframe if len(shot.members) == 1 or (reframe and reframe.keep == "face") else None
            for member, box, fit in self._arranged(take.view, shot, size, kept):
                speed, delay = played.speed * member.pace, member.offset * member.pace
                layer = Layer(member.media, start, end, first + opens, speed, delay, box, fit, held=played.held)
                yield self._regions.on(layer, member.asset, member, box[2:] if box else size, fit, kept)

    def _arranged(
        self, view: View, shot: Shot, size: Size, reframe: Reframe | None
    ) -> list[tuple[Member, Box | None, Fit]]:
        members, screen = shot.members, any(map(is_screen, shot.members))
        # A cropped screen cannot be read.
        fit = view.fit or ("fit" if screen and self.canvas.fit == "crop" else self.canvas.fit)
        if len(members) == 1:
            asked = view.fit or (None if self.canvas.is_upright else fit)
            return [(members[0], None, self._fit(members[0].asset, screen, reframe, asked))]
        is_narrow = size[0] < size[1] or (size[0] == size[1] and view.layout != "picture_in_picture")
        if len(members) == 2 and (view.layout == "stacked" or (screen and is_narrow)):
            fits = (view.fit or ("blur" if is_screen(member) else "crop") for member in members)
            return list(zip(members, halves(size), fits, strict=True))
        fit = "crop" if reframe and not (screen or view.fit) else fit
        boxes = boxes_of(view, [member.picture for member in members if member.picture], size, fit)
        behind = self._fit("", screen, None, view.fit) if self.canvas.is_upright and screen else fit
        # A box has its picture's own shape, unless it is meant to be filled.
        return [(member, box, "crop" if box else behind) for member, box in zip(members, boxes, strict=True)]
