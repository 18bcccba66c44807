"""Quaternions, springs and geometry: over whole arrays, and one value at a time inside kernels."""
