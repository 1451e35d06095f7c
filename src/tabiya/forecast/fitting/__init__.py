"""Build training examples and fit the networks. Everything here needs PyTorch."""
