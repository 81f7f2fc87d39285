"""Timelines that another program wrote."""

import json
import shutil
import subprocess

import pytest

from studiobay.video.timeline import Timeline
from tests.support import footage
from tests.support.recordings import recording

pytestmark = pytest.mark.skipif(not shutil.which("auto-editor"), reason="auto-editor is not installed")


def auto_editor(file, name, kind):
    command = ["auto-editor", file, "--no-open", "--progress", "none", "--output", out := file.with_name(name)]
    subprocess.run([*command, "--export", kind], check=True, capture_output=True)
    return out


def real_speech(folder):
    shutil.copy(recording("example.mp4"), file := folder / "example.mp4")
    return file


def ntsc_with_timecode(folder):
    """It opens with sound, since auto-editor's FCPXML leaves out where the first clip starts."""
    options = (*footage.QUICK, "-timecode", "10:00:00;00")
    return footage.talk(folder / "Día 1.mov", 10, ((0, 2), (4, 5.5), (8, 9)), rate="30000/1001", options=options)


@pytest.mark.parametrize("make", [real_speech, ntsc_with_timecode])
async def test_both_of_its_xml_formats_give_the_cuts_that_it_chose(studio, tmp_path, make):
    await studio.ingest(src=(file := make(tmp_path)).name)
    clips = json.loads(auto_editor(file, "cut.json", "json").read_text())["timeline"]["v"][0]
    # Its JSON counts every clip but the first from frame 1.
    chosen = [(clip["offset"] - bool(clip["start"]), clip["dur"]) for clip in clips]
    assert len(chosen) >= 3

    # In FCPXML it writes each clip one frame longer than it chose.
    for name, kind, longer in ("cut.xml", "premiere", 0), ("cut.fcpxml", "final-cut-pro", 1):
        done = await studio.import_cut(src=auto_editor(file, name, kind).name)
        layout = Timeline(studio.project).layout()
        assert [(it.source_frame, it.frames - longer) for it in layout] == chosen, kind
        assert (done.result["not_carried"], any(it.clip.muted for it in layout)) == ([], False)
