"""The spreadsheets that Explant writes."""
