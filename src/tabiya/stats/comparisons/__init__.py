"""Compare the cells of an experiment: tests, contrasts, rankings and sequential rules."""
