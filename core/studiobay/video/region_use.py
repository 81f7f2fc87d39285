"""Where in the episode a stretch of a source's file is seen."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction

from studiobay.acts.project import Project
from studiobay.base.times import LONGEST_SECONDS
from studiobay.video.anchors import Placement
from studiobay.video.clips import Asset
from studiobay.video.intervals import Interval, IntervalIndex, joined
from studiobay.video.regions import OnRegion
from studiobay.video.timeline import Timeline
from studiobay.video.visuals import Backdrop


class RegionUse:
    """It reads the timeline once, for any number of regions."""

    def __init__(self, project: Project) -> None:
        self._assets = project.all(Asset)
        self._layout = Timeline(project).layout()
        self._overlays = Placement(project).overlays
        self._backdrop = project.find(Backdrop)
        clips = defaultdict(list)
        for placed in self._layout:
            clips[placed.clip.asset].append((placed.clip.start, placed.clip.end, placed))
        self._clips = {name: IntervalIndex(rows) for name, rows in clips.items()}

    def times_shown(self, region: OnRegion) -> list[Interval]:
        """A take counts as showing all its videos, and a backdrop as being seen throughout."""
        stretches = {name: list(_within(asset, region)) for name, asset in self._assets.items()}
        found = [
            (placed.episode_time(max(start, placed.clip.start)), placed.episode_time(min(end, placed.clip.end)))
            for name, clips in self._clips.items()
            for start, end in stretches.get(name, ())
            for placed in clips.overlapping(start, end)
        ]
        for overlay, spans in self._overlays.values():
            for start, end in stretches[overlay.asset]:
                for span in spans:
                    first, last = (time - overlay.start - span.into for time in (start, end))
                    if span.speed:
                        opens, closes = span.start + first / span.speed, span.start + last / span.speed
                        found.append((max(span.start, opens), min(span.end, closes)))
                    elif first <= 0 <= last:
                        found.append((span.start, span.end))
        if self._layout and self._backdrop and stretches.get(self._backdrop.asset):
            found.append((Fraction(0), self._layout[-1].ends))
        return list(joined((start, end) for start, end in found if start < end))


def has_file(asset: Asset, region: OnRegion) -> bool:
    return any(_within(asset, region))


def _within(asset: Asset, region: OnRegion) -> Iterator[Interval]:
    """In the asset's own time."""
    start, end = region.start, region.end or Fraction(LONGEST_SECONDS)
    if not asset.members and asset.media.sha256 == region.sha256:
        yield start, end
    for member in asset.members:
        if member.media.sha256 == region.sha256:
            yield member.offset + start / member.pace, min(member.ends, member.offset + end / member.pace)
