"""What recipes are made from."""
