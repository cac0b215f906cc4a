"""What the numbers mean at the bench: trials, verdicts, recommendations and validations."""
