"""What was seen in a run of frames. Every frame is compared with the last, and one in a few is a *sample* for faces."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]

COLUMNS = SAMPLE, X, Y, SIZE, MOUTH, FLAT = range(6)
"""Of a table of faces: the sample's number; the face's middle, as shares of the frame; its size, as a share of the
frame's height; the gap between its lips, or NaN; and the share of that frame that is flat colour."""

THUMBNAIL = (32, 18)
"""The size at which frames are compared."""


@dataclass(frozen=True)
class Sightings:
    faces: Numbers
    """In the order of their samples."""
    changes: Numbers
    """For each frame, its mean difference from the one before, out of 255."""

    def save(self, file: Path) -> None:
        np.savez(file, faces=self.faces, changes=self.changes)

    @staticmethod
    def load(files: Sequence[Path]) -> "Sightings":
        """Of blocks that follow each other."""
        faces, changes = [], []
        for file in files:
            with np.load(file) as block:
                faces.append(block["faces"])
                changes.append(block["changes"])
        return Sightings(np.concatenate(faces), np.concatenate(changes))
