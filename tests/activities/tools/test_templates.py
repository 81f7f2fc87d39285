"""The built-in templates, from the command line to the published file."""

import pytest

from tests.support import footage

pytestmark = pytest.mark.slow

SPEAKING = footage.bursts([(0, 0.3), (1.7, 2)])


@pytest.mark.parametrize(
    ("template", "size"), [("lesson", (1280, 720)), ("podcast", (1280, 720)), ("short", (1080, 1920))]
)
async def test_a_template_publishes_the_recordings_without_their_silences(bay, tmp_path, template, size):
    if template == "podcast":
        files = footage.sound(tmp_path / "a.wav", 2, SPEAKING), footage.still(tmp_path / "art.png", "red")
    else:
        files = (footage.video(tmp_path / "a.mp4", 2, picture="color=red", sound=SPEAKING),)

    ran = await bay.cli("run", *files, "--template", template, "--yes", "--json")

    assert ran.json["state"] == "completed", ran
    [episode] = bay.published()
    video = footage.streams(episode)["video"]
    assert (video["width"], video["height"]) == size
    assert float(video["duration"]) == pytest.approx(1, abs=0.07)
    edge = footage.frames(episode, 16, 16)[-1, :, 0]
    assert edge[8] == pytest.approx((255, 0, 0), abs=8)
    assert (edge[0, 0] < 200) == (template == "short"), "with no face, it is fitted over a dimmed copy"
