"""Create the shelf, and each experiment's base medium and matches."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    shelves = op.create_table(
        "shelves",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("content", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_shelves"),
    )
    op.bulk_insert(shelves, [{"id": 1, "content": {}}])
    op.create_table(
        "recipe_setups",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("experiment_id", sa.Integer, nullable=False),
        sa.Column("content", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_recipe_setups"),
        sa.ForeignKeyConstraint(["experiment_id"], ["experiments.id"], name="fk_recipe_setups_experiment_id"),
        sa.UniqueConstraint("experiment_id", name="uq_recipe_setups_experiment_id"),
    )
