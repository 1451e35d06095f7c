"""What all training shares. Only this package and the learners above it import PyTorch."""
