"""Looking after an installation: accounts and backups."""
