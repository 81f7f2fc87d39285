"""Under Temporal: lost workers and a lost store use up no try."""

import asyncio

import pytest

from studiobay import Plugin
from tests.governance.kit import Announce
from tests.support import trouble
from tests.support.bay import eventually, step
from tests.support.crashing import workers_of
from tests.support.reversal import Pin, card, pin
from tests.support.trouble import tries

pytestmark = pytest.mark.slow


async def test_a_death_uses_up_no_try_and_what_runs_at_most_once_is_not_run_again(open_bay, tmp_path):
    async def lane(tool, script):
        bay, tally = await open_bay(trouble.SETTINGS, worker=False), str(tmp_path / f"{tool}{len(script)}")
        async with workers_of(bay, restarting=True):
            status = await bay.run(step(tool, tally=tally, script=script) | {"timeout_s": 60})
            if status.gates:
                status = await bay.decide(status)
            return status.state, status.unresolved, tries(tally)

    assert await asyncio.gather(
        lane("mail", ["dies", "works"]),
        lane("lookup", ["dies", "raises", "works"]),
        lane("lookup", ["raises", "dies", "raises", "works"]),
    ) == [("waiting", (1,), 1), ("completed", (), 3), ("failed", (), 3)]


async def outage_of(run):
    async def look():
        status = await run.status()
        return status.outage and status

    return await eventually(look)


async def test_a_run_its_undo_and_a_command_say_that_they_wait_for_the_database(open_bay, postgres):
    plugin = Plugin(tools=[tool := Pin(), Announce()])
    bay = await open_bay(f'database_url = "{postgres.new_database()}"', plugin=plugin)
    tool.acting.close(), tool.undoing.close()

    async def outage_at(hold):
        await hold.reached.wait()
        postgres.kill()
        try:
            hold.open()
            status = await outage_of(run)
            assert "database is out of reach" in status.note
            return status.state
        finally:
            await asyncio.to_thread(postgres.start)

    run = await bay.start(pin() | {"retries": 0}, step("announce"))
    assert await outage_at(tool.acting) == "running"
    waiting = await run.wait()
    assert (waiting.outage, waiting.note) == (None, "")

    postgres.kill()
    try:
        assert (await outage_of(run)).gates == waiting.gates
        heard = asyncio.Queue()
        reading = asyncio.create_task(type(bay.client)(bay.temporal, on_wait=heard.put_nowait).log("p"))
        assert "database" in (await heard.get()).outage
    finally:
        await asyncio.to_thread(postgres.start)
    assert len(await reading) == 1

    await run.decide(waiting.gates[0], "reject", by="editor")
    assert await outage_at(tool.undoing) == "compensating"
    assert ((await run.result()).state, tool.calls) == ("rejected", ["run", "undo"])


async def test_a_step_waits_for_media_in_s3(open_bay, seaweed, s3_url):
    bay = await open_bay(f'media_url = "{s3_url}"')
    src = bay.footage()

    seaweed.kill()
    try:
        run = await bay.start(card("z"), step("ingest", src=src) | {"retries": 0})
        assert "media store is out of reach" in (await outage_of(run)).note
    finally:
        await asyncio.to_thread(seaweed.start)

    assert (await run.result()).state == "completed"
