"""An episode of several encoders' frames plays and seeks across its joins, in decoders that share no code."""

import base64
from dataclasses import dataclass
from pathlib import Path

import pytest

from studiobay_activities.media.presets import SIZES
from tests.support import footage
from tests.support.copying import X264, copied, cut, output, pictures, recording
from tests.support.fetch import current_ffmpeg
from tests.support.recordings import recording as real
from tests.support.studio import Studio

pytestmark = pytest.mark.slow

SPANS = ((10, 71), (85, 120), (29, 31))

SHOWN = """async ([content, rate, frames]) => {
  const video = Object.assign(document.body.appendChild(document.createElement("video")), { muted: true });
  const context = new OffscreenCanvas(120, 4).getContext("2d", { willReadFrequently: true });
  const next = (event) => new Promise((done, fail) => {
    video.addEventListener(event, done, { once: true });
    video.onerror = () => fail(new Error(video.error.message));
  });
  const shown = () => {
    const frame = new VideoFrame(video), place = Math.round((frame.timestamp * rate) / 1e6);
    context.drawImage(frame, 0, 0, 120, 4);
    frame.close();
    const row = context.getImageData(0, 0, 120, 1).data;
    return [place, [...Array(12).keys()].reduce((sum, bit) => sum + (row[40 * bit + 21] > 128) * 2 ** bit, 0)];
  };
  video.src = URL.createObjectURL(new Blob([Uint8Array.from(atob(content), (c) => c.charCodeAt(0))]));
  await next("loadeddata");
  const played = [], sought = [];
  const note = () => { played.push(shown()); watching = video.requestVideoFrameCallback(note); };
  let watching = video.requestVideoFrameCallback(note);
  await Promise.all([next("ended"), video.play()]);
  video.cancelVideoFrameCallback(watching);
  const decoded = video.getVideoPlaybackQuality().totalVideoFrames;
  for (const frame of frames) {
    video.currentTime = (frame + 0.5) / rate;
    await next("seeked");
    for (let tries = 0; shown()[0] !== frame && tries < 600; tries++) await new Promise(requestAnimationFrame);
    sought.push(shown());
  }
  return { played, sought, decoded };
}"""


@dataclass
class Episode:
    file: Path
    numbers: list
    joins: list
    """The frames before and after each keyframe."""


OPENH264 = ("-c:v", "libopenh264", "-g", 30, "-b:v", "2M")
EPISODES = {
    "B-frames": (
        "720p",
        {"high.mp4": (*X264, "-preset", "fast", "-refs", 4), "main.mkv": (*X264, "-profile:v", "main", "-slices", 3)},
        {"open.mp4": (*X264, "-x264-params", "open-gop=1:b-adapt=0"), "unlike.mp4": (*X264, "-b-pyramid", "none")},
    ),
    "no B-frames": ("720p", {"cisco.mp4": OPENH264, "high.mov": (*X264, "-bf", 0, "-refs", 1)}, {}),
    "a draft": ("draft", {"main.mp4": (*X264, "-profile:v", "main", "-b-pyramid", "none")}, {}),
}
"""A preset, the recordings that are copied from, and others."""


@pytest.fixture(scope="module", params=EPISODES)
async def episode(request, tmp_path_factory):
    folder, (preset, alike, others) = tmp_path_factory.mktemp("episode"), EPISODES[request.param]
    sources = [
        recording(folder / name, size=SIZES[preset], first=1000 * n, encoder=encoder, program=current_ffmpeg())
        for n, (name, encoder) in enumerate((alike | others).items())
    ]
    await (studio := Studio(folder)).bring(*sources)
    numbers = []
    for span in SPANS:
        for n, source in enumerate(sources):
            numbers += [1000 * n + number for number in await cut(studio, source.stem, span)]
    file = await studio.watch(preset=preset, audio="aac")
    assert {number // 1000 for number in copied(file, *sources)} == set(range(len(alike)))
    keyframes = output("ffmpeg", "-skip_frame", "nokey", "-i", file, "-an", "-f", "framecrc", "-").stdout.splitlines()
    starts = [int(line.split(b",")[2]) for line in keyframes if not line.startswith(b"#")]
    return Episode(file, numbers, sorted({frame for start in starts[1:] for frame in (start - 1, start)}))


@pytest.fixture(params=["the ffmpeg on PATH", "a current ffmpeg"])
def program(request):
    return "ffmpeg" if "PATH" in request.param else current_ffmpeg()


def test_ffmpeg_plays_and_seeks_with_no_warning(episode, program):
    assert footage.frame_numbers(episode.file) == episode.numbers
    whole = pictures(episode.file)
    assert pictures(episode.file, "-err_detect", "+explode+bitstream", program=program) == whole
    for frame in episode.joins[::5]:
        seeking = ("-ss", f"{(frame - 0.25) / 30:.4f}", "-t", 0.3)
        assert pictures(episode.file, *seeking, program=program)[:3] == whole[frame : frame + 3]


def test_openh264_shows_every_frame_in_its_place(episode):
    """Its B-frames differ a little from ffmpeg's in any file, so the pictures themselves cannot be compared."""
    decoded = episode.file.parent / "decoded.nut"
    decoding = ("-c:v", "libopenh264", "-i", episode.file, "-an", "-vf", "setpts=N/30/TB,scale=160:90")
    assert not output(current_ffmpeg(), *decoding, "-fps_mode", "passthrough", "-c:v", "rawvideo", decoded).stderr
    assert footage.frame_numbers(decoded) == episode.numbers


async def test_chromium_plays_and_seeks(episode, open_tab):
    sought = episode.joins[1::2] + episode.joins[::-2][1:]
    seen = await (await open_tab()).evaluate(SHOWN, [base64.b64encode(episode.file.read_bytes()).decode(), 30, sought])
    assert seen["decoded"] == len(episode.numbers)
    assert seen["played"]
    assert all(episode.numbers[place] == number for place, number in seen["played"])
    assert seen["sought"] == [[frame, episode.numbers[frame]] for frame in sought]


async def test_a_real_recording_from_another_encoder(studio, program):
    await studio.bring(source := real("example.mp4"))
    wanted = await cut(studio, "example", (100, 250), (301, 420))
    own, played = pictures(source), pictures(await studio.watch(preset="720p"), program=program)
    same = sum(own[number] == picture for number, picture in zip(wanted, played, strict=True))
    assert same == round(studio.rendered.result["seconds_copied"] * 30) > 150
