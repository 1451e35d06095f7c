"""Set one person's games against their peers'."""
