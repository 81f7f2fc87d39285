"""Text as libass draws it, before any encoder."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from studiobay_activities.media.lettering.ass_script import script
from studiobay_activities.media.lettering.design import Design
from studiobay_activities.media.lettering.items import TextItem
from studiobay_activities.media.lettering.places import Places
from studiobay_activities.media.lettering.stacking import arranged
from studiobay_activities.media.lettering.typeface import fonts_in
from studiobay_activities.media.presets import Canvas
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


CANVAS = Canvas(640, 360, Fraction(1), "fit")


def script_of(items, canvas=CANVAS):
    return script(arranged(items, Design(Places.on(canvas), canvas.look, {})), canvas)


def frames_of(folder, items, canvas=CANVAS, background="black"):
    """BT.709 frames, as an array of frame, row, column and RGB."""
    (file := folder / "a.ass").write_text(script_of(items, canvas), encoding="utf-8")
    seconds = float(max(item.end for item in items) / canvas.rate)
    graph = (
        f"color={background}:{canvas.width}x{canvas.height}:{canvas.rate}:d={seconds},format=yuv444p,"
        f"setparams=colorspace=bt709:range=tv,ass={file}:shaping=complex:fontsdir={folder / fonts_in(folder)},"
        "scale=in_color_matrix=bt709,format=rgb24"
    )
    raw = footage.ffmpeg("-f", "lavfi", "-i", graph, "-f", "rawvideo", "-")
    return np.frombuffer(raw, np.uint8).reshape(-1, canvas.height, canvas.width, 3).astype(np.int16)


def drawn(folder, *texts, style="card", background="black"):
    """A frame of 640 by 360 for each text."""
    items = [TextItem(text, "", style, frame, frame + 1) for frame, text in enumerate(texts)]
    return frames_of(folder, items, background=background)


def near(frames, colour, within=12):
    return np.abs(frames - np.array(colour)).max(axis=-1) <= within
