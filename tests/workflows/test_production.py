"""The main job: recordings in, an approved episode out, or everything undone."""

import hashlib

from tests.support import footage
from tests.support.bay import DRAFT, PUBLISH, step


def episode(bay):
    return [step("ingest", src=bay.footage()), step("assemble"), DRAFT]


async def test_a_yes_publishes_the_bytes_that_were_shown_once(bay):
    waiting = await bay.run(sources=[bay.footage(seconds=6, make=footage.talk)], expect="waiting")
    assert [gate.id for gate in waiting.gates] == ["s4_publish"]
    assert waiting.render.seconds < 5.5
    assert bay.published() == []

    done = await bay.decide(waiting)

    assert done.state == "completed"
    assert [hashlib.sha256(file.read_bytes()).hexdigest() for file in bay.published()] == [waiting.render.sha256]
    assert [publication.url for publication in done.publications] == [bay.published()[0].as_uri()]
    assert (await bay.client.verify_audit("p", head=done.audit_head)).state == "completed"


async def test_a_no_undoes_the_run_and_redo_brings_it_back(bay):
    await bay.edit(step("ingest", src=bay.footage("old.mp4")))
    before = await bay.digest()
    waiting = await bay.run(*episode(bay), step("export", to="cut.mp4"), PUBLISH, expect="waiting")
    cut = await bay.digest()

    rejected = await bay.decide(waiting, "reject")

    assert rejected.state == "rejected"
    assert f"redo p --run {rejected.run}" in rejected.note
    assert await bay.digest() == before
    assert not (bay.home / "exports" / "cut.mp4").exists()
    assert bay.published() == []

    await bay.client.redo("p", run=rejected.run)
    assert await bay.digest() == cut
    assert (bay.home / "exports" / "cut.mp4").exists()
