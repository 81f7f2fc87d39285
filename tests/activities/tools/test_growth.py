"""Ten times the work takes about ten times the steps. They are counted as the times that any cell is named or read."""

from collections import Counter

import pytest

from studiobay.acts.cell import Cell
from tests.support.speech import SpeechStudio


async def many_cuts_in_one_clip(studio, size):
    await studio.recording("a", "so um yes " * size)
    return lambda: studio.cut_text(text="um", occurrence="all")


async def a_cut_in_each_of_many_clips(studio, size):
    await studio.recording("a", "so um yes again " * size)
    await studio.cut_text(text="again", occurrence="all")
    return studio.cut_fillers


async def many_recordings(studio, size):
    for number in range(size):
        studio.imagine(f"take{number}", seconds=1)
    return studio.assemble


@pytest.mark.parametrize("prepared", [many_cuts_in_one_clip, a_cut_in_each_of_many_clips, many_recordings])
async def test_ten_times_the_edits_take_at_most_twelve_times_the_steps(prepared, tmp_path, monkeypatch):
    steps = Counter()

    def counting(method):
        def counted(kind, *args):
            steps[size] += 1
            return method(kind, *args)

        return classmethod(counted)

    for size in (10, 100):
        edit = await prepared(studio := SpeechStudio(tmp_path / str(size)), size)
        with monkeypatch.context() as patch:
            for name in ("key", "from_text"):
                patch.setattr(Cell, name, counting(getattr(Cell, name).__func__))
            await edit()
        assert len(studio.cuts) >= size

    assert 0 < steps[100] <= 12 * steps[10]
