"""What every feature needs from the machine: errors, workers, progress and files."""
