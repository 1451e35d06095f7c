"""Fit the models of people's moves. All but Regan's need PyTorch."""
