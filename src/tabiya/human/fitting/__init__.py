"""Train the networks of `builtin` and `blend`. It needs PyTorch."""
