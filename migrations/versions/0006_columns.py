"""Let columns be renamed, converted and removed, and give an experiment its subject and its constants."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    for name in ("crop", "cultivar", "stage"):
        op.add_column("experiments", sa.Column(name, sa.Text, nullable=False, server_default=""))
    op.add_column("experiments", sa.Column("constants", sa.JSON, nullable=False, server_default="{}"))
    # Finding them takes the reader, which changes from release to release. They are looked for on first use.
    op.add_column("experiments", sa.Column("needs_rereading", sa.Boolean, nullable=False, server_default=sa.true()))
    for table in ("factors", "responses"):
        op.add_column(table, sa.Column("deleted", sa.Boolean, nullable=False, server_default=sa.false()))
        op.add_column(table, sa.Column("former_names", sa.JSON, nullable=False, server_default="[]"))
        op.add_column(table, sa.Column("converted_from", sa.Text))
        op.add_column(table, sa.Column("ratio", sa.Double, nullable=False, server_default="1"))
    with op.batch_alter_table("changes") as changes:
        for link, table in (("factor_id", "factors"), ("response_id", "responses")):
            changes.add_column(sa.Column(link, sa.Integer))
            changes.create_foreign_key(f"fk_changes_{link}", table, [link], ["id"])
            changes.create_index(f"ix_changes_{link}", [link])
