"""The substances and units that both the sheet reader and recipes know."""
