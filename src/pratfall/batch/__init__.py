"""Many people, scenes or parameter sweeps from one file, on local processes or a cluster."""
