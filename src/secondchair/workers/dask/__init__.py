"""The back end that runs workers on a Dask cluster."""
