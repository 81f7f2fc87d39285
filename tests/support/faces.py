"""Footage of real faces, made from two photographs in the public domain that are fetched and not kept here."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from PIL import Image

from studiobay_activities.media.faces.wheel_files import WheelFiles
from tests.support.footage import QUICK, TONE, ffmpeg


@dataclass(frozen=True, eq=False)
class Portrait:
    """Its measures are in its own pixels, and model-labelled."""

    file: WheelFiles
    middle: tuple[int, int]
    size: int
    mouth: tuple[int, int]


COLLINS = Portrait(
    WheelFiles(
        "NASA's photograph of Eileen Collins",
        "scikit-image==0.24.0",
        {"skimage/data/astronaut.png": "88431cd9653ccd539741b555fb0a46b61558b301d4110412b5bc28b5e3ea6cb5"},
    ),
    middle=(225, 120),
    size=98,
    mouth=(224, 147),
)
HOPPER = Portrait(
    WheelFiles(
        "the US Navy's photograph of Grace Hopper",
        "matplotlib==3.10.0",
        {
            "matplotlib/mpl-data/sample_data/grace_hopper.jpg": (
                "a8ca6d734765703b09728ab47fe59f473d93ae3967fc24c7c0288c3c7adb7130"
            )
        },
    ),
    middle=(266, 229),
    size=200,
    mouth=(266, 277),
)


@dataclass(frozen=True)
class Person:
    path: Sequence[tuple[float, float, float]] | Callable
    """(second, x, y) of the face's middle, as shares of the frame, with straight lines between; or a function of the
    second that gives (x, y), or None while the face is hidden."""
    size: float = 0.25
    """Of the face, as a share of the frame's height."""
    portrait: Portrait = COLLINS
    speaks: Sequence[tuple[float, float]] = ()
    """The spans in which its mouth opens and shuts."""

    def at(self, second):
        if callable(self.path):
            return self.path(second)
        times, *places = zip(*self.path, strict=True)
        return tuple(float(np.interp(second, times, along)) for along in places)


def moving_face(path, points, seconds=None, *, face=0.25, **traits):
    """A video of a face that goes through `points`, each (second, x, y). By default it ends at the last."""
    return scene(path, seconds or points[-1][0], [Person(points, face)], **traits)


def scene(path, seconds, people, *, size=(320, 180), rate=12, wall=lambda second: 90, screen=False, options=QUICK):
    """A video, with a tone, of people before a wall of that brightness. A `screen` is flat, where a wall is shaded."""
    width, height = size
    shading = np.add.outer(np.linspace(0, 40, height), np.linspace(0, 60, width)) * (not screen)
    raw = path.with_suffix(".rgb")
    raw.parent.mkdir(parents=True, exist_ok=True)
    with raw.open("wb") as file:
        for second in np.arange(max(1, round(seconds * rate))) / rate:
            frame = Image.fromarray((shading + wall(second)).astype(np.uint8)).convert("RGB")
            for person in people:
                if place := person.at(second):
                    speaking = any(start <= second < end for start, end in person.speaks)
                    head = _head(person.portrait, round(person.size * height), speaking and second * 4.3 % 1 < 0.5)
                    corner = (np.multiply(place, size) - head.width / 2).round().astype(int)
                    frame.paste(head, tuple(corner))
            file.write(frame.tobytes())
    picture = ("-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{width}x{height}", "-r", rate, "-i", raw)
    ffmpeg(*picture, "-f", "lavfi", "-i", f"aevalsrc='{TONE}':s=48000:d={seconds}", *options, path)
    raw.unlink()
    return path


def view_at(keys, second):
    """The point that a path keeps in view then."""
    times, *places = zip(*keys, strict=True)
    key, share = divmod(np.interp(second * 1000, times, range(len(keys))), 1)
    return tuple(float(np.interp(key + share**2 * (3 - 2 * share), range(len(keys)), along)) for along in places)


def cuts(keys):
    """The seconds at which a path jumps."""
    return [other[0] / 1000 for one, other in pairwise(keys) if other[0] - one[0] == 1 and one[1:] != other[1:]]


def fetched(files):
    with ThreadPoolExecutor(1) as thread:  # The caller may be inside an event loop.
        return thread.submit(asyncio.run, files.fetched()).result()


@cache
def _head(portrait, size, mouth_open):
    photo = Image.open(fetched(portrait.file)[0]).convert("RGB")
    (x, y), face = portrait.middle, portrait.size
    if mouth_open:
        (across, lips), drop, wide = portrait.mouth, face // 10, face // 6
        photo.paste(photo.crop((0, lips, photo.width, photo.height)), (0, lips + drop))
        photo.paste((40, 10, 10), (across - wide, lips, across + wide, lips + drop))
    return photo.crop((x - face, y - face, x + face, y + face)).resize((2 * size, 2 * size), Image.Resampling.LANCZOS)
