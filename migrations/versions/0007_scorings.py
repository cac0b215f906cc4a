"""Make room for every scoring of a round, and mark the uploads whose other scorings were dropped.

Recovering those needs the reader, which changes from release to release, so it is done after the migrations, by
`app.services.experiments.scoring_recovery`.
"""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("rounds", sa.Column("scorings", sa.JSON))
    op.add_column("observations", sa.Column("explant", sa.Text, nullable=False, server_default=""))
    op.add_column("uploads", sa.Column("may_lack_scorings", sa.Boolean, nullable=False, server_default=sa.false()))

    db, schema = op.get_bind(), sa.MetaData()
    schema.reflect(db, only=["observations"])
    uploads, rounds, rows = (schema.tables[name] for name in ("uploads", "rounds", "observations"))
    scored = sa.select(rows.c.round_id).where(rows.c.scored != "", rows.c.row.is_not(None))
    is_own = (rounds.c.upload_id == uploads.c.id) | (rounds.c.number == uploads.c.for_round)
    own = sa.exists().where(rounds.c.experiment_id == uploads.c.experiment_id, is_own, rounds.c.id.in_(scored))
    db.execute(sa.update(uploads).where(uploads.c.accepted_at.is_not(None), own).values(may_lack_scorings=True))
