"""The tables of a screen and of a review."""
