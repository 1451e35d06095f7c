"""Turn a run, a file of counts or a set of games into evidence."""
