"""Pure functions from counts and arrays to results. Nothing here knows chess."""
