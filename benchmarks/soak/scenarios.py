"""What projects do during the soak. Each asserts what must hold of it, whatever else befalls the worker meanwhile."""

import asyncio
import hashlib
import random
from dataclasses import dataclass

from sqlalchemy import func, select

from studiobay.acts.journal import STANDING
from studiobay.base.problems import Refusal
from studiobay_engine.store import gates
from studiobay_engine.store.outages import waiting_out
from studiobay_engine.store.schema import audit
from tests.support.bay import DRAFT, PUBLISH, step
from tests.support.reversal import SLOW_FRAMES, card, export, files_under, put, trim
from tests.support.trouble import tries

LAST_WEEK = b"last week"


@dataclass
class Scenarios:
    bay: object
    store: object

    async def episode(self, project, script):
        """A run, a decision, and some ways back. The same `script` always makes the same choices, and outcome."""
        draw, studio, approves = random.Random(script), self.bay.client, script % 2
        edits = [trim("a", 1), trim("b", 2), step("move_clip", clip="b", before="a")]
        edits = draw.sample([*edits, step("set_speed", clip="a", speed=2)], 2)
        run = await self._start(project, card("a"), card("b"), *edits)
        await run.decide(await self._gate_of(run), "approve" if approves else "reject", by="editor")
        answers = [await run.result()]
        if approves:
            answers.append(await studio.walkback(project, str(draw.randint(1, 4)), yes=True))
            answers.append(await studio.undo(project))
        else:
            answers.append(await studio.redo(project, run=project))
            answers.append(await studio.undo(project, steps=draw.randint(1, 3)))
        view = await studio.show(project)
        return {
            "answers": [answer.state for answer in answers],
            "content": (view.revision, view.digest, view.render and view.render.sha256),
            "journal": await self.bay.states(project),
            "audit": [record.event for record in await studio.audit(project)],
            "exports": self._exports(project),
            "published": self._published(project),
            "publications": len(view.publications),
        }

    async def time_out(self, project, draw):
        tally = str(self.bay.home / f"{project}.tally")
        tool, script = draw.choice(["chore", "lookup", "mail"]), draw.choice([["hangs"], ["hangs", "works"]])
        overrunning = step(tool, tally=tally, script=script) | {"timeout_s": 1, "retries": 1}
        run = await self.bay.start(card("a"), overrunning, project=project, id=project)
        if tool == "mail":
            await run.decide(await self._gate_of(run), "approve", by="editor")
            while not (unresolved := (await run.wait()).unresolved):
                await asyncio.sleep(1)
            await self.bay.client.resolve(project, *unresolved, "live" if tries(tally) else "absent", by="editor")
        ended = await run.result()
        if tool == "mail":
            assert (tries(tally), ended.state) in ((1, "completed"), (0, "failed")), (tries(tally), ended)
        elif "works" in script:
            assert ended.state == "completed", ended
        else:
            assert (ended.state, "took longer" in str(ended.problems), tries(tally) >= 2) == ("failed", True, True), (
                ended
            )
            assert not await self._standing(project)

    async def cancel(self, project, draw):
        """After some of its commits, or at its gate."""
        run = await self._start(project, card(project), trim(project, 2))
        due = draw.randint(1, 11)
        await self._until(lambda db: db.scalar(select(func.count()).where(audit.c.project == project)) >= due)
        await run.cancel()
        ended = await run.result()
        assert ended.state == "cancelled", ended
        assert (await self._standing(project), self._published(project)) == ([], [])
        assert self._exports(project) == {"cut.mp4": LAST_WEEK}

    async def damage(self, project, draw):
        """While its gate is open, a file that it needs goes bad or is lost: its render, or what its export replaced."""
        old = f"{project} {LAST_WEEK}".encode()
        run = await self._start(project, card(project), old=old)
        gate, approves = await self._gate_of(run), draw.random() < 0.5
        render = _sha256(self._exports(project)["cut.mp4"])
        (file,) = (self.bay.home / "media").glob(f"??/{render if approves else _sha256(old)}*")
        content = file.read_bytes()
        file.unlink()
        if draw.random() < 0.7:
            file.write_bytes(draw.choice([content[: len(content) // 2], content[::-1]]))
        await run.decide(gate, "approve" if approves else "reject", by="editor")
        ended = await run.result()
        if approves:
            assert (ended.state, self._published(project)[0]) == ("completed", render), ended
        else:
            assert (ended.state, "NOT all undone" in ended.note) == ("failed", True), ended
            assert _sha256(self._exports(project)["cut.mp4"]) == render
            (entry,) = (line.entry for line in await self.bay.client.log(project) if line.tool == "export")
            await self.bay.client.undo(project, run=project, skip=entry, reason="the old file is lost")
            assert not await self._standing(project)

    async def shared_path(self, project, draw):
        """Two projects export to one path at once, half the time the same bytes. Only the later can be undone."""
        studio, pair, is_the_same = self.bay.client, [f"{project}a", f"{project}b"], draw.random() < 0.5
        put(self.bay.home / "exports" / project / "cut.mp4", LAST_WEEK)

        async def exported(name):
            steps = SLOW_FRAMES, card("a" if is_the_same else name), DRAFT, export(f"{project}/cut.mp4")
            ended = await (await self.bay.start(*steps, project=name, id=name)).result()
            assert ended.state == "completed", ended
            return ended.render.sha256

        renders = dict(zip(pair, await asyncio.gather(*map(exported, pair)), strict=True))
        can_be_undone = []
        for name in pair:
            try:
                await studio.undo(name, dry_run=True)
                can_be_undone.append(name)
            except Refusal as refusal:
                assert "came later" in str(refusal), refusal
        (later,) = can_be_undone
        (earlier,) = set(pair) - {later}
        for name in later, earlier:
            assert _sha256(self._exports(project)["cut.mp4"]) == renders[name]
            assert (await studio.undo(name)).state == "completed"
        assert self._exports(project) == {"cut.mp4": LAST_WEEK}

    async def _start(self, project, *edits, old=LAST_WEEK):
        put(self.bay.home / "exports" / project / "cut.mp4", old)
        steps = SLOW_FRAMES, *edits, DRAFT, export(f"{project}/cut.mp4"), PUBLISH
        return await self.bay.start(*steps, project=project, id=project)

    async def _gate_of(self, run):
        await self._until(lambda db: gates.still_open(db, run=run.id))
        return (await run.wait()).gates[0]

    async def _until(self, look):
        """By the store: thirty callers that follow their runs would be most of the load."""
        with waiting_out():
            while not await self.store.query(look):
                await asyncio.sleep(0.3)

    async def _standing(self, project):
        return [line.tool for line in await self.bay.client.log(project) if line.state in STANDING]

    def _exports(self, project):
        return files_under(self.bay.home / "exports" / project)

    def _published(self, project):
        files = sorted((self.bay.home / "published").glob(f"{project}-*"), key=lambda file: file.suffix != ".mp4")
        return [_sha256(file.read_bytes()) if file.suffix == ".mp4" else file.suffix for file in files]


def _sha256(content):
    return hashlib.sha256(content).hexdigest()
