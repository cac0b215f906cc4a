"""Classical statistics: block effects, cross-validation, error scores, outliers and factor importance."""
