"""The operator's rules, on sightings that are made up: no footage and no models."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from pytest import approx

from studiobay.video.clips import Picture
from studiobay_activities.media.faces.blocks import Grid
from studiobay_activities.media.faces.path import PathBuilder
from studiobay_activities.media.faces.shots import shot_changes
from studiobay_activities.media.faces.sightings import COLUMNS, Sightings
from tests.support.faces import cuts, view_at

HALF_CROP = (9 / 16) ** 2 / 2
ALWAYS = ((0, np.inf),)


@dataclass
class Face:
    x: object
    """A number, or a function of the second."""
    y: float = 0.4
    size: float = 0.25
    speaks: tuple = ALWAYS
    seen: tuple = ALWAYS
    fidget: float = 0.006
    lips: bool = True

    def row(self, sample, random):
        second = sample / 6
        x, y = random.normal((self.x(second) if callable(self.x) else self.x, self.y), self.fidget + 0.001)
        mouth = random.uniform(0, 0.07 if within(self.speaks, second) else 0.006) if self.lips else np.nan
        return sample, x, y, self.size, mouth


def within(spans, second):
    return any(start <= second < end for start, end in spans)


def through(*points):
    return lambda second: np.interp(second, *zip(*points, strict=True))


def path_of(seconds, *faces, shots=(), flat=0.05):
    random, changes = np.random.default_rng(1), np.ones(seconds * 30)
    changes[[round(second * 30) for second in shots]] = 30
    rows = [(*it.row(n, random), flat) for n in range(seconds * 6) for it in faces if within(it.seen, n / 6)]
    path = PathBuilder(Grid(Picture(width=1920, height=1080, rate=30), Fraction(seconds)))
    path.add(0, Sightings(np.array(rows).reshape(-1, len(COLUMNS)), changes))
    return path


def places(path):
    return [x for _, x, _ in path.keys]


@pytest.mark.parametrize(
    "x",
    [
        lambda second: 0.4 + 0.05 * np.sin(second * 2.5),
        through((10, 0.4), (10.5, 0.47), (11, 0.47), (11.5, 0.4)),
        through((0, 0.37), (30, 0.43)),
    ],
    ids=["sways", "leans", "settles"],
)
def test_the_view_does_not_move_for_a_speaker_who_stays_in_place(x):
    assert places(path_of(30, Face(x))) == approx([0.4], abs=0.02)


def test_a_walk_is_one_move_that_starts_before_it():
    keys = path_of(30, Face(through((10, 0.2), (16, 0.8)))).keys
    assert [x for _, x, _ in keys] == approx([0.2, 0.8], abs=0.01)
    assert 9000 <= keys[0][0] <= 10_000 and 16_000 <= keys[1][0] <= 17_000


@pytest.mark.parametrize("seed", range(12))
def test_the_whole_face_stays_in_a_vertical_crop_with_no_cut_and_no_sudden_move(seed):
    random, points = np.random.default_rng(seed), [(0, 0.5)]
    while (now := points[-1])[0] < 90:
        to = random.uniform(0.1, 0.9)
        arrives = now[0] + abs(to - now[1]) / random.uniform(0.02, 0.3) + 0.3
        points += [(arrives, to), (arrives + random.choice([0.1, 1, 3, 10]), to)]
    face = Face(through(*points), size=random.uniform(0.1, 0.3), fidget=0.002)
    keys = path_of(90, face).keys
    seconds = np.arange(0, 89.8, 0.1)
    view = np.array([view_at(keys, second)[0] for second in seconds])
    assert abs(view - face.x(seconds)).max() + face.size * 9 / 32 <= HALF_CROP
    assert abs(np.diff(view)).max() / 0.1 < 0.5
    assert len(keys) <= len(points) + 2
    assert all(one[0] < other[0] for one, other in pairwise(keys))


def test_an_hour_of_a_restless_speaker_takes_few_keys():
    random = np.random.default_rng(0)
    shifts = through(*((20 * n + at, x) for n, x in enumerate(random.normal(0.5, 0.06, 180)) for at in (0, 19)))
    assert 50 < len(path_of(3600, Face(lambda second: shifts(second) + 0.02 * np.sin(second))).keys) < 360


def test_the_view_holds_while_the_face_is_lost_and_only_a_long_loss_is_absence():
    path = path_of(60, Face(0.3, seen=[(2, 10), (11, 20), (48, 60)]))
    assert places(path) == approx([0.3], abs=0.01)
    assert path.seen.mean() == approx(0.5, abs=0.01)


def test_a_stray_detection_neither_moves_the_view_nor_is_a_face():
    assert len(path_of(20, Face(lambda second: 0.45 if second == 10 else 0.3)).keys) == 1
    assert not path_of(20, Face(0.8, seen=[(5, 5.3)])).seen.any()


def test_a_shot_with_no_face_is_shown_from_its_middle_but_a_flash_or_a_jump_cut_changes_nothing():
    path = path_of(30, Face(0.3, seen=[(0, 5), (5.2, 20), (25, 30)]), shots=[5, 5.2, 12, 20, 25])
    assert places(path) == approx([0.3, 0.5, 0.5, 0.3], abs=0.01)
    assert cuts(path.keys) == approx([20 - 1 / 60, 25 - 1 / 60], abs=0.001)


def test_turns_are_cuts_and_an_interjection_or_a_pause_is_no_turn():
    host = Face(0.3, size=0.3, speaks=[(0, 10), (15, 16.2), (40, 50)])
    guest = Face(0.7, speaks=[(10, 15), (16.2, 22), (30, 40)])
    path = path_of(50, host, guest)
    assert places(path) == approx([0.3, 0.7, 0.7, 0.3], abs=0.01)
    assert cuts(path.keys) == approx([10, 40], abs=0.5)


@pytest.mark.parametrize(
    "other",
    [
        Face(0.75, size=0.4, speaks=(), fidget=0),
        Face(lambda second: 0.75 + 0.04 * np.sin(second), size=0.4, speaks=()),
        Face(through((11, 1), (17, 0.5)), size=0.3, seen=[(11, 17)]),
        Face(0.75, size=0.1),
    ],
    ids=["a poster", "a poster by hand-held camera", "a passer-by who talks", "someone who talks behind"],
)
def test_nobody_else_takes_the_view_even_while_the_speaker_is_turned_away(other):
    path = path_of(30, Face(0.3, seen=[(0, 10), (18, 30)]), other)
    assert places(path) == approx([0.3], abs=0.01)
    assert path.seen.mean() == approx(22 / 30, abs=0.01)


def test_a_speaker_in_profile_is_preferred_to_a_poster():
    assert places(path_of(10, Face(0.3, lips=False), Face(0.7, size=0.6, speaks=(), fidget=0))) == approx(
        [0.3], abs=0.01
    )


@pytest.mark.parametrize(
    ("x", "y", "size", "flat", "is_inset"),
    [
        (0.9, 0.85, 0.1, 0.05, True),
        (0.1, 0.12, 0.1, 0.05, True),
        (0.88, 0.5, 0.1, 0.7, True),
        (0.15, 0.3, 0.1, 0.05, False),
        (0.5, 0.4, 0.1, 0.7, False),
        (0.85, 0.4, 0.25, 0.7, False),
    ],
)
def test_an_inset_is_small_and_in_a_corner_or_at_the_edge_of_a_screen(x, y, size, flat, is_inset):
    assert path_of(10, Face(x, y, size), flat=flat).seen.mean() == (not is_inset)


def test_the_corner_of_a_calls_gallery_is_no_inset():
    path = path_of(10, Face(0.5, 0.5, 0.12, speaks=()), Face(0.84, 0.83, 0.12))
    assert places(path) == approx([0.84], abs=0.01)


@pytest.mark.parametrize(
    ("changes", "found"),
    [
        ([0] * 20 + [29] + [11, 12, 12, 0] * 5, [20]),
        ([1] * 20 + [40, 40] + [1] * 20, [20, 21]),
        ([0] * 20 + [12] * 20, []),
        ([0, 0, 0, 0, 9] * 10, []),
    ],
    ids=["into a moving shot", "a flash", "a pan", "repeated frames"],
)
def test_a_shot_changes_where_one_frame_stands_out(changes, found):
    assert shot_changes(np.array(changes, float), 12) == found
