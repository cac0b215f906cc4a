"""From a tidy table to a trial: what each column is for, and what its cells say."""
