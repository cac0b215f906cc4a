"""Tables and queries."""

# Each registers its tables, so that Alembic and whole-database operations see them all.
from app.storage import bench_tables, history_tables, round_tables, server_tables, tables

__all__ = ["bench_tables", "history_tables", "round_tables", "server_tables", "tables"]
