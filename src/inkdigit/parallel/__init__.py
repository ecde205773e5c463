"""Maps over workers: this machine's cores, or a Dask cluster. A job is sent to each worker once, and then its items."""
