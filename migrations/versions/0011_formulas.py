"""Let a response be worked out from others."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("responses", sa.Column("expression", sa.JSON))
