"""What a column's cells hold: amounts, categories, outcomes, results and settings."""
