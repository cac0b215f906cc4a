"""One function for each thing that a user does. Each owns its transaction."""
