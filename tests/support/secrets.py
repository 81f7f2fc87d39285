"""Footage with something to hide. Only that has colour, and its average has none, so a bare frame is plain."""

import numpy as np

from tests.support import footage

BOX = [0.25, 0.2, 0.5, 0.6]
SIZE = "320x180"
FAITHFUL = (*footage.GOP, "-qp", 4)
"""Or else the source's own encoder spreads colour beyond the box."""
_INSIDE = "between(X/W,0.25,0.749)*between(Y/H,0.2,0.799)"
_COLOURED = 60
"""The spread between a pixel's channels: about 250 where the secret shows, and under 25 where it is blurred."""


def secret(first=0, last=10**6, around="128"):
    """A lavfi picture: grey, but for magenta and green stripes in `BOX` on those frames."""
    stripes = f"128+{_INSIDE}*between(N,{first},{last})*if(lt(mod(X*320/W,20),10),90,-90)"
    return f"color,format=yuv444p,geq=lum='{around}':cb='{stripes}':cr='{stripes}'"


def with_secret(path, seconds=2, first=0, last=10**6, then="", **traits):
    picture = ",".join(filter(None, (secret(first, last), then)))
    return footage.video(path, seconds, **{"size": SIZE, "picture": picture, "options": FAITHFUL} | traits)


def secret_still(path, then="null"):
    return footage.converted(with_secret(path.with_suffix(".mp4"), 0.1), path, "-vf", then, "-frames:v", 1)


def bare_frames(path):
    """Their numbers. A frame that shows a quarter of the secret through a fade counts."""
    frames = footage.frames(path, 320, 180)
    return np.flatnonzero(np.ptp(frames, axis=3).max(axis=(1, 2)) > _COLOURED).tolist()
