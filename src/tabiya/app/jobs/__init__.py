"""Long work, each piece in a process of its own, with its state in the app's folder."""
