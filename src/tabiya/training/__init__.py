"""What all training shares: the loop, checkpoints, export and model cards."""
