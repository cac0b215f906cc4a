"""Comparing models and optimisers on one trial, and screening its treatments."""
