"""Text as libass draws it, before any encoder."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from studiobay_activities.media.lettering.ass_script import script
from studiobay_activities.media.lettering.typeface import fonts_in
from studiobay_activities.media.presets import Canvas
from studiobay_activities.media.video_layout import TextItem
from tests.support import footage


class Extent(NamedTuple):
    top: int
    bottom: int
    left: int
    right: int

    @property
    def width(self):
        return self.right - self.left

    @property
    def height(self):
        return self.bottom - self.top


def extent(mask):
    rows, columns = np.nonzero(mask)
    return Extent(rows.min(), rows.max() + 1, columns.min(), columns.max() + 1)


def drawn(folder, *texts, style="card", background="black"):
    """A BT.709 frame of 640 by 360 for each text, as an array of frame, row, column and RGB."""
    lines = [TextItem(text, "", style, frame, frame + 1) for frame, text in enumerate(texts)]
    (file := folder / "a.ass").write_text(script(lines, Canvas(640, 360, Fraction(1), "fit")), encoding="utf-8")
    graph = (
        f"color={background}:640x360:1:d={len(texts)},format=yuv444p,setparams=colorspace=bt709:range=tv,"
        f"ass={file}:shaping=complex:fontsdir={folder / fonts_in(folder)},scale=in_color_matrix=bt709,format=rgb24"
    )
    raw = footage.ffmpeg("-f", "lavfi", "-i", graph, "-f", "rawvideo", "-")
    return np.frombuffer(raw, np.uint8).reshape(-1, 360, 640, 3).astype(int)
