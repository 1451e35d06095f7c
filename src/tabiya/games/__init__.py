"""Read and write PGN."""
