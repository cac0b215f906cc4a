"""The shelf, recipes and packs."""
