"""Train a network from nothing but the rules, by playing it against itself."""
