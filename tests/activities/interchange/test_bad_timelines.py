"""Each is refused in words that say what is wrong, and changes nothing."""

import gzip
import json

import pytest

from studiobay.base.problems import Refusal
from studiobay_activities.interchange.reading.limits import LARGEST_BYTES, MOST_ELEMENTS
from tests.support.editors import SUFFIXES, edl, fcpxml, import_text, recording, without, written

CLIP = '<asset-clip ref="talk" start="36000s" duration="1s"/>'
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


def compound(id, inside):
    return f'<media id="{id}"><sequence><spine>{inside}</spine></sequence></media>'


def use(id):
    return f'<ref-clip ref="{id}" duration="1s"/>'


def xmeml(clip, base=25):
    file = "<file id='f'><pathurl>file:///talk.mov</pathurl></file>"
    media = f"<media><video><track><clipitem>{clip}{file}</clipitem></track></video></media>"
    return f"<xmeml><sequence id='s'><rate><timebase>{base}</timebase></rate>{media}</sequence></xmeml>"


def span(start=0, end=25):
    return f"<start>{start}</start><end>{end}</end><in>0</in><out>25</out>"


BAD = {
    "entities": (f'<!DOCTYPE fcpxml [<!ENTITY e0 "ha">{LAUGHS}]><fcpxml>&e12;</fcpxml>', "XML entities"),
    "outside entity": ('<!DOCTYPE xmeml [<!ENTITY x SYSTEM "notes.txt">]><xmeml>&x;</xmeml>', "XML entities"),
    "outside DTD": ('<!DOCTYPE xmeml SYSTEM "notes.txt"><xmeml>&x;</xmeml>', "XML entities"),
    "deep XML": ("<xmeml>" + "<a>" * 100_000, "more than 100 deep"),
    "wide XML": ("<xmeml>" + "<a/>" * MOST_ELEMENTS, "more than 1,000,000 elements"),
    "deep JSON": ('{"OTIO_SCHEMA": "Timeline.1", "a":' + "[" * 100_000, "more than 100 deep"),
    "doubling": (
        fcpxml(use(30), compound(0, CLIP) + "".join(compound(n + 1, use(n) * 2) for n in range(30))),
        "nests clips too deeply",
    ),
    "multiplying": (
        fcpxml(use(8), compound(0, CLIP) + "".join(compound(n + 1, use(n) * 20) for n in range(8))),
        "more than 100,000 clips",
    ),
    "padded": (
        fcpxml(use(0) * 1000, compound(0, CLIP.replace("/>", f">{'<note/>' * 10_000}</asset-clip>"))),
        "over 200 MB with its nested clips",
    ),
    "in itself": (fcpxml(use(0), compound(0, use(0))), "or in themselves"),
    "sequence in itself": (xmeml(f"{span()}<sequence id='s'/>"), "or in themselves"),
    "wrong root": ("<html><body/></html>", "is not a timeline"),
    "project file": (gzip.compress(b"<PremiereData/>"), "not its project file"),
    "empty": ("", "is empty"),
    "other JSON": ('{"steps": []}', "is not a timeline"),
    "cut short": (fcpxml(CLIP)[:-30], "not well-formed XML"),
    "unknown encoding": ('<?xml version="1.0" encoding="x"?><xmeml/>', "not well-formed XML"),
    "no timeline": ("<fcpxml><library/></fcpxml>", "holds no timeline"),
    "no clips": (fcpxml(""), "has no clip that plays"),
    "no resource": (fcpxml(CLIP.replace("talk", "r9")), "not among its resources"),
    "over zero": (fcpxml(CLIP.replace("1s", "1/0s")), "`1/0s` for the `duration`"),
    "huge number": (fcpxml(CLIP.replace("1s", "1e999999999s")), "for the `duration`"),
    "years long": (fcpxml(f'<gap duration="1e9s"/>{CLIP}'), "is longer than"),
    "past the end": (fcpxml(CLIP.replace("1s", "90s")), "up to 1:30 of talk.mov, which is 1:00 long"),
    "not a number": (xmeml(span(end="NaN")), "`NaN` for <end>"),
    "no rate": (xmeml(span(), base=0), "frame rate of 0"),
    "huge rate": (xmeml(span(), base=10**9), "frames a second"),
    "no transition": (xmeml(span(start=-1)), "no transition there"),
    "other timecode": (edl("02:00:00:00 02:00:01:00 00:00:00:00 00:00:01:00"), "timecode starts at 10:00:00:00"),
    "other rate": (edl("10:00:00:00 10:00:01:29 00:00:00:00 00:00:01:29"), "no timecode at 25 frames"),
    "backward": (edl("10:00:00:00 10:00:01:00 00:00:09:00 00:00:01:00"), "ends before it starts"),
    "broken event": (edl("10:00:00:00 10:00:01:00 00:00:00:00"), "cannot be read, at line 2"),
    "unknown schema": (json.dumps({"OTIO_SCHEMA": "Timeline.99"}), "not valid OpenTimelineIO"),
    "wrong type": (json.dumps({"OTIO_SCHEMA": "Timeline.1", "tracks": 3}), "not valid OpenTimelineIO"),
}


@pytest.fixture
async def studio(studio):
    recording(studio, "/talk.mov", 60, 25, "10:00:00:00")
    await studio.place_clip(asset="talk", start=2, end=12)
    return studio


@pytest.mark.parametrize("fault", BAD)
async def test_a_broken_or_hostile_file(studio, fault):
    before, (text, words) = dict(studio.cells), BAD[fault]
    with pytest.raises(Refusal, match=f"cut.xml .*{words}"):
        await import_text(studio, text)
    assert studio.cells == before


async def test_a_huge_file_is_not_copied_into_the_store(studio, tmp_path):
    with (tmp_path / "huge.xml").open("wb") as file:
        file.truncate(LARGEST_BYTES + 1)
    with pytest.raises(Refusal, match="is over 50 MB"):
        await studio.import_cut(src="huge.xml")
    assert not list(tmp_path.glob("media/**/*.xml"))


async def test_a_file_outside_the_media_roots(studio, tmp_path_factory):
    (file := tmp_path_factory.mktemp("elsewhere") / "cut.fcpxml").write_text(fcpxml(CLIP))
    with pytest.raises(Refusal, match="media_roots"):
        await studio.import_cut(src=str(file))


@pytest.mark.parametrize("suffix", SUFFIXES)
async def test_missing_media_is_named_and_another_asset_can_stand_for_it(studio, tmp_path, suffix):
    # That there is a file at the path makes no difference: only the project's assets are used.
    (file := tmp_path / "guest.mov").write_bytes(b"")
    recording(studio, str(file), 60, 25)
    await studio.place_clip(asset="guest", end=5)
    text = (await written(studio, suffix, "original")).text
    without(studio, "clip", "asset")
    recording(studio, "/proxy.mov", 60, 25)
    with pytest.raises(Refusal) as refusal:
        await import_text(studio, text)
    assert {it.message for it in refusal.value.problems} == {
        f"The timeline uses {path}, which is not in the project." for path in ("/talk.mov", file)
    }
    recording(studio, "/talk.mov", 60, 25, "10:00:00:00")
    await import_text(studio, text, assets={"guest.mov": "proxy"})
    assert studio.cuts == [("talk", 2, 12), ("proxy", 0, 5)]
