"""The search space: options, the allowed region within each, dispensable steps, and space-filling choices."""
