"""Numbers, settings and names as text."""
