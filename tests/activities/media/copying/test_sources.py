"""Which recordings are copied from, and what is said of the others."""

import pytest

from studiobay_activities.media.copying import sources
from tests.support import footage
from tests.support.copying import X264, copied, cut, output, packets, recording
from tests.support.edit_lists import with_edits

SPANS = ((10, 70), (80, 120))
WHOLE_GROUPS = {*range(30, 60), *range(90, 120)}

COPIED = {
    "no B-frames.mp4": ("-profile:v", "baseline"),
    "a pyramid of B-frames.mp4": ("-preset", "medium", "-refs", 9, "-bf", 8, "-x264-params", "b-adapt=0"),
    "slices.mov": ("-profile:v", "main", "-coder", "cavlc", "-slices", 4),
    "a padded constant rate.mkv": (
        "-x264-params",
        "nal-hrd=cbr:bitrate=4000:vbv-maxrate=4000:vbv-bufsize=4000:qpmin=24",
    ),
    "headers between its frames.mp4": ("-x264-params", "repeat-headers=1:aud=1:sps-id=3"),
    "fragments.mp4": ("-movflags", "frag_keyframe+delay_moov"),
    "times before zero.mp4": ("-movflags", "negative_cts_offsets"),
    "a transport stream.ts": ("-an",),
}


@pytest.mark.parametrize("name", COPIED)
async def test_these_are_copied(studio, tmp_path, name):
    source = recording(tmp_path / f"a.{name.rpartition('.')[2]}", 4, *COPIED[name])
    await studio.bring(source)
    wanted = await cut(studio, "a", *SPANS)
    render = await studio.watch()
    assert footage.frame_numbers(render) == wanted
    assert set(copied(render, source)) >= WHOLE_GROUPS, studio.rendered.summary


ENCODED = {
    "is HEVC, not H.264": {"encoder": ("-c:v", "libx265", "-preset", "ultrafast", "-x265-params", "log-level=0")},
    "is 320×180, not 640×360": {"size": (320, 180)},
    "is interlaced": {"encoder": (*X264, "-flags", "+ildct"), "then": "setfield=tff"},
    "has pixels that are not square": {"then": "scale=480:360"},
    "is yuv420p10le, not 8-bit 4:2:0": {"then": "format=yuv420p10le"},
    "is yuv444p, not 8-bit 4:2:0": {"then": "format=yuv444p"},
    "has the colour matrix bt601, not bt709": {"then": "setparams=colorspace=smpte170m"},
    "has the colour transfer iec61966-2-1, not bt709": {"then": "setparams=color_trc=iec61966-2-1"},
    "is in full range": {"then": "setparams=range=pc"},
    "is in a profile (lossless)": {"encoder": (*X264, "-qp", 0), "then": "drawbox=t=fill"},
    "is in a profile (level 6.2)": {"encoder": (*X264, "-level", "6.2")},
    "is in a profile (fields allowed)": {"encoder": (*X264, "-x264-params", "fake-interlaced=1")},
    "would swell the file": {"encoder": (*X264, "-qp", 4), "then": "noise=alls=8:allf=t"},
    "has a variable frame rate": {"then": r"select='mod(n+1\,7)'", "encoder": (*X264, "-fps_mode", "vfr")},
    "has open groups of pictures": {"encoder": (*X264, "-x264-params", "open-gop=1:b-adapt=0")},
}


@pytest.mark.parametrize("reason", ENCODED)
async def test_these_are_encoded_and_the_summary_says_why(studio, tmp_path, reason):
    await studio.bring(recording(tmp_path / "a.mp4", 2, **ENCODED[reason]))
    await studio.set_format(rate=30)
    await cut(studio, "a", (10, 60))
    render = await studio.watch()
    assert studio.rendered.result["seconds_copied"] == 0
    assert f"because a {reason.partition(' (')[0]}" in studio.rendered.summary
    assert render.read_bytes() == (await studio.watch(crf=28)).read_bytes()


async def test_of_two_recordings_only_the_one_at_another_rate_is_encoded(studio, tmp_path):
    a, b = recording(tmp_path / "a.mp4", 2), recording(tmp_path / "b.mp4", 1, rate=60, first=1000)
    await studio.bring(a, b)
    await studio.assemble()
    assert copied(await studio.watch(), a, b) == list(range(60))
    assert studio.rendered.result["not_copied"] == ["0:01 because b has 60 frames a second, not 30"]


async def test_of_two_that_need_other_room_in_a_decoder_the_one_that_gives_more_is_copied(studio, tmp_path):
    a, b = recording(tmp_path / "a.mp4", 1), recording(tmp_path / "b.mp4", 2, "-bf", 0, first=1000)
    await studio.bring(a, b)
    await studio.assemble()
    assert copied(await studio.watch(), a, b) == list(range(1000, 1060))
    assert studio.rendered.result["not_copied"] == [
        "0:01 because a has 4 reference frames and B-frames (what is copied has 1 reference frame and no B-frames)"
    ]


@pytest.mark.parametrize("late", [0.515, 0.548])
async def test_frames_that_come_midway_between_the_episodes_do_not_judder(studio, tmp_path, late):
    plain = recording(tmp_path / "plain.mkv", 2)
    streams = ("-itsoffset", late, "-i", plain, "-i", plain, "-map", "0:v", "-map", "1:a", "-c", "copy")
    output("ffmpeg", *streams, source := tmp_path / "a.mkv")
    await studio.bring(source)
    await studio.assemble()
    for settings in ({"crf": 28}, {}):
        numbers = footage.frame_numbers(render := await studio.watch(**settings))
        assert numbers[numbers.index(1) :][:58] == list(range(1, 59))
    assert len(set(copied(render, source))) >= 58
    assert "because a is held still" in studio.rendered.summary


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts"])
async def test_with_intra_refresh_a_clip_shows_its_own_frames(studio, tmp_path, suffix):
    refreshing = ("-an", "-tune", "zerolatency", "-x264-params", "intra-refresh=1")
    await studio.bring(recording(tmp_path / f"a{suffix}", 4, *refreshing))
    wanted = await cut(studio, "a", (65, 85))
    assert footage.frame_numbers(await studio.watch()) == wanted


async def test_a_phones_rate_of_a_little_over_30_is_copied(studio, tmp_path):
    source = recording(tmp_path / "a.mp4", 2, rate="30.02")
    await studio.bring(source)
    await studio.set_format(rate=30)
    await cut(studio, "a", (0, 60))
    assert copied(await studio.watch(), source) == list(range(60))


async def test_one_dropped_frame_costs_only_the_rest_of_its_group(studio, tmp_path):
    source = recording(tmp_path / "a.mp4", 4, "-fps_mode", "vfr", then=r"select='not(eq(n\,50))'")
    await studio.bring(source)
    await studio.assemble()
    render = await studio.watch()
    assert footage.frame_numbers(render) == [*range(50), 49, *range(51, 120)]
    assert set(copied(render, source)) >= {*range(45), *range(61, 120)}


async def test_one_that_is_stored_upside_down_is_encoded(studio, tmp_path):
    await studio.bring(footage.turned(recording(tmp_path / "b.mp4", 1), tmp_path / "a.mp4", 180))
    await studio.assemble()
    await studio.watch()
    assert studio.rendered.result["not_copied"] == ["0:01 because a is stored rotated, mirrored or uncropped"]


async def test_one_whose_copied_frames_would_differ_fails_its_trial(studio, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "_unfit", lambda *_: None)
    await studio.bring(footage.turned(recording(tmp_path / "b.mp4", 1), tmp_path / "a.mp4", 180))
    await studio.assemble()
    await studio.watch()
    assert studio.rendered.result["not_copied"] == ["0:01 because a did not play across a join when that was tried"]


async def test_one_with_a_broken_packet_is_encoded(studio, tmp_path):
    source = recording(tmp_path / "a.mp4", 4)
    packet = packets(source)[100]
    source.write_bytes(source.read_bytes().replace(packet, b"\x7f" + packet[1:]))
    await studio.bring(source)
    await studio.assemble()
    assert copied(await studio.watch(), source) == []
    assert "a has damaged frames" in studio.rendered.summary


async def test_one_whose_encoder_changes_part_way_is_encoded(studio, tmp_path):
    halves = [recording(tmp_path / f"{n}.h264", 1, "-an", "-bf", 0, "-crf", 20 + n, first=n) for n in (0, 30)]
    (tmp_path / "a.h264").write_bytes(b"".join(half.read_bytes() for half in halves))
    output("ffmpeg", "-r", 30, "-i", tmp_path / "a.h264", "-c", "copy", tmp_path / "a.mp4")
    await studio.bring(tmp_path / "a.mp4")
    await studio.assemble()
    assert footage.frame_numbers(await studio.watch()) == list(range(60))
    assert "changes its encoder's settings part-way" in studio.rendered.summary


@pytest.mark.parametrize("spans", [[(15, 99)], [(66, 120), (0, 45)]])
async def test_an_edit_list_is_followed_and_nothing_that_it_hides_is_copied(studio, tmp_path, spans):
    source = recording(tmp_path / "a.mp4", 4)
    own, wanted = packets(source), [number for span in spans for number in range(*span)]
    whole = tmp_path / "whole.mp4"
    whole.write_bytes(source.read_bytes())
    await studio.bring(with_edits(source, [(start / 30, (end - start) / 30, 1) for start, end in spans]))
    await studio.assemble()
    render = await studio.watch()
    assert footage.frame_numbers(render) == wanted
    assert len(copied(render, whole)) >= 60
    assert {number for number, packet in enumerate(own) if packet[-40:] in render.read_bytes()} <= set(wanted)


async def test_recordings_of_several_encoders_share_an_episode_and_its_render_can_be_cut_again(studio, tmp_path):
    a, b = recording(tmp_path / "a.mp4", 4), recording(tmp_path / "b.mp4", 4, *COPIED["slices.mov"], first=1000)
    await studio.bring(a, b)
    wanted = await cut(studio, "a", SPANS[0]) + [1000 + n for n in await cut(studio, "b", *SPANS)]
    wanted += await cut(studio, "a", SPANS[1])
    first = await studio.watch()
    assert footage.frame_numbers(first) == wanted
    assert set(copied(first, a, b)) >= WHOLE_GROUPS | {1000 + n for n in WHOLE_GROUPS}

    (again := tmp_path / "again.mp4").write_bytes(first.read_bytes())
    await studio.bring(again)
    wanted += [wanted[n] for n in await cut(studio, "again", (5, 200))]
    assert footage.frame_numbers(second := await studio.watch()) == wanted
    assert copied(second, again)[-170:] == wanted[-170:]
