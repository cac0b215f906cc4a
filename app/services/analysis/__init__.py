"""Asking for an analysis, and reading, comparing and reporting it."""
