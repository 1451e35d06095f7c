"""Write games out as PGN, CSV or Parquet."""
