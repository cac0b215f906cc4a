"""From an analysis and the user's goals to the recommended treatments."""
