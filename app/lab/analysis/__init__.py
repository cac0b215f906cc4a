"""Analysing a trial: a model for each response, how far to trust it, and what it predicts."""
