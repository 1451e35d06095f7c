"""What the browser can ask for: a module for each part of the app."""
