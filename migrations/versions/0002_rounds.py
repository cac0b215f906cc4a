"""Create the tables of vessels and protocols."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "vessels",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("round_id", sa.Integer, nullable=False),
        sa.Column("treatment_id", sa.Integer, nullable=False),
        sa.Column("code", sa.Text, nullable=False),
        sa.Column("block", sa.Text, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("lost", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_vessels"),
        sa.ForeignKeyConstraint(["round_id"], ["rounds.id"], name="fk_vessels_round_id"),
        sa.ForeignKeyConstraint(["treatment_id"], ["treatments.id"], name="fk_vessels_treatment_id"),
    )
    op.create_index("ix_vessels_round_id", "vessels", ["round_id"])
    op.create_table(
        "protocols",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("round_id", sa.Integer, nullable=False),
        sa.Column("treatment_id", sa.Integer, nullable=False),
        sa.Column("adopted_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_protocols"),
        sa.ForeignKeyConstraint(["round_id"], ["rounds.id"], name="fk_protocols_round_id"),
        sa.ForeignKeyConstraint(["treatment_id"], ["treatments.id"], name="fk_protocols_treatment_id"),
    )
    op.create_index("ix_protocols_round_id", "protocols", ["round_id"])
