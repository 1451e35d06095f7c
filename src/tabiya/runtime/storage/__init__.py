"""Files on disk: safe writes, SQLite, CSV, the home folder, and the versions of stored formats."""
