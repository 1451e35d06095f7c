"""Import PGN into a library: workers turn batches of text into rows, and one process writes."""
