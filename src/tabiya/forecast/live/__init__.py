"""Follow games while they are played."""
