"""Play a study, and keep its records."""
