"""Find, drive and supervise UCI engines."""
