"""Leases expire, calls keep their replies, and renders leave the journal for a table of their own."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.add_column("projects", sa.Column("expires_at", sa.DateTime))
    op.add_column("runs", sa.Column("session", sa.Text))
    op.create_index("runs_by_session", "runs", ["session"])
    op.create_table(
        "replies",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("project", "key")),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("fingerprint", "run", "step")),
        sa.Column("reply", sa.JSON, nullable=False),
    )
    op.create_index("replies_by_step", "replies", ["project", "step"])
    op.create_table(
        "derived",
        *(
            sa.Column(name, sa.Text, primary_key=True)
            for name in ("project", "kind", "source", "recipe", "run", "step")
        ),
        sa.Column("serial", sa.Integer, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("value", "tool")),
        sa.Column("warnings", sa.JSON, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
    )
    db, found = op.get_bind(), sa.MetaData()
    found.reflect(db)
    _move_renders(db, *(found.tables[name] for name in ("cells", "entries", "derived")))
    _name_channels(db, found.tables["gates"])


def _move_renders(db: sa.Connection, cells: sa.Table, entries: sa.Table, derived: sa.Table) -> None:
    """Their entries stay, as entries that changed no cell."""
    made = entries.c.project == cells.c.by_project, entries.c.number == cells.c.by_entry
    query = sa.select(cells, entries.c.run, entries.c.step, entries.c.result, entries.c.at).order_by(cells.c.revision)
    warned: dict[str, Any] = {}
    for row in db.execute(query.where(*made, cells.c.key == "render", cells.c.value.is_not(None))).all():
        render = json.loads(row.value)
        # A walkback or an undo wrote it again, and only its first writer had warnings for it.
        warnings = warned.setdefault(row.value, row.result.get("warnings", []))
        key = {"project": row.project, "kind": "render", "source": render["timeline"], "run": row.run}
        told = {"serial": row.revision, "value": row.value, "tool": "render", "warnings": warnings, "at": row.at}
        db.execute(derived.insert(), key | told | {"step": row.step, "recipe": f"revision {row.revision}"})
    db.execute(cells.delete().where(cells.c.key == "render"))
    db.execute(entries.update().where(entries.c.tool == "render").values(effect="derive"))
    wrote_one = sa.cast(entries.c.changed, sa.Text).like('%"render"%')
    for key, changed in db.execute(sa.select(entries.c.key, entries.c.changed).where(wrote_one)).all():
        db.execute(
            entries.update().where(entries.c.key == key).values(changed=[it for it in changed if it != "render"])
        )


def _name_channels(db: sa.Connection, gates: sa.Table) -> None:
    for run, id, gate in db.execute(sa.select(gates.c.run, gates.c.id, gates.c.gate)).all():
        if {"channel", "media"} <= gate["subject"].keys():
            named = gate | {"publishes_to": str(gate["subject"]["channel"])}
            db.execute(gates.update().where(gates.c.run == run, gates.c.id == id).values(gate=named))
