"""What a study is: its spec, its positions and the order of its games."""
