"""Collection never frees what another store may need."""

import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from studiobay.base.problems import Refusal
from studiobay_engine.files.inventory import ACT_MARKS, FILE_MARKS
from tests.support.bay import DRAFT, step
from tests.support.reversal import SLOW_FRAMES, trim

pytestmark = pytest.mark.slow


@pytest.fixture(params=["folder", "s3"])
async def stores(request, open_bay):
    media = f'media_url = "{request.getfixturevalue("s3_url")}"' if request.param == "s3" else ""
    stores = Stores(await open_bay(worker=False), media)
    await stores.use("first")
    return stores


class Stores:
    """One media store, beside each of several databases in turn."""

    def __init__(self, bay, settings=""):
        self.bay, self._settings = bay, settings

    async def use(self, name):
        database = f'database_url = "sqlite:///{self.bay.home / name}.db"'
        (self.bay.home / "studiobay.toml").write_text(f"{database}\n{self._settings}")
        await self.bay.serve()

    def back_up(self, name, to):
        one, other = (closing(sqlite3.connect(self.bay.home / f"{it}.db")) for it in (name, to))
        with one as live, other as backup:
            live.backup(backup)

    async def ingest(self, seconds):
        await self.bay.edit(step("ingest", src=self.bay.footage(f"{seconds}.mp4", seconds, rate=2)), project="other")

    async def render_twice(self):
        """Gives the first render, which nothing needs any more."""
        src = self.bay.footage("a.mp4", 2, rate=2)
        old = (await self.bay.edit(step("ingest", src=src), SLOW_FRAMES, step("assemble"), DRAFT)).render.sha256
        await self.bay.edit(trim("a", 1), DRAFT)
        return old

    async def delete_marks(self):
        media = self.bay.services.engine.media
        for kind in ACT_MARKS, FILE_MARKS:
            for name in await media.marks(kind):
                await media.unmark(kind, name)

    async def files(self):
        return {file.ref.sha256 async for file in self.bay.services.engine.media.stored()}

    async def freed(self):
        before = await self.files()
        await self.bay.client.collect_garbage(dry_run=False, grace_hours=0)
        return before - await self.files()

    async def is_refused(self, *, marked=True):
        before = await self.files()
        way_out = "/marks" if marked else "needs media of its own"
        with pytest.raises(Refusal, match=f"not this store's alone.*{way_out}"):
            await self.freed()
        return await self.files() == before


@pytest.mark.parametrize("marked", [True, False], ids=["marked", "from before marks"])
async def test_a_new_database_frees_nothing_even_after_doing_the_same_work(stores, marked):
    old = await stores.render_twice()
    await stores.ingest(1)
    if not marked:
        await stores.delete_marks()

    await stores.use("second")
    assert await stores.is_refused(marked=marked)
    await stores.use("first")
    assert (await stores.bay.client.collect_garbage(grace_hours=0)).media_files == 1
    await stores.use("second")
    assert await stores.render_twice() == old
    assert await stores.is_refused(marked=marked)
    await stores.use("first")
    assert await stores.is_refused()


async def test_an_older_backup_frees_nothing_that_came_after_it(stores):
    old = await stores.render_twice()
    stores.back_up("first", "backup")
    await stores.ingest(1)
    stray = await stores.bay.services.engine.media.add_bytes(b"never used", ".mp4")
    assert await stores.freed() == {old, stray.sha256}
    assert len(await stores.bay.services.engine.media.marks(ACT_MARKS)) == 2

    await stores.use("backup")
    assert await stores.is_refused()
    await stores.ingest(3)
    assert await stores.is_refused()

    await stores.delete_marks()
    await stores.ingest(4)
    stray = await stores.bay.services.engine.media.add_bytes(b"never used", ".mp4")
    assert await stores.freed() == {stray.sha256}


async def test_a_stored_home_adopts_its_media_and_spares_what_it_cannot_account_for(open_bay, tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "releases/format-1/home.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(stored := tmp_path / "stored")
    stores = Stores(bay := await open_bay(worker=False))
    shutil.copytree(stored / "media", bay.home / "media")
    shutil.copy(stored / "studiobay.db", bay.home / "stored.db")
    (recording := bay.home / "media" / "ab" / f"{'ab' * 32}.mp4").parent.mkdir()
    recording.write_bytes(b"of a store that shared the folder")

    await stores.use("new")
    assert await stores.is_refused(marked=False)
    await stores.use("stored")
    await stores.ingest(1)
    with closing(sqlite3.connect(bay.home / "stored.db")) as db:
        renders = str(db.execute("SELECT value FROM derived").fetchall())
    freed = await stores.freed()

    assert freed and all(sha256 in renders for sha256 in freed)
    assert recording.exists() and (await bay.client.show("p")).render
