"""The tutorial's commands run as they are printed."""

import re
from pathlib import Path

import feedparser
import numpy as np
import pytest

from tests.support import footage
from tests.support.bay import clean_environment, command
from tests.support.interviews import real_interview
from tests.support.speech_models import tiny_whisper
from tests.test_docs import blocks, commands

pytestmark = pytest.mark.slow

PAGE = Path(__file__).parents[2] / "docs" / "tutorial.md"


def part(heading, folder):
    [text] = re.findall(rf"^## {heading}\n(.*?)^## ", PAGE.read_text(), re.MULTILINE | re.DOTALL)
    (page := folder / "part.md").write_text(text)
    return page


async def follow(page, folder):
    """Gives what each command printed."""
    printed = []
    for words in commands(page):
        ran = await command(*words, env=clean_environment(STUDIOBAY_HOME=str(folder / "home")), cwd=folder)
        assert ran.code == 0, (words, ran.err)
        printed.append(ran.out)
    return printed


async def test_a_lesson(tmp_path):
    page, home = part("A weekly lesson", tmp_path), tmp_path / "home"
    footage.talk(tmp_path / "take.mp4", 12, speaking=((0, 5), (7, 12)))
    (tmp_path / "polish.yaml").write_text(*blocks(page, "yaml"))

    assert "Still live" in (await follow(page, tmp_path))[-1]

    [published] = (home / "published").rglob("*.mp4")
    assert published.read_bytes() == (home / "exports" / "week1.mp4").read_bytes()


async def test_an_interview(tmp_path):
    page, home = part("An interview", tmp_path), tmp_path / "home"
    real_interview(tmp_path)
    for name, plan in zip(("interview", "release"), blocks(page, "yaml"), strict=True):
        (tmp_path / f"{name}.yaml").write_text(plan)
    home.mkdir()
    (home / "studiobay.toml").write_text(f'[speech]\nmodel = "{tiny_whisper()}"\n\n{blocks(page, "toml")[0]}')

    printed = await follow(page, tmp_path)

    assert "[cut: " in printed[-4]
    transcript = (home / "exports" / "show1.txt").read_text()
    assert re.findall(r"(Host|Guest):", transcript)[0] == "Host"
    assert "Guest:" in transcript
    [video], [sound] = (home / "published").rglob("*.mp4"), (home / "podcast").glob("*.mp3")
    [episode] = feedparser.parse(home / "podcast" / "feed.xml").entries
    assert episode.enclosures[0].href.endswith(sound.name)
    assert [footage.loudness(file)[0] for file in (video, sound)] == pytest.approx([-16, -16], abs=0.5)
    changes = np.abs(np.diff(footage.frames(video), axis=0)).mean(axis=(1, 2, 3))
    assert np.count_nonzero(changes > 40) >= 4
