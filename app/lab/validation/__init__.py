"""Validations: planning one with frozen predictions, and judging how it went."""
