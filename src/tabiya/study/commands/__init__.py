"""The public functions: each checks its arguments, calls the layers below, and returns a result."""
