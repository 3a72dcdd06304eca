"""Checks many conversations: in one process, on every core or on a Dask cluster, with the same results."""
