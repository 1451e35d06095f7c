"""Play games against oneself, and keep their positions as training examples."""
