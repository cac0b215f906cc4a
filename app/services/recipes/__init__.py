"""Stocks, recipes and packs."""
