from fractions import Fraction

import pytest

from studiobay.base.media import MediaRef
from studiobay.video.clips import Asset, Member, Picture, View
from studiobay.video.recorders import cameras_of_speakers
from studiobay.video.speakers import switches, with_speakers
from studiobay.video.take_sound import TakeSound
from studiobay.video.takes import Switches, TakePicture
from studiobay.video.transcript import Word

FILE = MediaRef(sha256="0" * 64)
PICTURE = Picture(width=16, height=9, rate=25)


def exact(spans):
    return [(Fraction(str(start)), Fraction(str(end))) for start, end in spans]


def shown(**turns):
    return [(float(at), name) for at, name in switches({it: exact(turns[it]) for it in turns}, Fraction(3, 2))]


def take(*videos, microphones=(), **traits):
    members = [Member(asset=it, media=FILE, seconds=60, picture=PICTURE, **traits.get(it, {})) for it in videos]
    members += [Member(asset=name, media=FILE, seconds=60) for name in microphones]
    return Asset(media=FILE, seconds=60, members=members)


def test_the_picture_changes_just_before_the_next_speaker_but_never_while_the_last_still_speaks():
    assert shown(a=[(3, 6), (12.1, 15)], b=[(8, 12)]) == [(0, "a"), (7.7, "b"), (12, "a")]


def test_a_cough_a_short_answer_and_talking_at_once_leave_the_picture_where_it_is():
    assert shown(a=[(0, 5), (7, 20)], b=[(2, 2.5), (5.5, 6.5), (9, 14)]) == [(0, "a")]


def test_one_who_breaks_in_is_shown_once_the_other_gives_way():
    assert shown(a=[(0, 10), (12, 12.4)], b=[(8, 11), (11.5, 16)]) == [(0, "a"), (10, "b")]


def test_a_word_goes_with_its_sentence_unless_only_the_other_speaks_then():
    times = {"So": 0, "we": 2, "start.": 2.9, "Yes": 3.3, "do": 4, "and": 5, "no.": 8}
    words = [Word(*exact([(at, at + 0.3)])[0], f" {text}") for text, at in times.items()]
    turns = {"a": exact([(0, 2.85), (4, 4.2), (8, 9)]), "b": exact([(3, 6)])}
    assert "".join(word.speaker for word in with_speakers(words, turns)) == "aaabbba"


def test_a_shot_that_a_cut_leaves_only_frames_of_goes_to_its_neighbour():
    cuts = Switches(cameras=("a", "b"), cuts=((0, 0), (10_000, 1), (20_000, 0)))
    picture = TakePicture(take("a", "b"), View(layout="speaker"), cuts)

    def shots(start, end):
        return [(float(it.start), it.members[0].asset) for it in picture.shots(*exact([(start, end)])[0])]

    assert shots(9, 21) == [(9, "a"), (10, "b"), (20, "a")]
    assert shots(9.8, 20.2) == [(9.8, "b")]
    assert shots(9.9, 10.2) == [(9.9, "b")]


@pytest.mark.parametrize(
    ("videos", "microphones", "nearest", "expected", "assumed"),
    [
        (("GuestCam", "host_cam"), ("host-mic", "guest mic"), {}, ["host_cam", "GuestCam"], False),
        (("cam1", "cam2"), ("mic1", "mic2"), {"mic1": "cam2", "mic2": "cam1"}, ["cam2", "cam1"], False),
        (("cam1", "cam2"), ("mic1", "mic2"), {"mic2": "cam1"}, ["cam2", "cam1"], False),
        (("Screen Recording", "cam1", "cam2"), ("mic1", "mic2"), {}, ["cam1", "cam2"], True),
    ],
)
def test_a_speakers_camera_is_known_by_name_or_sound_or_else_assumed(videos, microphones, nearest, expected, assumed):
    asset = take(*videos, microphones=microphones)
    turns = {name: [] for name in microphones}
    sound = TakeSound(members=asset.members, turns=turns, plays_during={}, nearest_cameras=nearest)
    cameras, by_order = cameras_of_speakers(asset, sound, {})
    assert (list(cameras.values()), bool(by_order)) == (expected, assumed)
