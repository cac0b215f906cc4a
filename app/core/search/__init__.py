"""Optimising over a search space: Pareto fronts, optimisers, and the acquisition function that chooses a batch."""
