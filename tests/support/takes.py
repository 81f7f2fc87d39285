"""A short interview, and ways to see and hear what a take makes of it."""

from itertools import groupby

import numpy as np

from tests.support import footage
from tests.support.interviews import Recorder, in_turn, voices

TURNS = in_turn(24, every=4)
"""The host from 0.5 to 3.5, 8.5 and 16.5; the guest from 4.5, 12.5 and 20.5."""
TALK = voices(24, *TURNS)
HOST, GUEST = Recorder((0, -18)), Recorder((-38, -20), start=1.5, noise=-65)
NEAR_HOST, NEAR_GUEST = Recorder((-4, -8), start=2, noise=-25), Recorder((-8, -4), end=22, noise=-25)
COLOURS = {"red": (255, 0, 0), "blue": (0, 0, 255), "lime": (0, 255, 0), "black": (0, 0, 0), "plain": (22, 26, 34)}


def colour(pixel):
    return min(COLOURS, key=lambda name: np.abs(pixel - COLOURS[name]).sum())


def shots(file, row=9, column=16):
    """The colour there, with the second from which it is shown."""
    colours = [colour(frame[row, column]) for frame in footage.frames(file)]
    return [(name, next(frames)[0] / 25) for name, frames in groupby(enumerate(colours), key=lambda it: it[1])]


def level(wave, start, end):
    return 10 * np.log10(np.square(wave[round(start * 48_000) : round(end * 48_000)]).mean())


def gains(file):
    """By how much each turn is louder than it was said."""
    heard, said = footage.samples(file), np.repeat(TALK.sum(axis=0), 3)
    return [level(heard, *turn) - level(said, *turn) for turns in TURNS for turn in turns]
