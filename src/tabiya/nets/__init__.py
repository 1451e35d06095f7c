"""Load and run networks, and search with them."""
