"""From a seed to a look, and from a look to a finished figure."""
