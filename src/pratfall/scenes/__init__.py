"""Scene files: reading them, and playing them in a world."""
