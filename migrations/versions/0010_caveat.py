"""Keep beside an answer's headline what stands in its way, so that Home needs to open no analysis."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("recommendations", sa.Column("caveat", sa.Text))
