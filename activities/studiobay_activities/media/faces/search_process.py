"""Searches one block's decoded frames. As a process of its own it takes a core, and ends at once when cancelled."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from studiobay_activities.media.faces.detector import Detector
from studiobay_activities.media.faces.sightings import COLUMNS, THUMBNAIL, Numbers, Sightings


def _faces(detector: Detector, samples: Path, size: tuple[int, int], number: int) -> Iterator[tuple[float, ...]]:
    width, height = size
    with samples.open("rb") as file:
        while content := file.read(width * height * 3):
            picture = Image.frombytes("RGB", size, content)
            for face in detector.faces(picture):
                yield number, face.x / width, face.y / height, face.size / height, face.mouth, _flat(picture)
            number += 1


def _flat(picture: Image.Image) -> float:
    """A screen has wide areas of exactly one colour. Light falls off across even a bare wall."""
    green = np.asarray(picture.getchannel("G"))[::2, ::2]
    here = green[:-8, :-8]
    return float(np.mean((here == green[8:, :-8]) & (here == green[:-8, 8:])))


def _changes(thumbnails: Path) -> Numbers:
    frames = np.fromfile(thumbnails, np.uint8).reshape(-1, THUMBNAIL[0] * THUMBNAIL[1] * 3).astype(np.int16)
    return np.asarray(np.abs(np.diff(frames, axis=0, prepend=frames[:1])).mean(axis=1))


def main() -> None:
    boxes, mesh, samples, thumbnails, to = map(Path, sys.argv[1:6])
    width, height, first_sample, lead = map(int, sys.argv[6:])
    faces = list(_faces(Detector(boxes, mesh), samples, (width, height), first_sample))
    Sightings(np.array(faces, float).reshape(-1, len(COLUMNS)), _changes(thumbnails)[lead:]).save(to)


if __name__ == "__main__":
    main()
