"""Results that are worked out from others."""
