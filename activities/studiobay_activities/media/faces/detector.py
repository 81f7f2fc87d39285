"""The faces in one picture, and how far each one's mouth is open."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter  # type: ignore[import-untyped]
from numpy.typing import NDArray
from PIL import Image

_SIDE = 192
"""Both networks take a square of so many pixels."""
_CELL = 4
"""The detector answers for each cell of so many pixels, with offsets from its middle."""
_ANCHORS = (np.indices((_SIDE // _CELL, _SIDE // _CELL))[::-1].reshape(2, -1).T + 0.5) * _CELL

_LIKELY, _CERTAIN = -0.4, 0.8
"""The detector's logits. Between the two, the mesh must agree that it is a face. It knows no profiles."""
_CLOSE = 0.1
"""Of the picture's longer side. With no face so large, the picture is searched again in parts."""
_MOST_FACES = 8
_MESH_MARGIN = 1.5

# Points of the mesh.
_UPPER_LIP, _LOWER_LIP, _BROW, _UNDER_NOSE = [82, 13, 312], [87, 14, 317], 10, 2

Array = NDArray[np.floating]


@dataclass(frozen=True)
class Face:
    """In pixels."""

    x: float
    y: float
    size: float
    """About from brow to chin, and from ear to ear."""
    mouth: float
    """The gap between the lips, against the face's height. NaN where that cannot be seen."""


@dataclass(frozen=True)
class _Box:
    x: float
    y: float
    size: float
    tilt: float
    logit: float


class Detector:
    def __init__(self, boxes: Path, mesh: Path) -> None:
        self._boxes, self._mesh = _Network(boxes), _Network(mesh)

    def faces(self, picture: Image.Image) -> list[Face]:
        """The largest first."""
        width, height = picture.size
        short, long = sorted(picture.size)
        boxes = self._search(picture, (width - long) // 2, (height - long) // 2, long)
        if long > 1.2 * short and not any(box.size > _CLOSE * long and box.logit > _CERTAIN for box in boxes):
            for along in np.linspace(0, 1, min(4, math.ceil(1.1 * long / short))):
                boxes += self._search(picture, round(along * (width - short)), round(along * (height - short)), short)
        faces = []
        for box in sorted(_distinct(boxes), key=lambda box: -box.size)[:_MOST_FACES]:
            if not math.isnan(mouth := self._mouth(picture, box)) or box.logit > _CERTAIN:
                faces.append(Face(box.x, box.y, box.size, mouth))
        return faces

    def _search(self, picture: Image.Image, left: int, top: int, side: int) -> list[_Box]:
        square = picture.crop((left, top, left + side, top + side)).resize((_SIDE, _SIDE), Image.Resampling.BILINEAR)
        rows, logits = self._boxes(np.asarray(square, np.float32) / 127.5 - 1)
        likely = np.flatnonzero(logits > _LIKELY)
        rows, scale = rows.reshape(len(logits), -1)[likely], side / _SIDE
        # A row is the box's middle and size, and then points, of which the eyes come first.
        middles, sizes = (rows[:, :2] + _ANCHORS[likely]) * scale + (left, top), rows[:, 2:4].mean(axis=1) * scale
        tilts = np.arctan2(rows[:, 7] - rows[:, 5], rows[:, 6] - rows[:, 4])
        return [_Box(*row) for row in np.column_stack([middles, sizes, tilts, logits[likely]]).tolist() if row[2] > 0]

    def _mouth(self, picture: Image.Image, box: _Box) -> float:
        step = box.size * _MESH_MARGIN / _SIDE
        cos, sin, half = step * math.cos(box.tilt), step * math.sin(box.tilt), _SIDE / 2
        upright = (cos, -sin, box.x - half * (cos - sin), sin, cos, box.y - half * (sin + cos))
        square = picture.transform((_SIDE, _SIDE), Image.Transform.AFFINE, upright, Image.Resampling.BILINEAR)
        flat, (logit,) = self._mesh(np.asarray(square, np.float32) / 255)
        points = flat.reshape(-1, 3)
        down = points[_UNDER_NOSE] - points[_BROW]
        gap = (points[_LOWER_LIP] - points[_UPPER_LIP]).mean(axis=0)
        # Brow to nose is about 0.6 of the face, and does not change as the jaw drops.
        return max(0.0, 0.6 * float(gap @ down / (down @ down))) if logit > 0 else math.nan


class _Network:
    def __init__(self, file: Path) -> None:
        self._interpreter = Interpreter(model_content=file.read_bytes(), num_threads=1)
        self._interpreter.allocate_tensors()
        self._input = self._interpreter.get_input_details()[0]["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def __call__(self, picture: Array) -> list[Array]:
        self._interpreter.set_tensor(self._input, picture[np.newaxis])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index).ravel() for index in self._outputs]


def _distinct(boxes: list[_Box]) -> list[_Box]:
    """Neighbouring cells report the same face. Their mean is steadier than the best of them."""
    left, kept = sorted(boxes, key=lambda box: -box.logit), []
    while left:
        best = left[0]
        same = [box for box in left if math.hypot(box.x - best.x, box.y - best.y) < 0.6 * max(box.size, best.size)]
        left = [box for box in left if box not in same]
        weights = [math.exp(box.logit - best.logit) for box in same]
        x, y, size, tilt = np.average([(it.x, it.y, it.size, it.tilt) for it in same], axis=0, weights=weights).tolist()
        kept.append(_Box(x, y, size, tilt, best.logit))
    return kept
