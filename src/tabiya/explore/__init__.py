"""Look at one position as two people would play it."""
