from pathlib import Path

from tests.support.bay import DRAFT, PUBLISH
from tests.support.reversal import SLOW_FRAMES, card


async def test_a_plan_that_only_publishes_makes_a_lost_render_again(open_bay):
    bay = await open_bay()
    file = Path((await bay.edit(SLOW_FRAMES, card("a"), DRAFT)).render.path)
    content = file.read_bytes()
    file.unlink()

    await bay.decide(await bay.run(PUBLISH, expect="waiting"))

    assert [video.read_bytes() for video in bay.published()] == [content]
