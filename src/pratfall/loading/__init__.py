"""Opening model files, and saying what is in them."""
