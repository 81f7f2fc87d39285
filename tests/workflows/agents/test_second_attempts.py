"""A request in words that is sent again, or with a corrected recording."""

from tests.governance.kit import told
from tests.support.bay import step
from tests.support.models import answer

CARD = step("add_title_card", text="Welcome", seconds=1)


async def test_the_producer_is_asked_once_for_one_request_and_is_shown_no_episode_that_is_replaced(bay, model, source):
    async def episode():
        return [clip.asset for clip in (await bay.client.show("p")).clips]

    model.script(producer=[answer(steps=[step("assemble"), CARD])] * 2)
    request, corrected = {"request": "Add a welcome"}, [bay.footage("v2.mp4", 1, rate=5)]

    for _ in range(2):
        await bay.edit(sources=[source(bay)], **request)
    assert "--replace" in told(await bay.run(sources=corrected, **request, expect="refused"))
    assert (await episode(), len(model.requests)) == (["a", ""], 1)

    await bay.edit(sources=corrected, existing="replace", **request)
    await bay.edit(sources=corrected, **request)
    assert (await episode(), len(model.requests), model.requests[1].facts["assets"]) == (["v2", ""], 2, {})
