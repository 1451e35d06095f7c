"""Train a network from nothing but the rules, by playing it against itself, as AlphaZero did.

`train` starts or resumes a run, whose `rounds` alternate `self_play` and `learning`. `report` then
measures the checkpoints in `matches`.
"""
