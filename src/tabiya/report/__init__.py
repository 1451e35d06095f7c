"""The page frame, tables and figure style that every report shares."""
