"""The answer, the figures and the page that every study gets."""
