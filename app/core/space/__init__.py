"""The search space as arrays: options, their domains, dose scales and steps, and space-filling choices."""
