"""The largest picture that can be used."""

import re

from studiobay.base.problems import Refusal

LARGEST_SIDE = 16384
MOST_PIXELS = 260_000_000
"""Just under what ffmpeg can hold in one frame."""


def refuse_if_too_large(name: str, width: int, height: int) -> None:
    if max(width, height) > LARGEST_SIDE or width * height > MOST_PIXELS:
        raise Refusal(
            f"{name} is too large, at {width:,}×{height:,} pixels.",
            f"Scale it down to at most {LARGEST_SIDE:,} a side, and {MOST_PIXELS // 10**6} million in all.",
        )


def size_turned_down(log: str) -> tuple[int, int]:
    """ffmpeg gives the size of a picture that it cannot hold only in its log. Zeros if there was none."""
    size = re.search(r"Picture size (\d+)x(\d+) is invalid", log)
    return (int(size[1]), int(size[2])) if size else (0, 0)
