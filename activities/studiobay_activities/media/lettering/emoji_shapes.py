"""An emoji as shapes of one colour each, which is all that libass can draw."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from fontTools.misc.transform import Identity, Transform
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib.tables._g_l_y_f import Glyph
from fontTools.ttLib.tables.otTables import CompositeMode, PaintFormat
from fontTools.ttLib.tables.ttProgram import Program
from numpy.typing import NDArray

from studiobay_activities.media.lettering.emoji_font import ADVANCE, READING, font, paints, symbols

Floats = NDArray[np.float64]

_RINGS = np.sqrt([0.1, 0.3, 0.5, 0.7, 0.9])
"""Copies of an outline at these scales each stand for a fifth of its area."""


@dataclass(frozen=True)
class Shape:
    outline: Glyph
    colour: Floats | None
    """Red, green and blue, from 0 to 1. None is the colour of the words around it."""
    opacity: float


def shapes(emoji: str) -> list[Shape]:
    """From the lowest to the topmost."""
    paint = paints().get(emoji)
    with READING:
        return list(_shapes(paint, Identity)) if paint else [_as_text(symbols()[emoji])]


def _as_text(symbol: Any) -> Shape:
    symbol.draw(Cu2QuPen(pen := TTGlyphPen(None), max_err=1))
    outline = pen.glyph()
    outline.coordinates.translate(((ADVANCE - symbol.width) // 2, 0))
    return Shape(outline, None, 1)


def _shapes(paint: Any, transform: Transform) -> Iterator[Shape]:
    if paint.Format == PaintFormat.PaintGlyph:
        outline = Glyph()
        points, outline.endPtsOfContours, outline.flags = font()["glyf"][paint.Glyph].getCoordinates(font()["glyf"])
        if points:
            fill = _fill(paint.Paint, np.array(points.array).reshape(-1, 2))
            points = points.copy()
            points.transform((transform[0:2], transform[2:4]))
            points.translate(transform[4:6])
            points.toInt()
            outline.coordinates, outline.numberOfContours = points, len(outline.endPtsOfContours)
            outline.program = Program()
            outline.program.fromBytecode(b"")
            yield Shape(outline, fill[:3], fill[3])
    elif paint.Format != PaintFormat.PaintComposite:
        for child in paint.getChildren(font()["COLR"].table):
            yield from _shapes(child, transform.transform(paint.getTransform()))
    elif paint.CompositeMode == CompositeMode.SRC_IN:  # The font does this to make a group translucent,
        opacity = _rgba(paint.BackdropPaint)[3]
        yield from (replace(one, opacity=one.opacity * opacity) for one in _shapes(paint.SourcePaint, transform))
    else:  # and this to shade the folds of a flag.
        yield from _shapes(paint.BackdropPaint, transform)


def _fill(paint: Any, outline: Floats) -> Floats:
    """A gradient gives its median colour inside the outline."""
    if paint.Format == PaintFormat.PaintSolid:
        return _rgba(paint)
    if paint.Format not in (PaintFormat.PaintLinearGradient, PaintFormat.PaintRadialGradient):
        return _fill(paint.Paint, np.array(paint.getTransform().inverse().transformPoints(outline.tolist())))
    centre = outline.mean(axis=0)
    x, y = (centre + (outline - centre) * _RINGS[:, None, None]).reshape(-1, 2).T
    if paint.Format == PaintFormat.PaintRadialGradient:
        along, length = np.hypot(x - paint.x1, y - paint.y1) - paint.r0, paint.r1 - paint.r0
    else:
        # The colour is the same all along the line from the first point to the third.
        across_x, across_y = paint.y2 - paint.y0, paint.x0 - paint.x2
        along = (x - paint.x0) * across_x + (y - paint.y0) * across_y
        length = (paint.x1 - paint.x0) * across_x + (paint.y1 - paint.y0) * across_y
    stops = sorted(paint.ColorLine.ColorStop, key=lambda stop: stop.StopOffset)
    offsets, channels = [stop.StopOffset for stop in stops], np.array([_rgba(stop) for stop in stops]).T
    middle = np.median(along) / (length or 1)
    return np.array([np.interp(middle, offsets, channel) for channel in channels])


def _rgba(solid: Any) -> Floats:
    colour = font()["CPAL"].palettes[0][solid.PaletteIndex]
    return np.array([part / 255 for part in (colour.red, colour.green, colour.blue, colour.alpha * solid.Alpha)])
