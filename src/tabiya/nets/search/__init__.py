"""Tree search with a network, for many games at once."""
