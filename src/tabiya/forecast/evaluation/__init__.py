"""The statistics of `evaluate_forecast`, as tables."""
