"""Renumbering changes a number, and no other bit."""

import random
import re

import pytest

from studiobay_activities.media.mp4.bits import Malformed
from studiobay_activities.media.mp4.h264 import PPS, SPS, ParameterSets, Sequence, nal_units
from studiobay_activities.media.mp4.joined_stream import MOST_SETS, JoinedStream

HIGH = "010110" + "0"


def code(number):
    return "0" * ((number + 1).bit_length() - 1) + f"{number + 1:b}"


def unit(bits):
    plain = int((bits + "1").ljust(-(-(len(bits) + 1) // 8) * 8, "0"), 2).to_bytes(len(bits) // 8 + 1)
    return re.sub(rb"\0\0(?=[\0-\3])", b"\0\0\3", plain)


def sps(number, level):
    return unit(f"{0x67:08b}{100:08b}{0:08b}{level:08b}" + code(number) + HIGH + code(0) + code(2) + "10111" + "0" * 30)


def pps(number, of):
    return unit(f"{0x68:08b}" + code(number) + code(of) + "101")


def framed(*units):
    return b"".join(len(one).to_bytes(4) + one for one in units)


@pytest.mark.parametrize("own", [0, 1, 2, 5, 9, 15, 40])
def test_a_slice_is_as_if_its_encoder_had_used_the_new_number(own):
    chance, sets = random.Random(own), [ParameterSets((sps(0, level), pps(own, 0))) for level in range(MOST_SETS + 1)]
    stream = JoinedStream(sets)
    sequences, pictures = map(stream.sets.of_kind, (SPS, PPS))
    in_sequences = [next(n for n in range(32) if sps(n, level) == it) for level, it in enumerate(sequences)]
    new = [next(n for n in range(256) if pps(n, of) == it) for of, it in zip(in_sequences, pictures, strict=True)]
    assert len(set(in_sequences)) == len(set(new)) == len(sets)
    for _ in range(500):
        encoder = chance.randrange(len(sets))
        head = f"{0x41:08b}" + code(chance.choice([0, 127, 8191, 32000])) + code(chance.randrange(10))
        # Mostly zeros, so that escape sequences come and go.
        rest = "".join(chance.choices("01", [12, 1], k=chance.randrange(200)))
        [frame] = stream.frames([(sets[encoder], framed(unit(head + code(own) + rest)))])
        assert frame == framed(unit(head + code(new[encoder]) + rest))


def test_no_idr_frame_has_the_number_of_the_one_before():
    def idr(number):
        return framed(unit(f"{0x65:08b}" + code(0) + code(7) + code(0) + "0000" + code(number) + "1100"))

    sets = ParameterSets((sps(0, 40), pps(0, 0)))
    frames = JoinedStream([sets]).frames((sets, idr(number)) for number in (0, 0, 0, 1, 1))
    assert list(frames) == [idr(number) for number in (15, 16, 0, 2, 1)]


SCALING_LISTS = "1" + "1" + code(1) * 16 + "0" * 5 + "1" + code(16) + "0"
"""One of 4×4 in full, and one of 8×8 that ends at its first step, of −8."""


@pytest.mark.parametrize(
    "order", [code(0) + code(5), code(1) + "0" + code(3) + code(4) + code(2) + code(6) * 2, code(2)]
)
@pytest.mark.parametrize(("profile", "own"), [(77, ""), (100, HIGH), (100, "010110" + SCALING_LISTS)])
def test_the_number_of_references_is_found_after_whatever_comes_before_it(profile, own, order):
    header = unit(f"{0x67:08b}{profile:08b}{0:08b}{40:08b}" + code(0) + own + code(4) + order + code(11) + "0111")
    assert Sequence.of(header) == Sequence(is_common=True, references=11, frame_number_bits=8)


@pytest.mark.parametrize("packet", [bytes(20), b"\0\0\0\x09\x41short", b"\0\0\0\1\xc1", b"\0\0\0\1\x41\0"])
def test_a_packet_whose_units_do_not_add_up_is_malformed(packet):
    with pytest.raises(Malformed):
        list(nal_units(packet))
