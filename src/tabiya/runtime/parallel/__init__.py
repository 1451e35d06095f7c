"""Where work runs: in processes or threads on this machine, or on a Dask cluster."""
