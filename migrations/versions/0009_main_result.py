"""Let an experiment say which of its results matters most."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("experiments", sa.Column("main_key", sa.Text))
