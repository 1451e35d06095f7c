"""The answer, the figures and the tables that every family of starts gets."""
