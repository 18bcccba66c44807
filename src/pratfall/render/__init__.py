"""Pictures from our own rasteriser, which needs no GPU, display or system library."""
