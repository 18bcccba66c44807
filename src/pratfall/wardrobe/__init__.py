"""What people wear: the catalogue, its palettes, and fitting items to a body."""
