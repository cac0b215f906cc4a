"""Planning rounds: the first trial, the next round, and how far an experiment has come."""
