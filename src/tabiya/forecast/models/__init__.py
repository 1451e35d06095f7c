"""Run trained models and baselines. Nothing here needs PyTorch."""
