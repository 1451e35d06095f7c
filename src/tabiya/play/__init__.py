"""Starts, players and the referee: play a batch of games."""
