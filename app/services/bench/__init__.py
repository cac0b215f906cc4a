"""Recipes, packs, reports and exports."""
