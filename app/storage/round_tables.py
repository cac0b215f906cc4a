"""What a planned round needs."""
