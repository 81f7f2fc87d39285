"""The layers that show a stretch of an asset: one for a recording, and for a take one for each member of each shot."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from studiobay.acts.project import Project
from studiobay.base.times import nearest_frame
from studiobay.video.clips import Asset, View
from studiobay.video.recorders import is_screen
from studiobay.video.takes import TakePicture
from studiobay_activities.media.boxes import Size, boxes_of
from studiobay_activities.media.layers import Layer
from studiobay_activities.media.presets import Canvas


@dataclass(frozen=True)
class Panes:
    project: Project
    canvas: Canvas
    backdrop: Asset | None = None

    def of(self, name: str, played: Layer, view: View | None = None) -> Iterator[Layer]:
        """`played` has no media, and says which of the asset's frames are shown when, and how large."""
        asset, plain = self.project.get(Asset, name), Layer(None, played.start, played.end, None)
        if asset.members:
            yield from self._of_take(TakePicture.of(self.project, name, asset, view), played)
        elif asset.is_video:
            yield replace(played, media=asset.media, box=None)
        else:
            shown = self.backdrop if self.backdrop and asset.sound_tracks else asset
            yield replace(plain, media=shown.media if shown.picture else None)

    def _of_take(self, take: TakePicture, played: Layer) -> Iterator[Layer]:
        first, pace = played.source_frame or 0, self.canvas.rate / played.speed
        frames = 1 if played.held else played.end - played.start
        size: Size = played.box[2:] if played.box else (self.canvas.width, self.canvas.height)
        for shot in take.shots(first / pace, (first + frames) / pace):
            opens, closes = (nearest_frame(time, pace) - first for time in (shot.start, shot.end))
            start, end = played.start + opens, played.end if played.held else played.start + closes
            if start == end:
                continue
            if not shot.members:
                yield Layer(self.backdrop.media if self.backdrop else None, start, end, None)
                continue
            # A cropped screen cannot be read.
            fit = take.view.fit or ("fit" if any(map(is_screen, shot.members)) else self.canvas.fit)
            pictures = [member.picture for member in shot.members if member.picture]
            for member, box in zip(shot.members, boxes_of(take.view, pictures, size, fit), strict=True):
                speed, delay = played.speed * member.pace, member.offset * member.pace
                # A box has its picture's own shape, unless it is meant to be filled.
                yield Layer(
                    member.media, start, end, first + opens, speed, delay, box, "crop" if box else fit, held=played.held
                )
