"""The tables and verdicts that every family of starts gets."""
