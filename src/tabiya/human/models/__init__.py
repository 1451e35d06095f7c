"""The models of people's moves. `human.registry` finds one by its name."""
