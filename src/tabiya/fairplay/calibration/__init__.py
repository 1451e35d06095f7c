"""From raw scores to p-values, by comparison with players who are presumed honest."""
