"""Serve the lab to a browser on this machine."""
