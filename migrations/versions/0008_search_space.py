"""Store a factor's dose scale and a plan's search space, and key each row's block labels by the block's name."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("factors", sa.Column("scale", sa.String(20)))
    op.add_column("rounds", sa.Column("search_space", sa.JSON))

    db, schema = op.get_bind(), sa.MetaData()
    schema.reflect(db, only=["changes"])
    experiments, rounds, rows, changes = (
        schema.tables[name] for name in ("experiments", "rounds", "observations", "changes")
    )
    db.execute(sa.update(rows).where(sa.cast(rows.c.blocks, sa.Text) == "[]").values(blocks={}))
    for experiment_id, names in db.execute(sa.select(experiments.c.id, experiments.c.blocks)).all():
        own = rows.c.round_id.in_(sa.select(rounds.c.id).filter_by(experiment_id=experiment_id))
        labelled = sa.select(rows.c.id, rows.c.blocks).where(own, sa.cast(rows.c.blocks, sa.Text) != "{}")
        if keyed := [{"row_id": id_, "blocks": _by_name(names, labels)} for id_, labels in db.execute(labelled)]:
            db.execute(sa.update(rows).where(rows.c.id == sa.bindparam("row_id")), keyed)

        # The history keeps labels too, for undoing.
        of_rows = changes.c.observation_id.in_(sa.select(rows.c.id).where(own))
        for id_, *states in db.execute(sa.select(changes.c.id, changes.c.before, changes.c.after).where(of_rows)).all():
            if all("blocks" in state for state in states):
                before, after = (state | {"blocks": _by_name(names, state["blocks"])} for state in states)
                db.execute(sa.update(changes).filter_by(id=id_).values(before=before, after=after))


def _by_name(names: list[str], labels: list[Any]) -> dict[str, Any]:
    """A row from before a block was added has fewer labels than there are names."""
    return {name: label for name, label in zip(names, labels, strict=False) if label}
