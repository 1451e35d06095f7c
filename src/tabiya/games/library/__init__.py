"""The library of games: Parquet files that a manifest lists, read through DuckDB."""
