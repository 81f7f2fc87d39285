"""Migrations on PostgreSQL, and the steps for a backup."""

import asyncio
import subprocess
from contextlib import closing

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from studiobay_engine.store.database import Store
from studiobay_engine.store.schema import metadata
from tests.support import footage
from tests.support.bay import DRAFT, PUBLISH, clean_environment, command, step

pytestmark = pytest.mark.slow


async def test_migrations_run_side_by_side_make_exactly_the_schema(postgres, tmp_path):
    url = postgres.new_database()
    env = clean_environment(STUDIOBAY_HOME=str(tmp_path), STUDIOBAY_DATABASE_URL=url)
    ran = await asyncio.gather(*(command("doctor", "--only", "store", env=env) for _ in range(3)))
    assert [it.code for it in ran] == [0, 0, 0], ran
    with closing(Store(url)) as store, store.connection() as db:
        assert compare_metadata(MigrationContext.configure(db), metadata) == []


async def test_a_worker_refuses_a_store_newer_than_itself(cluster):
    with closing(Store(cluster.database_url)) as store:
        store.migrate()
    with psycopg.connect(cluster.database_url) as db:
        db.execute("UPDATE alembic_version SET version_num = '999'")
    ran = await cluster.caller.cli("worker", **cluster.new_host())
    assert (ran.code, "format 999, newer than" in ran.err) == (1, True)


async def test_a_gate_stays_open_across_a_dump_a_restore_and_a_new_worker(cluster, postgres, tmp_path):
    bay, first = cluster.caller, await cluster.worker()
    src = cluster.put("inbox/a.mp4", footage.video(tmp_path / "a.mp4", 1))
    waiting = await bay.run(step("ingest", src=src), step("assemble"), DRAFT, PUBLISH, expect="waiting")
    first.terminate()
    await asyncio.to_thread(first.wait)

    dump = subprocess.check_output([postgres.program("pg_dump"), "--format=custom", cluster.database_url])
    cluster.database_url = postgres.new_database()
    subprocess.run([postgres.program("pg_restore"), "--dbname", cluster.database_url], input=dump, check=True)
    await cluster.worker()

    done = await bay.decide(waiting)
    assert (done.state, len(done.publications)) == ("completed", 1)
    assert (await bay.client.verify_audit("p", head=waiting.audit_head)).state == "completed"
