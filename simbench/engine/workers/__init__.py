"""Running jobs in other processes: here, on a caller's executor, or on a Dask cluster."""
